"""The Seg-BERT graph view, after "Segmented Graph-Bert for Graph Instance Modeling".

Z₀ = X + A + D + WL (equation 19 of the multi-view paper), with each term embedded to one width first.
"""

import torch
from torch import Tensor, nn

from moodgraph.nets.dropout import Dropout
from moodgraph.nets.transformer import Transformer

_SEGMENT = 64  # nodes with a column of their own in an adjacency row; later ones share them in turn
_DEGREES = 32
_COLOURS = 251
_PRIME = 1_000_003


def _scramble(numbers: Tensor) -> Tensor:
    numbers = (numbers * 48_271 + 11) % _PRIME
    return numbers * numbers % _PRIME


def weisfeiler_lehman(edges: Tensor, rounds: int = 2) -> Tensor:
    """Each node's colour, from a uniform start. It is a hash, so it means the same in every graph."""
    links = edges.long()
    colours = torch.ones_like(links[:, 0])
    for _ in range(rounds):
        successors = (links * colours[:, None]).sum(2)
        predecessors = (links * colours[..., None]).sum(1)
        colours = _scramble(_scramble(_scramble(colours) + successors) + predecessors)
    return colours % _COLOURS


class SegBertView(nn.Module):
    def __init__(self, inputs: int, width: int, layers: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.width = width
        self.dropout = Dropout(dropout)
        self.project = nn.Linear(inputs, width)
        self.kinds, self.columns, self.degrees, self.colours = tables = [
            nn.Embedding(rows, width) for rows in (4, _SEGMENT, _DEGREES, _COLOURS)
        ]
        for table in tables:
            nn.init.normal_(table.weight, std=0.01)
        self.transformer = Transformer(width, layers, heads, dropout / 2)

    def forward(self, lines: dict[str, Tensor]) -> Tensor:
        kinds, edges = lines["node_kinds"].long(), lines["edges"]
        links, node = edges.float(), torch.arange(edges.shape[1], device=edges.device)
        degrees = (links.sum(1) + links.sum(2)).clamp(max=_DEGREES - 1).long()
        structure = (
            self.kinds(kinds)
            + links @ self.columns(node % _SEGMENT)
            + self.degrees(degrees)
            + self.colours(weisfeiler_lehman(edges))
        )
        vectors = self.dropout(nn.functional.embedding(lines["node_words"], lines["word_vectors"]))
        pooled: Tensor = self.transformer(self.project(vectors) + self.dropout(structure), kinds > 0)
        return pooled
