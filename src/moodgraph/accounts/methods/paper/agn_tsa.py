"""Train AGN-TSA on the whole graph at once."""

import math
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch.nn import functional

from moodgraph.accounts.data.graph import AccountGraph
from moodgraph.accounts.data.matrices import Sparse, tally
from moodgraph.accounts.methods.base import Fit, Labelled, Learner
from moodgraph.accounts.methods.paper.representation import represent
from moodgraph.accounts.settings import Settings
from moodgraph.nets.agn_tsa import AgnTsa, Inputs, SparseMatrix

_EPOCHS = 50
_AVERAGED_EPOCHS = range(25, _EPOCHS + 1, 5)
_HIDDEN_LABELS = 0.35
_DECAY = 3e-4
# Where more of the accounts are labelled, the labels say what the account vectors would, with less noise.
_MOST_LABELLED_FOR_VECTORS = 0.25


def _links(relations: list[Sparse], size: int) -> tuple[SparseMatrix, SparseMatrix]:
    """Which accounts are linked, and each link's strength in each relation."""
    parts = [edges.tocoo() for edges in [*relations, sparse.eye_array(size)]]
    pairs, link = np.unique(
        np.concatenate([part.row.astype(np.int64) * size + part.col for part in parts]), return_inverse=True
    )
    relation = np.repeat(np.arange(len(parts)), [part.nnz for part in parts])
    strengths = tally(link, relation, (len(pairs), len(parts)), np.concatenate([p.data for p in parts]))
    return SparseMatrix(tally(pairs // size, pairs % size, (size, size))), SparseMatrix(strengths)


class Training:
    """One network and its labels. `step` is an epoch."""

    def __init__(self, inputs: Inputs, known: Labelled, settings: Settings) -> None:
        self.settings, self.frequencies = settings, inputs.frequencies
        few_labels = len(known) < _MOST_LABELLED_FOR_VECTORS * inputs.frequencies.height
        self.network = network = AgnTsa(
            inputs,
            known.classes,
            settings.embedding_length,
            layers=1 + settings.has("second-layer"),
            account_vectors=few_labels and settings.has("account-vectors"),
            own_text=settings.has("own-text"),
        )
        self.rows, self.truth = torch.tensor(known.rows).long(), torch.tensor(known.truth).long()
        self.labels = torch.from_numpy(known.one_hot())
        self.class_weights = torch.tensor(np.maximum(known.counts(), 1) ** -settings.balance).float()
        mixes = [layer.relation_logits for layer in network.attention]
        weights = [weight for name, weight in network.named_parameters() if "relation" not in name]
        # Adam moves a parameter by about its rate, and the mixes have further to go than any weight.
        groups: list[dict[str, Any]] = [
            {"params": weights, "weight_decay": _DECAY},
            {"params": mixes, "lr": 0.15},
        ]
        self.optimiser = torch.optim.Adam(groups, lr=0.01, fused=True)

    def step(self) -> None:
        """Eq. 16. Every account is reconstructed. A label is either shown or asked for, never both."""
        network, count = self.network.train(), len(self.rows)
        hidden = math.ceil(_HIDDEN_LABELS * count) if self.settings.has("label-inputs") else count
        asked, shown = torch.randperm(count).tensor_split([hidden])
        embeddings = network.autoencoder(self.frequencies)
        labels = self.labels[shown] / (1 - _HIDDEN_LABELS)
        logits = network(embeddings, self.rows[shown], labels, self.rows[asked])
        loss = functional.cross_entropy(logits, self.truth[asked], self.class_weights)
        if self.settings.theta:
            loss = loss + self.settings.theta * network.autoencoder.error(self.frequencies, embeddings)
        self.optimiser.zero_grad()
        torch.autograd.backward(loss)
        self.optimiser.step()

    @torch.no_grad()
    def probabilities(self) -> torch.Tensor:
        network, shown = self.network.eval(), slice(None if self.settings.has("label-inputs") else 0)
        everyone = torch.arange(network.inputs.links.height)
        embeddings = network.autoencoder(self.frequencies)
        logits: torch.Tensor = network(embeddings, self.rows[shown], self.labels[shown], everyone)
        return logits.softmax(1)


def network_inputs(graph: AccountGraph, settings: Settings) -> Inputs:
    relations = list(graph.relations.values())
    if settings.has("directions"):
        relations += [edges.T for edges in relations]
    else:
        relations = [edges + edges.T for edges in relations]
    frequencies = SparseMatrix(represent(graph, settings)[: graph.subjects])
    return Inputs(frequencies, *_links(relations, graph.size))


def agn_tsa(graph: AccountGraph, settings: Settings) -> Learner:
    inputs = network_inputs(graph, settings)

    def fit(known: Labelled) -> Fit:
        total = torch.zeros(graph.size, known.classes)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(settings.seed)
            training = Training(inputs, known, settings)
            for epoch in range(1, _EPOCHS + 1):
                training.step()
                if epoch in _AVERAGED_EPOCHS:
                    total += training.probabilities()
        layers: Any = training.network.attention
        mixes = np.concatenate([layer.relation_weights().tolist()[:-1] for layer in layers])
        weights = {
            name: float(mixes[at :: len(graph.relations)].sum()) for at, name in enumerate(graph.relations)
        }
        return Fit(np.log(total.numpy() / len(_AVERAGED_EPOCHS) + 1e-7), None, weights)

    return fit
