"""The bAbI format (Weston et al. 2015): numbered lines, with a tab between a question and its answer."""

import gzip
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.paper.stories import Case, Story

# Sukhbaatar et al. keep the latest 50 sentences, and a tenth of the training questions for validation.
MEMORY = 50
_VALIDATION_ONE_IN = 10


def read_babi(lines: Iterable[str], kind: str) -> list[Story]:
    """Give a story for each run of questions, with the sentences before it. Supporting facts are unused."""
    stories: list[Story] = []
    events: list[str] = []
    cases: list[Case] = []
    for line in filter(str.strip, lines):
        number, _, text = line.rstrip("\r\n").partition(" ")
        if not number.isdecimal():
            raise ValueError(f"{kind}: {line.strip()!r} does not start with a line number")
        if number == "1":
            events, cases = [], []
        if "\t" not in text:
            events.append(text.strip())
            cases = []
            continue
        if not cases:
            stories.append(Story(list(events), cases))
        question, answer, *_ = text.split("\t")
        cases.append(Case(kind, question.strip(), answer.strip()))
    return stories


def babi_lines(stories: Iterable[Story]) -> Iterator[str]:
    """Write each story followed by its questions, with no supporting facts."""
    for story in stories:
        texts = [*story.events, *(f"{case.question}\t{case.answer}\t" for case in story.cases)]
        yield from (f"{number} {text}\n" for number, text in enumerate(texts, start=1))


def load_tasks(folder: Path) -> dict[str, list[Story]]:
    """Join all tasks in a folder of qaN_*_train.txt and qaN_*_test.txt files, which may be gzipped."""
    sets: dict[str, list[Story]] = {"train": [], "valid": [], "test": []}
    for part in ("train", "test"):
        files = sorted(folder.glob(f"qa*_{part}.txt*"))
        if not files:
            raise FileNotFoundError(f"{folder} has no file named like qa1_*_{part}.txt")
        for file in files:
            data = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
            stories = read_babi(data.decode().splitlines(), file.name.partition("_")[0])
            single = [Story(story.events[-MEMORY:], [case]) for story in stories for case in story.cases]
            held = len(single) // _VALIDATION_ONE_IN if part == "train" else 0
            sets["valid"] += single[:held]
            sets[part] += single[held:]
    return sets
