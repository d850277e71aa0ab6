"""One network: every baseline is a choice of reader and of decoding."""

from collections.abc import Callable, Iterator, Sequence

import torch
from torch import Tensor, nn

from benchmarks.paper import readers
from benchmarks.paper.corpus import END, Batch, Corpus
from benchmarks.paper.decoder import Decoder, Decoding

PUBLISHED = "DMN-PG"
MODELS: dict[str, tuple[Callable[[int], nn.Module], Decoding]] = {
    PUBLISHED: (readers.DynamicMemory, "pointer"),
    "DMN": (readers.DynamicMemory, "plain"),
    "RNN-PG": (readers.WordReader, "pointer"),
    "RNN-AT": (readers.WordReader, "attention"),
    "RNN": (readers.WordReader, "plain"),
    "MemN2N": (readers.MemoryNetwork, "plain"),
    "GRU reader": (readers.PlainReader, "plain"),
    "RNN-PG (Q)": (readers.QuestionReader, "pointer"),
    "RNN-AT (Q)": (readers.QuestionReader, "attention"),
    "RNN (Q)": (readers.QuestionReader, "plain"),
}
_QUESTIONS_AT_ONCE = 256


class Network(nn.Module):
    """One of the `MODELS`, on a frozen table of word vectors whose first `known` words it can generate."""

    def __init__(self, model: str, table: Tensor, known: int) -> None:
        super().__init__()
        reader, decoding = MODELS[model]
        self.table = nn.Buffer(table, persistent=False)
        self.reader = reader(table.shape[1])
        self.decoder = Decoder(decoding, table.shape[1], known)

    def loss(self, batch: Batch) -> Tensor:
        """Give the loss on the answers, which are the only supervision."""
        first, source = self.reader(batch, self.table)
        return self.decoder.loss(first, source, batch.answers, self.table)

    @torch.no_grad()
    def answers(self, corpus: Corpus, words: Sequence[str]) -> Iterator[str]:
        """Answer every question in order."""
        self.eval()
        for stories in torch.split(torch.arange(len(corpus)), corpus.stories_for(_QUESTIONS_AT_ONCE)):
            first, source = self.reader(corpus.batch(stories, str(self.table.device)), self.table)
            for row in self.decoder.write(first, source, self.table).tolist():
                yield " ".join(words[number] for number in row if number != END)
