"""AGN-TSA: "Attentional-Graph Neural Network based Twitter Sentiment Analyzer", Eq. 5 to 16.

An account's representation U (Eq. 5) is its word frequencies times the word vectors, laid end to end. U is
never built: each product with it is a sparse product with the frequencies.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from moodgraph.nets.dropout import Dropout


class _SparseProduct(torch.autograd.Function):
    """A fixed SciPy matrix times a tensor. PyTorch's own transposes the matrix at every backward pass."""

    @staticmethod
    def forward(context: Any, matrix: Any, dense: Tensor) -> Tensor:
        context.matrix = matrix
        return torch.from_numpy(matrix @ dense.detach().numpy())

    @staticmethod
    def backward(context: Any, slope: Tensor) -> tuple[None, Tensor]:
        return None, torch.from_numpy(context.matrix.T @ slope.numpy())


def _times(matrix: Any, dense: Tensor) -> Tensor:
    product: Tensor = _SparseProduct.apply(matrix, dense)  # type: ignore[no-untyped-call]
    return product


class _SquaredProduct(torch.autograd.Function):
    """|hidden @ weight.T|^2 through the two small Gram matrices, which the backward pass uses again."""

    @staticmethod
    def forward(context: Any, hidden: Tensor, weight: Tensor) -> Tensor:
        hidden_gram, weight_gram = hidden.T @ hidden, weight.T @ weight
        context.save_for_backward(hidden, weight, hidden_gram, weight_gram)
        return (hidden_gram * weight_gram).sum()

    @staticmethod
    def backward(context: Any, slope: Tensor) -> tuple[Tensor, Tensor]:
        hidden, weight, hidden_gram, weight_gram = context.saved_tensors
        return hidden @ (2 * slope * weight_gram), weight @ (2 * slope * hidden_gram)


def _weights(rows: int, columns: int, inputs: int) -> nn.Parameter:
    """Drawn as `nn.Linear` draws them."""
    return nn.Parameter(torch.empty(rows, columns).uniform_(-(inputs**-0.5), inputs**-0.5))


@dataclass(frozen=True)
class Neighbourhoods:
    """The edges into some accounts, account by account, with a self-loop each."""

    centres: Tensor  # each account's row among the embeddings
    starts: Tensor  # each account's first edge
    owners: Tensor  # each edge's account
    neighbours: Tensor  # each edge's other end, as a row among the embeddings
    strengths: Any  # sparse, by edge and relation: log(1 + count); the last column marks self-loops


class RelationAttention(nn.Module):
    """Graph attention (Eq. 8 to 11), with the log of each edge's weighted strength added to its score."""

    def __init__(self, width: int, relations: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, width, bias=False)
        self.score = nn.Linear(width, 2, bias=False)  # as the centre, and as the neighbour
        self.relation_logits = nn.Parameter(torch.zeros(relations + 1))

    def relation_weights(self) -> Tensor:
        """A softmax over the relations, then the self-loop's free weight."""
        return torch.cat([self.relation_logits[:-1].softmax(0), self.relation_logits[-1:].exp()])

    def forward(self, embeddings: Tensor, graph: Neighbourhoods) -> Tensor:
        values = self.project(embeddings)
        as_centre, as_neighbour = self.score(values).unbind(1)
        centre = as_centre.index_select(0, graph.centres).index_select(0, graph.owners)
        scores = functional.leaky_relu(centre + as_neighbour.index_select(0, graph.neighbours), 0.2)
        zeros = scores.new_zeros(len(graph.centres))
        highest = zeros.scatter_reduce(0, graph.owners, scores.detach(), "amax", include_self=False)
        strengths = _times(graph.strengths, self.relation_weights())
        shares = (scores - highest.index_select(0, graph.owners)).exp() * strengths
        sums = functional.embedding_bag(
            graph.neighbours, values, graph.starts, mode="sum", per_sample_weights=shares
        )
        return sums / zeros.index_add(0, graph.owners, shares)[:, None]


class AccountAutoencoder(nn.Module):
    """Eq. 6, 7 and 14. `frequencies` is sparse, by account and word."""

    word_vectors: Tensor

    def __init__(self, word_vectors: Tensor, width: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.register_buffer("word_vectors", word_vectors)
        size = word_vectors.numel()
        self.first, self.first_bias = _weights(size, hidden, size), _weights(1, hidden, size)
        self.encoder = nn.Sequential(nn.ReLU(), Dropout(dropout), nn.Linear(hidden, width))
        self.decoder = nn.Sequential(nn.Linear(width, hidden), nn.ReLU())
        self.last = _weights(size, hidden + 1, hidden)  # its last column is the bias

    def _project(self, frequencies: Any, weight: Tensor) -> Tensor:
        """U @ weight."""
        by_word = self.word_vectors[:, None] @ weight.view(*self.word_vectors.shape, -1)
        return _times(frequencies, by_word.squeeze(1))

    def forward(self, frequencies: Any) -> Tensor:
        embeddings: Tensor = self.encoder(self._project(frequencies, self.first) + self.first_bias)
        return embeddings

    def error(self, frequencies: Any, embeddings: Tensor) -> Tensor:
        """The mean over accounts of |U - U'|^2, from its expansion |U|^2 - 2 U.U' + |U'|^2."""
        hidden = functional.pad(self.decoder(embeddings), (0, 1), value=1.0)
        original = float((frequencies.power(2) @ self.word_vectors.square().sum(1).numpy()).sum())
        shared = (self._project(frequencies, self.last) * hidden).sum()
        rebuilt = _SquaredProduct.apply(hidden, self.last)  # type: ignore[no-untyped-call]
        error: Tensor = (original - 2 * shared + rebuilt) / len(hidden)
        return error


class AgnTsa(nn.Module):
    """`own_text` adds what the paper lacks: a path from an account's embedding straight to the classifier."""

    def __init__(
        self,
        word_vectors: Tensor,
        relations: int,
        classes: int,
        width: int = 32,
        hidden: int = 128,
        dropout: float = 0.5,
        own_text: bool = False,
    ) -> None:
        super().__init__()
        self.autoencoder = AccountAutoencoder(word_vectors, width, hidden, dropout)
        self.attention = RelationAttention(width, relations)
        self.own_text = own_text
        self.classifier = nn.Sequential(nn.ELU(), nn.Linear(width * (1 + own_text), classes))

    def forward(self, embeddings: Tensor, graph: Neighbourhoods) -> Tensor:
        fused = self.attention(embeddings, graph)
        if self.own_text:
            fused = torch.cat([fused, embeddings.index_select(0, graph.centres)], dim=1)
        logits: Tensor = self.classifier(fused)
        return logits

    def loss(
        self, frequencies: Any, graph: Neighbourhoods, truth: Tensor, class_weights: Tensor, theta: float
    ) -> Tensor:
        """Eq. 16. Every account is reconstructed; only the centres of `graph` are classified."""
        embeddings = self.autoencoder(frequencies)
        loss = functional.cross_entropy(self(embeddings, graph), truth, class_weights)
        return loss + theta * self.autoencoder.error(frequencies, embeddings) if theta else loss
