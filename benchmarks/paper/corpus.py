"""Stories as tensors of word numbers, with each distinct sentence held once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from assistant.answer.words import split_words
from benchmarks.paper.stories import Story, answer_words

PAD, START, END = range(3)
_MARKS = ("[PAD]", "[CLS]", "[SEP]")
_LONGEST_SENTENCE = 24
# Stories of like length share a batch, which saves padding; more sorting would unmix bAbI's tasks.
_SORTED_BATCHES = 4


class Vocabulary:
    """Numbers words as they come. Those given first are the ones that a decoder can generate."""

    def __init__(self, first: Iterable[str] = ()) -> None:
        self._numbers = {word: n for n, word in enumerate(dict.fromkeys([*_MARKS, *first]))}

    @classmethod
    def of_answers(cls, stories: Sequence[Story]) -> Self:
        """Start with the words of these stories' answers."""
        return cls(word for story in stories for case in story.cases for word in answer_words(case.answer))

    @property
    def words(self) -> list[str]:
        """The words so far, by number."""
        return list(self._numbers)

    def number(self, words: Iterable[str]) -> list[int]:
        """Give the words' numbers, adding the new ones."""
        return [self._numbers.setdefault(word, len(self._numbers)) for word in words]

    def table(self, vectors: Callable[[Sequence[str]], Tensor]) -> Tensor:
        """Give each word's vector; that of padding is zero."""
        table = vectors(self.words)
        table[PAD] = 0
        return table


class Batch(NamedTuple):
    """Some stories, each with the same number of questions."""

    sentences: Tensor
    """The distinct sentences' words; the first row is padding."""
    events: Tensor
    """Story by event: a row of `sentences`."""
    questions: Tensor
    """Story by question by word."""
    answers: Tensor
    """Story by question by word, ending in END."""


@dataclass(frozen=True)
class Corpus:
    """A set of stories, in the shape of one large batch."""

    whole: Batch

    @classmethod
    def of(cls, stories: Sequence[Story], vocabulary: Vocabulary) -> Self:
        """Number stories that have equally many questions. An empty text reads as END alone."""

        @cache
        def number(text: str) -> list[int]:
            return vocabulary.number(split_words(text)[:_LONGEST_SENTENCE]) or [END]

        rows: dict[str, int] = {}
        events = [[rows.setdefault(text, len(rows) + 1) for text in s.events or [""]] for s in stories]
        cases = [case for story in stories for case in story.cases]
        questions = _padded([number(case.question) for case in cases])
        answers = _padded([[*vocabulary.number(answer_words(case.answer)), END] for case in cases])
        by_story = (part.view(len(stories), -1, part.shape[1]) for part in (questions, answers))
        return cls(Batch(_padded([[], *map(number, rows)]), _padded(events), *by_story))

    def __len__(self) -> int:
        return len(self.whole.events)

    def stories_for(self, questions: int) -> int:
        """Give the number of stories that have so many questions."""
        return max(1, questions // self.whole.questions.shape[1])

    def first(self, count: int) -> Self:
        """Keep the first stories."""
        return type(self)(Batch(self.whole.sentences, *(part[:count] for part in self.whole[1:])))

    def batch(self, stories: Tensor, device: str = "cpu") -> Batch:
        """Gather some stories, with only their own sentences and no spare padding."""
        events, questions, answers = (_trimmed(part[stories]) for part in self.whole[1:])
        used, rows = torch.unique(torch.cat([events.new_zeros(1), events.flatten()]), return_inverse=True)
        parts = (_trimmed(self.whole.sentences[used]), rows[1:].view_as(events), questions, answers)
        return Batch(*(part.to(device, torch.int64) for part in parts))

    def shuffled(self, size: int) -> Iterator[Tensor]:
        """Give the stories of one batch after another, without end."""
        lengths = (self.whole.events != PAD).sum(1)
        while True:
            for pool in torch.split(torch.randperm(len(self)), size * _SORTED_BATCHES):
                batches = torch.split(pool[lengths[pool].argsort()], size)
                yield from (batches[n] for n in torch.randperm(len(batches)).tolist())


def _padded(rows: Sequence[Sequence[int]]) -> Tensor:
    table = np.full((len(rows), max(map(len, rows))), PAD, dtype=np.int32)
    for target, row in zip(table, rows, strict=True):
        target[: len(row)] = row
    return torch.from_numpy(table)


def _trimmed(numbers: Tensor) -> Tensor:
    return numbers[..., : int((numbers != PAD).sum(-1).max())]
