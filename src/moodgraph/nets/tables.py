"""Embedding tables: trained by sparse updates, stored as int8."""

import torch
from torch import Tensor, nn

from moodgraph.nets.int8 import rounded_rows
from moodgraph.text.subwords import WORD_SLOTS


class Table(nn.Module):
    """Weighted sums of rows."""

    scale: Tensor | None

    def __init__(self, rows: int, width: int, spread: float = 0.1) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(rows, width) * spread)
        self.register_buffer("scale", None)

    def forward(self, rows: Tensor, shares: Tensor) -> Tensor:
        """[bags, slots] twice, to [bags, width]."""
        if self.scale is not None:
            return ((shares * self.scale[rows])[:, None] @ self.weight[rows].float()).squeeze(1)
        # Each row that is used is fetched once, so the gradient has no repeats to merge.
        used, local = torch.unique(rows, return_inverse=True)
        fetched = nn.functional.embedding(used, self.weight, sparse=True)
        return nn.functional.embedding_bag(local, fetched, mode="sum", per_sample_weights=shares)

    def quantise(self) -> None:
        """Round to int8 with a scale per row. This ends training."""
        if self.scale is None:
            self.weight, self.scale = rounded_rows(self.weight)


def piece_shares(pieces: Tensor) -> Tensor:
    """A word's vector is the mean of its whole-word rows plus the mean of its n-gram rows."""
    filled = (pieces > 0).float()
    groups = filled[:, :WORD_SLOTS], filled[:, WORD_SLOTS:]
    return torch.cat([group / group.sum(1, keepdim=True).clamp(min=1) for group in groups], dim=1)


class WordTable(nn.Module):
    """Word vectors from whole words and subwords, as in "Enriching Word Vectors with Subword Information"."""

    def __init__(self, rows: int, width: int, word_dropout: float) -> None:
        super().__init__()
        self.table = Table(rows, width)
        self.word_dropout = word_dropout

    def forward(self, pieces: Tensor) -> Tensor:
        shares = piece_shares(pieces)
        if self.training:
            # Treating some known words as unknown teaches the subwords to stand alone.
            shares[:, :WORD_SLOTS] *= torch.rand_like(shares[:, :1]) >= self.word_dropout
        vectors: Tensor = self.table(pieces, shares)
        return vectors
