"""The BERT text view, trained from scratch: equations 13 to 17 of the multi-view paper."""

import torch
from torch import Tensor, nn

from moodgraph.nets.dropout import Dropout
from moodgraph.nets.transformer import Transformer

_POSITION_SCALE = 0.2  # full-sized sines would drown the word vectors


def positions(count: int, width: int, device: torch.device) -> Tensor:
    """P[p, 2i] = sin(p / 10000^(2i / width)), and P[p, 2i + 1] its cosine."""
    rates = 10_000 ** (-torch.arange(0, width, 2, device=device) / width)
    angles = torch.arange(count, device=device)[:, None].float() * rates
    return torch.stack([angles.sin(), angles.cos()], dim=2).flatten(1)[:, :width]


class BertView(nn.Module):
    def __init__(self, inputs: int, width: int, layers: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.width = width
        self.dropout = Dropout(dropout)
        self.project = nn.Linear(inputs, width)
        self.transformer = Transformer(width, layers, heads, dropout / 2)

    def forward(self, lines: dict[str, Tensor]) -> Tensor:
        vectors = self.dropout(nn.functional.embedding(lines["token_words"], lines["word_vectors"]))
        order = positions(vectors.shape[1], self.width, vectors.device) * _POSITION_SCALE
        pooled: Tensor = self.transformer(self.project(vectors) + order, lines["token_mask"])
        return pooled
