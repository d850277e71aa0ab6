"""The ways to read a story. Equation numbers are those of Sim2RealQA."""

import math
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn

from benchmarks.paper.corpus import PAD, Batch
from benchmarks.paper.layers import HIDDEN, MASKED, BiGRU, compact, look_up, pick
from benchmarks.paper.stories import LONGEST_STORY

_HOPS = 3
_MEMORY_WIDTH = 128


class Source(NamedTuple):
    """The words that a decoder may attend to and copy."""

    words: Tensor
    states: Tensor
    events: Tensor | None = None
    """The event that each word is in."""
    log_attention: Tensor | None = None
    """Each question's attention over the events."""


Reading = tuple[Tensor, Source | None]
"""The decoder's first state for each story and question, and its source."""


def fold(attention: Tensor, story: Tensor) -> Tensor:
    """Give the end of eq. 2 without its loop: an event's share is what the later ones leave of it."""
    left = torch.log1p(-attention.clamp(max=1 - 1e-6))
    later = left.flip(-1).cumsum(-1).flip(-1) - left
    return (attention * later.exp()) @ story


class _Matching(nn.Module):
    """Encodes the questions, and joins each to what was read of its story (eq. 3)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.question = BiGRU(width)
        self.match = nn.Sequential(nn.Linear(2 * HIDDEN, HIDDEN), nn.ReLU())

    def questions(self, batch: Batch, table: Tensor) -> Tensor:
        words = batch.questions.flatten(0, 1)
        final: Tensor = self.question(table[words], words != PAD)[1]
        return final.reshape(*batch.questions.shape[:2], HIDDEN)


class QuestionReader(_Matching):
    """The (Q) baselines: each question is its own source, and the story is unread."""

    def forward(self, batch: Batch, table: Tensor) -> Reading:
        """Read."""
        words = batch.questions.flatten(0, 1)
        states, final = self.question(table[words], words != PAD)
        return self.match(torch.cat([torch.zeros_like(final), final], -1))[:, None], Source(words, states)


class WordReader(_Matching):
    """The RNN baselines' encoder: the story as one run of words."""

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.story = BiGRU(width)

    def forward(self, batch: Batch, table: Tensor) -> Reading:
        """Read."""
        words = batch.sentences[batch.events].flatten(1)
        words = words.gather(1, compact(words != PAD))
        states, final = self.story(table[words], words != PAD)
        question = self.questions(batch, table)
        return self.match(torch.cat([final[:, None].expand_as(question), question], -1)), Source(
            words, states
        )


class DynamicMemory(_Matching):
    """The paper's context, attention and matching layers."""

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.event, self.story = BiGRU(width), BiGRU(HIDDEN)
        self.attend = nn.Sequential(nn.Linear(2 * HIDDEN, HIDDEN), nn.Tanh(), nn.Linear(HIDDEN, 1))

    def forward(self, batch: Batch, table: Tensor) -> Reading:
        """Read."""
        word_states, sentences = self.event(table[batch.sentences], batch.sentences != PAD)
        real = batch.events != PAD
        story = self.story(look_up(sentences, batch.events), real)[0]
        question = self.questions(batch, table)
        s, q = story[:, None], question[:, :, None]
        scores = self.attend(torch.cat([s * q, (s - q).abs()], -1))[..., 0]
        log_attention = scores.masked_fill(~real[:, None], MASKED).log_softmax(-1)  # eq. 1
        matching = self.match(torch.cat([fold(log_attention.exp(), story), question], -1))

        length = batch.sentences.shape[1]
        places = compact(batch.sentences[batch.events].flatten(1) != PAD)
        events = places // length
        cells = batch.events.gather(1, events) * length + places % length
        states = look_up(word_states.flatten(0, 1), cells)
        return matching, Source(batch.sentences.flatten()[cells], states, events, log_attention)


class PlainReader(_Matching):
    """A GRU that goes through the events once with the question in view, and has no attention."""

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.event = BiGRU(width)
        self.story = nn.GRU(3 * HIDDEN, HIDDEN // 2, batch_first=True)
        self.widen = nn.Linear(HIDDEN // 2, HIDDEN)

    def forward(self, batch: Batch, table: Tensor) -> Reading:
        """Read."""
        sentences = self.event(table[batch.sentences], batch.sentences != PAD)[1]
        question = self.questions(batch, table)
        s, q = look_up(sentences, batch.events)[:, None], question[:, :, None]
        both = s * q
        states = self.story(torch.cat([s.expand_as(both), q.expand_as(both), both], -1).flatten(0, 1))[0]
        last = (batch.events != PAD).sum(1, keepdim=True).expand(question.shape[:2]).reshape(-1, 1) - 1
        final = self.widen(pick(states, last)).view_as(question)
        return self.match(torch.cat([final, question], -1)), None


class MemoryNetwork(nn.Module):
    """Sukhbaatar et al. 2015, with position and temporal encoding and adjacent tying.

    Each embedding matrix is a linear map of the frozen vectors, so that unseen words have embeddings too.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.embeddings = nn.Parameter(0.1 * torch.randn(_HOPS + 1, width, _MEMORY_WIDTH))
        self.ages = nn.Parameter(0.1 * torch.randn(_HOPS + 1, LONGEST_STORY, _MEMORY_WIDTH))
        self.widen = nn.Linear(_MEMORY_WIDTH, HIDDEN)

    def forward(self, batch: Batch, table: Tensor) -> Reading:
        """Read."""
        real = batch.events != PAD
        ages = (real.sum(1, keepdim=True) - real.cumsum(1)).clamp(max=LONGEST_STORY - 1)
        encoded = _position_encoded(batch.sentences, table, self.embeddings)
        memories = [
            look_up(sentences, batch.events) + look_up(times, ages)
            for sentences, times in zip(encoded, self.ages, strict=True)
        ]
        state = _position_encoded(batch.questions, table, self.embeddings[:1])[0]
        for keys, values in pairwise(memories):
            scores = (state @ keys.mT).masked_fill(~real[:, None], MASKED)
            state = state + scores.softmax(-1) @ values
        return self.widen(state), None


def _position_encoded(words: Tensor, table: Tensor, matrices: Tensor) -> Tensor:
    """Sum each sentence's embeddings by each matrix, with the weights (1 - j/J) - (k/d)(1 - 2j/J)."""
    real = words != PAD
    j = real.cumsum(-1) / real.sum(-1, keepdim=True).clamp(min=1)
    k = torch.arange(1, _MEMORY_WIDTH + 1, device=words.device) / _MEMORY_WIDTH
    bags = torch.stack([1 - j, 1 - 2 * j], -2) @ table[words] / math.sqrt(table.shape[1])
    sums = torch.einsum("...bw,mwd->mb...d", bags, matrices)
    return sums[:, 0] - k * sums[:, 1]
