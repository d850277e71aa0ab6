"""The shapes that a phrase takes once a question's words are copied out: "showers had", "door left open"."""

from random import Random

from assistant.answer.program import Aspect
from assistant.learn.concepts import Concept
from assistant.learn.english import TENSES, inflect, read_data
from assistant.learn.lexicon import Sense
from assistant.learn.phrases import Phrase, Phraser

_PARTICLES = {"on", "off", "up"}


def fragment(phraser: Phraser) -> Phrase:
    """Choose a concept, often one that the house lacks, and word it."""
    rng = phraser.rng
    concept = phraser.choose(rng.choice((None, None, None, None, None, "thing", "place")), absent=0.3)
    chance = rng.random()
    if concept.kind in {"place", "item"} and chance < 0.55:
        return phraser.name(concept)
    if concept.kind == "thing" and chance < 0.7:
        return _of_thing(phraser, concept)
    if concept.kind == "activity" and chance < 0.04:
        return phraser.word(concept, rng.choice(("take", "took", "taken", "taking")))
    if concept.kind == "activity" and chance < 0.13:
        return _edge(phraser.word(concept, rng.choice(("doing", "noun")), lasting=True), rng)
    slot = rng.choice((*TENSES, "do", "doing", "noun", "noun", "nouns", "state", "state"))
    phrase = phraser.word(concept, slot)
    return phrase if concept.kind in {"thing", "item"} else _rearranged(phrase, slot, rng)


def _rearranged(phrase: Phrase, slot: str, rng: Random) -> Phrase:
    if slot in {"doing", "state"} and rng.random() < 0.08:
        return phrase._replace(
            text=f"{rng.choice(('', 'the', 'do the'))} {phrase.text} {_one('trailing', rng)}"
        )
    if slot in TENSES:
        return phrase._replace(text=_of_verb(phrase.text, rng))
    if slot != "state" and rng.random() < 0.45 and not phrase.text.split()[0].endswith("ing"):
        light, article = _one("light_verbs", rng), rng.choice(("", "", "a", "any", "{their}"))
        return phrase._replace(
            text=rng.choice((f"{phrase.text} {light}", f"{light} {article} {phrase.text}"))
        )
    return phrase._replace(text=f"{_one('leading', rng)} {phrase.text}") if rng.random() < 0.15 else phrase


def _one(name: str, rng: Random) -> str:
    return str(rng.choice(read_data("patterns")["fragments"][name]))


def _of_verb(text: str, rng: Random) -> str:
    verb, _, rest = text.partition(" ")
    chance = rng.random()
    if rest and chance < 0.15:
        return f"{rest} {verb}"
    if rest and chance < 0.4 and verb in {inflect("go", tense) for tense in TENSES}:
        return f"been {rest}"
    return f"{_one('leading', rng)} {text}" if chance > 0.95 else text


def _of_thing(phraser: Phraser, concept: Concept) -> Phrase:
    rng = phraser.rng
    named = phraser.name(concept)
    name = named.text.replace("the", rng.choice(("the",) * 8 + ("any", "a", "that")), 1)
    slot = rng.choice(("verb", "verbed", "verbed", "position", "position"))
    deed, chance = phraser.deed(concept, slot), rng.random()
    verb, _, particle = deed.text.partition(" ")
    if chance < 0.1:
        return named
    if chance < 0.2 and (ways := read_data("patterns")["things"][concept.deed].get("by_itself")):
        return Phrase(
            f"{name} {inflect(rng.choice(ways), rng.choice(TENSES))}", (Sense(concept.key, Aspect.START),)
        )
    if chance < 0.45 and slot == "position" and not particle:
        return deed._replace(text=f"{_one('keeping', rng)} {name} {deed.text}")
    if chance < 0.45 and slot != "position" and particle in _PARTICLES:
        return deed._replace(text=f"{verb} {name} {particle}")
    return deed._replace(text=f"{name} {_one('being', rng) if chance > 0.85 else ''} {deed.text}")


def _edge(phrase: Phrase, rng: Random) -> Phrase:
    """Refer to an activity's start or end."""
    aspect = rng.choice((Aspect.START, Aspect.END, Aspect.END))
    before, after = ("starting", "noun_starts") if aspect is Aspect.START else ("ending", "noun_ends")
    text = (
        f"{phrase.text} {_one(after, rng)}" if rng.random() < 0.25 else f"{_one(before, rng)} {phrase.text}"
    )
    return Phrase(text, tuple(Sense(sense.key, aspect) for sense in phrase.senses))
