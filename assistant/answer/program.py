"""What the network decodes: a small program, the words it copies, and its gates."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, Protocol, Self


@dataclass(frozen=True)
class Program:
    """The operations that answer a question, in the order relate, pick, group, measure, test, reduce."""

    measure: str
    pick: str = "all"
    relation: str = "none"
    group: str = "none"
    test: str = "none"
    reduce: str = "none"
    follows: str = "no"

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read the notation "duration group=day reduce=most"."""
        measure, *settings = text.split()
        return cls(measure, **dict(setting.split("=") for setting in settings))


class Tag(IntEnum):
    """The slot that a question's word is copied to. The second operand has its own."""

    NONE = 0
    WHO = 1
    WHAT = 2
    WHERE = 3
    WHEN = 4
    WITH = 5
    AMOUNT = 6
    WHO2 = 7
    WHAT2 = 8
    WHERE2 = 9
    WHEN2 = 10
    OR = 11
    """Parts the alternatives of one slot: "tea or coffee"."""


class Aspect(IntEnum):
    """The part of an event that words refer to: being asleep, going to bed, waking up."""

    DURING = 0
    START = 1
    END = 2


@dataclass(frozen=True)
class Reading:
    """One way to read a question."""

    program: Program
    words: tuple[str, ...]
    tags: tuple[Tag, ...]

    def slots(self) -> dict[Tag, tuple[str, ...]]:
        """Give each slot's alternatives."""
        found: dict[Tag, list[list[str]]] = {}
        previous = Tag.NONE
        for word, tag in zip(self.words, self.tags, strict=True):
            if tag is Tag.OR and previous in found:
                found[previous].append([])
            elif tag not in {Tag.NONE, Tag.OR}:
                found.setdefault(tag, [[]])[-1].append(word)
                previous = tag
        return {tag: tuple(" ".join(part) for part in parts if part) for tag, parts in found.items()}


class Gate(NamedTuple):
    """How surely a phrase means a sentence, and which part of its events."""

    weight: float
    aspect: Aspect


class Network(Protocol):
    """The decisions that need language. The oracle makes the same ones from the simulator's truth."""

    def read(self, words: Sequence[str], named: Sequence[bool]) -> list[tuple[Reading, float]]:
        """Give a question's readings with their probabilities; `named` marks this home's names."""

    def gate(self, phrase: str, topics: tuple[str, ...]) -> Sequence[Gate]:
        """Give each topic's gate for a phrase."""

    def copy_object(self, topic: str) -> str:
        """Give what was eaten, watched or played in a topic, or nothing."""
