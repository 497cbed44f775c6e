"""AGN-TSA: "Attentional-Graph Neural Network based Twitter Sentiment Analyzer", Eq. 5 to 16.

An account's representation U (Eq. 5) is its word frequencies times the word vectors, laid end to end. A
word's part of U always lies along that word's vector, so the autoencoder holds only the weights along it: a
row for each word. The other weights never reach the embedding, and only add to the reconstruction error.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from moodgraph.nets.dropout import Dropout

_HIDDEN = 64
_HIGHEST_SCORE = 30.0
_TEXT_DROPOUT, _VECTOR_DROPOUT = 0.3, 0.5  # of whole accounts


def _indices(numbers: Any) -> Tensor:
    return torch.from_numpy(numbers.astype(np.int64))


class _Cells(NamedTuple):
    columns: Tensor
    starts: Tensor

    def times(self, values: Tensor, dense: Tensor) -> Tensor:
        return functional.embedding_bag(
            self.columns, dense, self.starts, mode="sum", per_sample_weights=values
        )


class SparseMatrix:
    """A SciPy CSR matrix with its transpose, which PyTorch would work out again at every backward pass."""

    def __init__(self, matrix: Any) -> None:
        numbered = type(matrix)((np.arange(matrix.nnz), matrix.indices, matrix.indptr), shape=matrix.shape)
        flipped = numbered.T.tocsr()
        self.height, self.width = matrix.shape
        self.values = torch.from_numpy(matrix.data.astype(np.float32))
        self.rows = _indices(numbered.tocoo().row)
        self.cells = _Cells(_indices(matrix.indices), _indices(matrix.indptr[:-1]))
        self.flipped = _Cells(_indices(flipped.indices), _indices(flipped.indptr[:-1]))
        self.flipped_order = _indices(flipped.data)

    def times(self, dense: Tensor, values: Tensor | None = None) -> Tensor:
        """The matrix times `dense`, perhaps with other `values` in the same cells."""
        values = self.values if values is None else values
        product: Tensor = _SparseProduct.apply(self, values, dense)  # type: ignore[no-untyped-call]
        return product


class _SparseProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, matrix: SparseMatrix, values: Tensor, dense: Tensor) -> Tensor:
        context.matrix, context.values = matrix, values.detach().requires_grad_(values.requires_grad)
        with torch.enable_grad():  # PyTorch's own gradient is quick for the values, though not for `dense`.
            context.product = matrix.cells.times(context.values, dense.detach())
        return context.product.detach()  # type: ignore[no-any-return]

    @staticmethod
    def backward(context: Any, slope: Tensor) -> tuple[None, Tensor | None, Tensor]:
        matrix, values, slope = context.matrix, context.values, slope.contiguous()
        by_value = torch.autograd.grad(context.product, values, slope)[0] if values.requires_grad else None
        flipped_values = values.detach().index_select(0, matrix.flipped_order)
        return None, by_value, matrix.flipped.times(flipped_values, slope)


@dataclass(frozen=True)
class Inputs:
    frequencies: SparseMatrix  # by account and word, for the first accounts; the rest have no posts
    links: SparseMatrix  # by account and neighbour, with a self-loop each
    strengths: SparseMatrix  # by link and relation: log(1 + count); the last column marks self-loops


class RelationAttention(nn.Module):
    """Graph attention (Eq. 8 to 11), with the log of each edge's weighted strength added to its score."""

    def __init__(self, width: int, relations: int) -> None:
        super().__init__()
        self.project = nn.Parameter(torch.eye(width))
        self.score = nn.Linear(width, 2, bias=False)  # as the centre, and as the neighbour
        self.relation_logits = nn.Parameter(torch.tensor([0.0] * relations + [-1.0]))

    def relation_weights(self) -> Tensor:
        """A softmax over the relations, then the self-loop's free weight."""
        return torch.cat([self.relation_logits[:-1].softmax(0), self.relation_logits[-1:].exp()])

    def forward(self, embeddings: Tensor, links: SparseMatrix, strengths: SparseMatrix) -> Tensor:
        values = embeddings @ self.project
        as_centre, as_neighbour = self.score.weight @ values.T
        scores = as_centre.index_select(0, links.rows) + as_neighbour.index_select(0, links.cells.columns)
        scores = functional.leaky_relu(scores, 0.2).clamp(-_HIGHEST_SCORE, _HIGHEST_SCORE)
        weights = scores.exp() * strengths.times(self.relation_weights()[:, None]).squeeze(1)
        totals = weights.new_zeros(links.height).index_add(0, links.rows, weights)
        return links.times(values, weights / totals.index_select(0, links.rows))


