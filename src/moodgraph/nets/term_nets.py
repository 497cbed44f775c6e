"""Networks over weighted bags of terms."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from moodgraph.nets.build import Spec, build
from moodgraph.nets.dropout import Dropout
from moodgraph.nets.tables import Table


class TermLayer(nn.Module):
    """A linear layer whose input is sparse."""

    def __init__(self, terms: int, width: int) -> None:
        super().__init__()
        self.table = Table(terms, width)
        self.bias = nn.Parameter(torch.zeros(width))

    def forward(self, batch: dict[str, Tensor]) -> Tensor:
        sums: Tensor = self.table(batch["term_numbers"], batch["term_values"])
        return sums + self.bias


class TermLinear(nn.Module):
    """Logistic regression or a linear SVM. With no hidden layer, a post's vector is its centred logits."""

    def __init__(self, terms: int, classes: int) -> None:
        super().__init__()
        self.first = TermLayer(terms, classes)

    def forward(self, batch: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        logits = self.first(batch)
        return logits, logits - logits.mean(1, keepdim=True)


class WithTerms(nn.Module):
    """Another network, with a linear function of the terms added to its logits."""

    def __init__(self, base: Spec, terms: int) -> None:
        super().__init__()
        self.base = build(base)
        self.first = TermLayer(terms, base["classes"])

    def forward(self, batch: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        logits, vector = self.base({name: batch[name] for name in batch if not name.startswith("term_")})
        return logits + self.first(batch), vector


class TermMlp(nn.Module):
    def __init__(self, terms: int, hidden: int, classes: int) -> None:
        super().__init__()
        self.first = TermLayer(terms, hidden)
        self.logits = nn.Linear(hidden, classes)

    def forward(self, batch: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        vector = self.first(batch).relu()
        return self.logits(vector), vector


class PcaNet(nn.Module):
    """Table 2 of "Deep Learning-Based Sentimental Analysis for Large-Scale Imbalanced Twitter Data".

    Fixed principal components, ReLU layers that are each followed by dropout, and a logit per class.
    """

    def __init__(
        self,
        terms: int,
        components: int,
        hidden: Sequence[int],
        classes: int,
        dropout: float,
        input_dropout: float,
    ) -> None:
        super().__init__()
        self.first = TermLayer(terms, components).requires_grad_(False)
        layers: list[nn.Module] = [Dropout(input_dropout)]
        for inputs, outputs in pairwise([components, *hidden]):
            layers += [nn.Linear(inputs, outputs), nn.ReLU(), Dropout(dropout)]
        self.hidden = nn.Sequential(*layers)
        self.logits = nn.Linear(hidden[-1], classes)

    def forward(self, batch: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        vector = self.hidden(self.first(batch))
        return self.logits(vector), vector
