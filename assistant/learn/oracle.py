"""The simulator's truth: which sentences support a question. It labels data and never answers users."""

from collections.abc import Sequence

from assistant.answer.program import Aspect, Gate, Reading
from assistant.answer.words import split_words
from assistant.learn.household import Habit, Household
from assistant.learn.lexicon import Lexicon, gist, true_aspect
from assistant.learn.phrases import Phrase


def true_gate(phrase: Phrase, habits: Sequence[Habit]) -> Aspect | None:
    """Give the part of these habits' events that a phrase means, if any."""
    for habit in habits:
        if (aspect := true_aspect(phrase.senses, habit.concept)) is not None:
            return aspect
        for key, _ in phrase.senses:
            kind, _, name = key.partition(":")
            bare_verb = kind == "verb" and habit.wording.startswith(f"{name} ") and not habit.thing
            if bare_verb or (kind == "item" and _mentions(habit, phrase)):
                return Aspect.DURING
    return None


def is_arguable(phrase: Phrase, habits: Sequence[Habit]) -> bool:
    """Tell whether people would disagree that the phrase means these habits."""
    keys = {sense.key for sense in phrase.senses}
    names_a_thing = any(key.startswith("use:") for key in keys)
    return any(keys & h.concept.unsure or (names_a_thing and _mentions(h, phrase)) for h in habits)


def _mentions(habit: Habit, phrase: Phrase) -> bool:
    return habit.concept.kind == "activity" and gist(habit.wording).endswith(f" {gist(phrase.text)}")


class Oracle:
    """Stands in for the network with the true reading, gates and objects of one question at a time."""

    def __init__(self, lexicon: Lexicon, house: Household) -> None:
        self._lexicon = lexicon
        self._habits: dict[str, list[Habit]] = {}
        self._objects: dict[str, str] = {}
        for resident in house.residents:
            for topic, habit in house.repertoire(resident):
                self._habits.setdefault(topic, []).append(habit)
                self._objects[topic] = " ".join(split_words(habit.object_words(resident)))
        self._readings: list[tuple[Reading, float]] = []
        self._phrases: dict[str, Phrase] = {}

    def expect(self, reading: Reading, phrases: Sequence[Phrase]) -> None:
        """Learn the truth of the next question."""
        self._readings = [(reading, 1.0)]
        self._phrases = {phrase.text: phrase for phrase in phrases}

    def read(self, words: Sequence[str], named: Sequence[bool]) -> list[tuple[Reading, float]]:  # noqa: ARG002
        """Give the expected question's reading."""
        return self._readings

    def gate(self, phrase: str, topics: tuple[str, ...]) -> list[Gate]:
        """Open the gates of the supporting topics."""
        meant = self._phrases.get(phrase) or Phrase(phrase, self._lexicon.senses(phrase))
        aspects = [true_gate(meant, self._habits.get(topic, ())) for topic in topics]
        return [Gate(0.0, Aspect.DURING) if aspect is None else Gate(1.0, aspect) for aspect in aspects]

    def copy_object(self, topic: str) -> str:
        """Give a topic's marked object."""
        return self._objects.get(topic, "")
