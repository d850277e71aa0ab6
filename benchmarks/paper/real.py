"""The published DMN-PG behind `import` and `ask --batch`, so that it is scored just as the product is."""

import json
import time
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import torch

from assistant.answer.home import Home
from assistant.answer.words import split_words
from assistant.log.event import Event
from benchmarks.paper.corpus import Corpus, Vocabulary
from benchmarks.paper.network import PUBLISHED, Network
from benchmarks.paper.stories import COMMA, LONGEST_STORY, NO_ANSWER, Case, Story
from benchmarks.paper.vectors import WordVectors


def with_names(question: str, home: Home) -> str:
    """Put names for aliases, "I" and a sole resident's "she", as the product does outside its network."""
    names = {" ".join(split_words(a)): name for name, aliases in home.people.items() for a in aliases}
    names = {f"my {alias}": name for alias, name in names.items()} | names
    sole = next(iter(home.people)) if len(home.people) == 1 else None
    if sole:
        names |= dict.fromkeys(("she", "he"), sole)
    if speaker := home.speaker or sole:
        names |= dict.fromkeys(("i", "me"), speaker)
    text = f" {' '.join(split_words(question))} "
    for alias, name in names.items():
        text = text.replace(f" {alias} ", f" {name} ").replace(f" {alias}'s ", f" {name} ")
    return text.strip()


def kind_and_value(words: str) -> tuple[str, Any]:
    """Read a decoder's words as one of the product's kinds of answer."""
    items = list(dict.fromkeys(filter(None, map(str.strip, words.split(COMMA)))))
    if not items:
        return "declined", None
    if len(items) > 1:
        return "list", items
    if items[0] in {"yes", "no"}:
        return "yes_no", items[0] == "yes"
    if items[0].isdecimal():
        return "count", int(items[0])
    return ("none", None) if items[0] == NO_ANSWER else ("text", items[0])


def answer_batch(
    requests: Sequence[dict[str, str]],
    events: Sequence[Event],
    home: Home,
    weights: Path,
    vectors: WordVectors,
) -> Iterator[str]:
    """Give a line of JSON for each request, from the latest events that had begun by its "at"."""
    if not requests:
        return
    started = time.perf_counter()
    log = sorted(events, key=lambda event: event.time)
    stories = []
    for request in requests:
        at = datetime.fromisoformat(request["at"]) if "at" in request else datetime.now(home.zone)
        now = (at if at.tzinfo else at.replace(tzinfo=home.zone)).timestamp()
        story = [event.text for event in log if event.time <= now][-LONGEST_STORY:]
        stories.append(Story(story, [Case("", with_names(request["question"], home), "")]))
    saved = torch.load(weights)
    vocabulary = Vocabulary(saved["words"])
    corpus = Corpus.of(stories, vocabulary)
    network = Network(PUBLISHED, vocabulary.table(vectors), len(saved["words"]))
    network.load_state_dict(saved["weights"])
    answers = list(network.answers(corpus, vocabulary.words))
    mean_ms = 1000 * (time.perf_counter() - started) / len(answers)
    for request, words in zip(requests, answers, strict=True):
        kind, value = kind_and_value(words)
        reply = {
            "question": request["question"],
            "kind": kind,
            "value": value,
            "speech": words,
            "ms": mean_ms,
        }
        yield json.dumps(reply)
