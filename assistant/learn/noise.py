"""What happens to a question between the person and the network."""

from random import Random

from assistant.learn.english import mistype, pick_options, read_data
from assistant.learn.questions import Question

_DROPPED = {"the", "a", "did", "has", "have", "was", "is", "do", "does", "of", "to", "on"}
_CONTRACTED = {"what", "where", "who", "when", "how"}


def garble(word: str, rng: Random, chance: float) -> str:
    """Sometimes mishear or mistype a word."""
    if rng.random() >= chance:
        return word
    heard: list[str] = read_data("mishearings").get(word, [])
    return rng.choice(heard) if heard and rng.random() < 0.7 else mistype(word, rng)


def disturb(question: Question, rng: Random) -> Question:
    """Add padding, contractions, lost words and slips, keeping each word's slot."""
    padding = read_data("patterns")["padding"]
    noisy = Question(question.template)
    if rng.random() < 0.1:
        noisy.add(pick_options(rng.choice(padding["openings"]), rng))
    careless = rng.random() < 0.25
    for word, tag, named in zip(question.words, question.tags, question.named, strict=True):
        if word in {"is", "has"} and noisy.words and noisy.words[-1] in _CONTRACTED and rng.random() < 0.3:
            noisy.words[-1] += "'s"
        elif named or not careless:
            noisy.add(word, tag, named=named and rng.random() < 0.95)
        elif word not in _DROPPED or rng.random() > 0.15:
            noisy.add(garble(word, rng, 0.1), tag)
    if rng.random() < 0.05:
        noisy.add(pick_options(rng.choice(padding["closings"]), rng))
    if not noisy.words:
        noisy.add("um")
    return noisy
