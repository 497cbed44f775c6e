"""T+MLN's graph view, after "Sentiment Analysis of Tweets using Heterogeneous Multi-layer Network
Representation and Embedding"."""

import torch
from torch import Tensor, nn

from moodgraph.nets.cnn import Convolutions
from moodgraph.nets.dropout import Dropout


class WalksView(nn.Module):
    """A CNN of its own for each walk, and a ReLU layer over them all."""

    def __init__(self, inputs: int, walks: int, filters: int, width: int, dropout: float) -> None:
        super().__init__()
        self.width = width
        self.dropout = Dropout(dropout)
        self.convolutions = nn.ModuleList(Convolutions(inputs, filters) for _ in range(walks))
        self.join = nn.Linear(walks * filters, width)

    def forward(self, lines: dict[str, Tensor]) -> Tensor:
        vectors = self.dropout(nn.functional.embedding(lines["walk_words"], lines["word_vectors"]))
        pooled = [
            convolve(vectors[:, walk], lines["walk_mask"][:, walk])
            for walk, convolve in enumerate(self.convolutions)
        ]
        joined: Tensor = self.join(torch.cat(pooled, dim=1)).relu()
        return joined