class AccountAutoencoder(nn.Module):
    """Eq. 6, 7 and 14. No scale grows with the number of words, since the length of U does not."""

    def __init__(self, words: int, width: int) -> None:
        super().__init__()
        self.first = nn.Parameter(0.1 * torch.randn(words, _HIDDEN))
        self.first_bias = nn.Parameter(torch.zeros(_HIDDEN))
        self.encoder = nn.Sequential(nn.ReLU(), Dropout(0.5), nn.Linear(_HIDDEN, width))
        self.decoder = nn.Sequential(nn.Linear(width, _HIDDEN), nn.ReLU())
        self.last = nn.Parameter(torch.zeros(words, _HIDDEN))

    def forward(self, frequencies: SparseMatrix) -> Tensor:
        embeddings: Tensor = self.encoder(frequencies.times(self.first) + self.first_bias)
        return embeddings

    def error(self, frequencies: SparseMatrix, embeddings: Tensor) -> Tensor:
        """The mean over accounts of |U - U'|^2, from its expansion |U|^2 - 2 U.U' + |U'|^2."""
        # Adam moves every word's weights alike, so unscaled steps would add up to more than U itself.
        hidden, last = self.decoder(embeddings), self.last * len(self.last) ** -0.5
        shared = (frequencies.times(last) * hidden).sum()
        rebuilt = ((hidden.T @ hidden) * (last.T @ last)).sum()
        error: Tensor = (frequencies.values.square().sum() - 2 * shared + rebuilt) / len(hidden)
        return error


class AgnTsa(nn.Module):
    """The paper's network has one layer, no `account_vectors` and no `own_text`, and is shown no labels."""

    def __init__(
        self, inputs: Inputs, classes: int, width: int, layers: int, account_vectors: bool, own_text: bool
    ) -> None:
        super().__init__()
        self.inputs, self.own_text = inputs, own_text
        self.autoencoder = AccountAutoencoder(inputs.frequencies.width, width)
        self.label_vectors = nn.Parameter(torch.randn(classes, width))
        # A vector is only of use to an account that stands between two others.
        between = (inputs.links.rows.bincount() > 2).nonzero().squeeze(1)
        self.with_vector = between if account_vectors else between[:0]
        self.account_vectors = nn.Parameter(torch.zeros(len(self.with_vector), width))
        self.attention = nn.ModuleList(
            RelationAttention(width, inputs.strengths.width - 1) for _ in range(layers)
        )
        self.classifier = nn.Sequential(Dropout(0.25), nn.Linear(width * (layers + own_text), classes))

    def _drop_rows(self, rows: Tensor, rate: float) -> Tensor:
        return rows * functional.dropout(rows.new_ones(len(rows), 1), rate, self.training)

    def forward(self, embeddings: Tensor, shown: Tensor, labels: Tensor, accounts: Tensor) -> Tensor:
        """The logits of `accounts`. The accounts `shown` pass their one-hot `labels` to their neighbours."""
        links = self.inputs.links
        text = self._drop_rows(embeddings, _TEXT_DROPOUT)
        text = functional.pad(text, (0, 0, 0, links.height - len(text)))
        state = text.index_add(0, shown, labels @ self.label_vectors)
        state.index_add_(0, self.with_vector, self._drop_rows(self.account_vectors, _VECTOR_DROPOUT))
        parts = [functional.elu(text.index_select(0, accounts))] if self.own_text else []
        for layer in self.attention:
            state = functional.elu(layer(state, links, self.inputs.strengths))
            parts.append(state.index_select(0, accounts))
        logits: Tensor = self.classifier(torch.cat(parts, dim=1))
        return logits
