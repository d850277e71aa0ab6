"""The answer layer: a GRU that writes words, with attention and copying as options (eq. 4 to 10)."""

from typing import Literal

import torch
from torch import Tensor, nn

from benchmarks.paper.corpus import END, PAD, START
from benchmarks.paper.layers import DROPOUT, HIDDEN, MASKED, compact, pick
from benchmarks.paper.readers import Source
from benchmarks.paper.stories import LONGEST_ANSWER

Decoding = Literal["plain", "attention", "pointer"]
_ATTENTION_WIDTH = 64


def cross_attention(scores: Tensor, log_attention: Tensor, events: Tensor) -> Tensor:
    """Give eq. 10 from the words' scores: in logarithms, its product is a sum and its quotient a softmax."""
    return (scores + log_attention.gather(-1, events[:, None].expand_as(scores))).softmax(-1)


class Decoder(nn.Module):
    """Generates the first `known` words of the vocabulary; a pointer can also copy any of the source's."""

    def __init__(self, decoding: Decoding, width: int, known: int) -> None:
        super().__init__()
        self.decoding, self.known = decoding, known
        self.gru = nn.GRU(width, HIDDEN, batch_first=True)
        seen = HIDDEN if decoding == "plain" else 2 * HIDDEN
        self.generate = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(seen, HIDDEN), nn.Linear(HIDDEN, known))
        if decoding != "plain":
            self.key = nn.Linear(HIDDEN, _ATTENTION_WIDTH)
            self.query = nn.Linear(HIDDEN, _ATTENTION_WIDTH, bias=False)
            self.score = nn.Linear(_ATTENTION_WIDTH, 1, bias=False)
        if decoding == "pointer":
            self.switch = nn.Linear(2 * HIDDEN + width, 1)

    def loss(self, first: Tensor, source: Source | None, answers: Tensor, table: Tensor) -> Tensor:
        """Give the answers' negative log likelihood, per question."""
        answers = answers.reshape(*first.shape[:2], -1)
        previous = torch.cat([torch.full_like(answers[..., :1], START), answers[..., :-1]], -1)
        states = self.gru(table[previous].flatten(0, 1), first.reshape(1, -1, HIDDEN))[0]
        # Most answers are short, so attention is spared their padding.
        steps = compact(answers.flatten(1) != PAD)
        due = answers.flatten(1).gather(1, steps)
        if source and source.log_attention is not None:
            source = source._replace(log_attention=pick(source.log_attention, steps // answers.shape[-1]))
        states = pick(states.reshape(len(first), -1, HIDDEN), steps)
        generated, copied = self._step(states, table[previous.flatten(1).gather(1, steps)], source)
        chance = generated.gather(-1, due.clamp(max=self.known - 1)[..., None])[..., 0] * (due < self.known)
        if source and copied is not None:
            chance = chance + (copied * (source.words[:, None] == due[..., None])).sum(-1)  # eq. 7 and 8
        return -((chance + 1e-12).log() * (due != PAD)).sum() / first.shape[:2].numel()

    def write(self, first: Tensor, source: Source | None, table: Tensor) -> Tensor:
        """Give each question's likeliest word at each step; END fills the rest."""
        state = first.reshape(1, -1, HIDDEN)
        written = [torch.full(first.shape[:2], START, device=first.device)]
        while len(written) <= LONGEST_ANSWER and not (written[-1] == END).all():
            previous = table[written[-1]]
            state = self.gru(previous.flatten(0, 1)[:, None], state)[1]
            chances, copied = self._step(state.view_as(first), previous, source)
            if source and copied is not None:
                chances = nn.functional.pad(chances, (0, len(table) - self.known))
                chances = chances.scatter_add(-1, source.words[:, None].expand_as(copied), copied)
            written.append(chances.argmax(-1).masked_fill(written[-1] == END, END))
        return torch.stack(written[1:], -1).flatten(0, 1)

    def _step(self, states: Tensor, previous: Tensor, source: Source | None) -> tuple[Tensor, Tensor | None]:
        """Give the chance of generating each known word, and of copying each word of the source."""
        if self.decoding == "plain" or source is None:
            return self.generate(states).softmax(-1), None
        joined = self.key(source.states)[:, None] + self.query(states)[:, :, None]
        scores = self.score(joined.tanh_())[..., 0].masked_fill(source.words[:, None] == PAD, MASKED)  # eq. 4
        attention = scores.softmax(-1)  # eq. 5
        seen = torch.cat([states, attention @ source.states], -1)
        generated = self.generate(seen).softmax(-1)  # eq. 6
        if self.decoding == "attention":
            return generated, None
        if source.log_attention is not None and source.events is not None:
            attention = cross_attention(scores, source.log_attention, source.events)
        switch = self.switch(torch.cat([seen, previous], -1))  # eq. 9
        return switch.sigmoid() * generated, (-switch).sigmoid() * attention
