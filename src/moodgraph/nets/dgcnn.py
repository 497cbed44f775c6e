"""The DGCNN graph view, after "An End-to-End Deep Learning Architecture for Graph Classification"."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from moodgraph.nets.cnn import Convolutions
from moodgraph.nets.dropout import Dropout


def propagation(edges: Tensor) -> Tensor:
    """D⁻¹(A + I), turned so that each node takes the mean of itself and its predecessors."""
    node = torch.arange(edges.shape[1], device=edges.device)
    incoming = (edges.transpose(1, 2) | (node[:, None] == node)).float()
    return incoming / incoming.sum(2, keepdim=True)


def sort_pool(states: Tensor, mask: Tensor, k: int) -> tuple[Tensor, Tensor]:
    """The first k nodes by falling last channel, and their mask. Ties keep node order; padding comes last."""
    node = torch.arange(states.shape[1], device=states.device)
    key = torch.where(mask, states[..., -1], -2.0) - node * 1e-6
    order = key.sort(dim=1, descending=True).indices[:, :k]
    flat = order + torch.arange(states.shape[0], device=states.device)[:, None] * states.shape[1]
    return nn.functional.embedding(flat, states.flatten(0, 1)), mask.gather(1, order)


class GraphConvolution(nn.Module):
    """Z' = tanh(D⁻¹(A + I) Z W)."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear = nn.Linear(inputs, outputs, bias=False)
        nn.init.xavier_uniform_(self.linear.weight)

    def forward(self, states: Tensor, spread: Tensor) -> Tensor:
        return torch.tanh(spread @ self.linear(states))


class DgcnnView(nn.Module):
    def __init__(self, inputs: int, channels: Sequence[int], k: int, filters: int, dropout: float) -> None:
        super().__init__()
        self.width, self.k = filters, k
        self.dropout = Dropout(dropout)
        self.kinds = nn.Embedding(4, inputs)
        nn.init.normal_(self.kinds.weight, std=0.05)
        self.layers = nn.ModuleList(GraphConvolution(*sizes) for sizes in pairwise([inputs, *channels]))
        self.convolutions = Convolutions(sum(channels), filters)

    def forward(self, lines: dict[str, Tensor]) -> Tensor:
        kinds, spread = lines["node_kinds"].long(), propagation(lines["edges"])
        states = [
            self.dropout(nn.functional.embedding(lines["node_words"], lines["word_vectors"]))
            + self.kinds(kinds)
        ]
        for layer in self.layers:
            states.append(layer(states[-1], spread))
        pooled: Tensor = self.convolutions(*sort_pool(torch.cat(states[1:], dim=2), kinds > 0, self.k))
        return pooled
