"""Stories with questions and word answers: what every model here reads."""

import gzip
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

from assistant.answer.words import split_words

LONGEST_STORY = 150
LONGEST_ANSWER = 20
COMMA = ","
NO_ANSWER = "none"
_ARTICLES = {"the", "a", "an", "her", "his"}

Tally = dict[str, list[int]]
"""For each kind of question, how many were right and how many were asked."""


class Case(NamedTuple):
    """A question asked at the end of a story. Commas part the items of a list answer."""

    kind: str
    question: str
    answer: str


@dataclass(frozen=True)
class Story:
    """Sentences in order, with no clock."""

    events: Sequence[str]
    cases: Sequence[Case]
    repertoire: Sequence[str] = ()
    """Every sentence that the home logs, which only the shipped model needs."""


def answer_words(answer: str) -> list[str]:
    """Split an answer into the words and commas that a decoder writes."""
    return [word for item in answer.split(COMMA) for word in (COMMA, *split_words(item))][1:]


def same_answer(given: str, due: str, *, strict: bool = False) -> bool:
    """Compare word for word if `strict`, or else without regard to articles and the order of a list."""

    def items(answer: str) -> set[tuple[str, ...]]:
        return {tuple(w for w in split_words(item) if w not in _ARTICLES) for item in answer.split(COMMA)}

    return answer_words(given) == answer_words(due) if strict else items(given) == items(due)


def tally(stories: Sequence[Story], answers: Iterable[str], *, strict: bool = False) -> Tally:
    """Mark one answer for each of the stories' questions."""
    counts: Tally = {}
    for case, given in zip((case for story in stories for case in story.cases), answers, strict=True):
        count = counts.setdefault(case.kind, [0, 0])
        count[0] += same_answer(given, case.answer, strict=strict)
        count[1] += 1
    return counts


def accuracy(counts: Tally) -> float:
    """Give the percentage right."""
    return 100 * sum(right for right, _ in counts.values()) / sum(asked for _, asked in counts.values())


def save_stories(sets: Mapping[str, Sequence[Story]], file: Path) -> None:
    """Keep named sets of stories, so that later steps ask the very same questions."""
    plain = {name: [asdict(story) for story in stories] for name, stories in sets.items()}
    file.write_bytes(gzip.compress(json.dumps(plain).encode()))


def load_stories(file: Path) -> dict[str, list[Story]]:
    """Read what `save_stories` wrote."""
    return {
        name: [Story(s["events"], [Case(*case) for case in s["cases"]], s["repertoire"]) for s in stories]
        for name, stories in json.loads(gzip.decompress(file.read_bytes())).items()
    }
