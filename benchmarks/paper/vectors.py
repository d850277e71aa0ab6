"""Frozen word vectors. MiniLM's word-piece table stands in for the paper's GloVe."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional


class WordVectors:
    """Gives any word the mean of its pieces' vectors, with no context."""

    def __init__(self, weights: Path, tokenizer: Path) -> None:
        # Rounded, so that float16 and float32 copies of the encoder give the same vectors.
        self._pieces = load_file(weights)["embeddings.word_embeddings.weight"].half().float()
        self._tokenizer = Tokenizer.from_str(tokenizer.read_text(encoding="utf-8"))
        self._tokenizer.no_padding()

    def __call__(self, words: Sequence[str]) -> Tensor:
        """Give one row of unit variance for each word."""
        pieces = [self._tokenizer.encode(word, add_special_tokens=False).ids for word in words]
        starts = torch.tensor([0, *map(len, pieces[:-1])]).cumsum(0)
        flat = torch.tensor([piece for word in pieces for piece in word])
        means = functional.embedding_bag(flat, self._pieces, starts, mode="mean")
        return functional.layer_norm(means, means.shape[1:])
