"""Train AGN-TSA on the whole graph at once."""

import copy
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from moodgraph.accounts.evidence import Evidence
from moodgraph.accounts.matrices import tally
from moodgraph.accounts.paper.representation import represent
from moodgraph.accounts.settings import Settings
from moodgraph.accounts.task import Known, Learner, Verdict
from moodgraph.arrays import Ints
from moodgraph.nets.agn_tsa import AgnTsa, Neighbourhoods

_MOST_EPOCHS = 150
_CHECK_EVERY = 5
_PATIENCE = 10  # checks
_LEAST_TO_VALIDATE = 40
_EPOCHS_UNCHECKED = 60


def _whole(numbers: Ints) -> Tensor:
    return torch.from_numpy(numbers.astype(np.int64))


class Trainer:
    def __init__(self, evidence: Evidence, settings: Settings) -> None:
        self.evidence, self.settings = evidence, settings
        representation = represent(evidence, settings)
        self.directions = torch.from_numpy(representation.directions)
        # Accounts without retained words all have one embedding, so they share a row.
        wordy = np.diff(representation.frequencies.indptr) > 0
        self.frequencies = representation.frequencies[
            np.r_[np.flatnonzero(wordy), np.flatnonzero(~wordy)[:1]]
        ]
        self.slots = np.where(wordy, wordy.cumsum() - 1, wordy.sum())
        loops = sparse.eye_array(evidence.size, dtype=np.float32, format="csr")
        self.relations = [*(edges + edges.T for edges in evidence.relations.values()), loops]

    def neighbourhoods(self, accounts: Ints) -> Neighbourhoods:
        parts = [links[accounts].tocoo() for links in self.relations]
        size = self.evidence.size
        pairs, edge = np.unique(
            np.concatenate([part.row.astype(np.int64) * size + part.col for part in parts]),
            return_inverse=True,
        )
        relation = np.repeat(np.arange(len(parts)), [part.nnz for part in parts])
        owners, neighbours = np.divmod(pairs, size)
        return Neighbourhoods(
            centres=_whole(self.slots[accounts]),
            starts=_whole(np.searchsorted(owners, np.arange(len(accounts)))),
            owners=_whole(owners),
            neighbours=_whole(self.slots[neighbours]),
            strengths=tally(
                edge, relation, (len(pairs), len(parts)), np.concatenate([p.data for p in parts])
            ),
        )

    def start(self, classes: int) -> tuple[AgnTsa, torch.optim.Optimizer]:
        network = AgnTsa(
            self.directions,
            len(self.evidence.relations),
            classes,
            self.settings.embedding_length,
            own_text=self.settings.own_text,
        )
        mix = network.attention.relation_logits
        # Adam moves a parameter by about its rate, and the mix has further to go than any weight.
        groups: list[dict[str, Any]] = [
            {"params": [p for p in network.parameters() if p is not mix]},
            {"params": [mix], "lr": 0.05},
        ]
        return network, torch.optim.Adam(groups, lr=5e-3, fused=True)

    @torch.no_grad()
    def _logits(self, network: AgnTsa, graph: Neighbourhoods) -> Tensor:
        network.eval()
        logits: Tensor = network(network.autoencoder(self.frequencies), graph)
        return logits

    def _merit(
        self, network: AgnTsa, graph: Neighbourhoods, known: Known, weights: Tensor
    ) -> tuple[float, float]:
        """Macro F1, with the loss to break ties."""
        logits = self._logits(network, graph)
        loss = torch.nn.functional.cross_entropy(logits, _whole(known.truth), weights)
        return known.macro_f1(logits.numpy()), -float(loss)

    def _train(self, known: Known) -> AgnTsa:
        network, optimiser = self.start(known.classes)
        weights = torch.from_numpy(np.maximum(known.counts(), 1).astype(np.float32) ** -self.settings.balance)
        aside = (known.folds(6, self.settings.seed) == 0) & (known.counts()[known.truth] > 2)
        aside &= len(known) >= _LEAST_TO_VALIDATE
        taught, checked = known.take(np.flatnonzero(~aside)), known.take(np.flatnonzero(aside))
        graph, check_graph = self.neighbourhoods(taught.rows), self.neighbourhoods(checked.rows)
        best, merits = network, []
        for epoch in range(1, 1 + (_MOST_EPOCHS if len(checked) else _EPOCHS_UNCHECKED)):
            network.train()
            optimiser.zero_grad()
            loss = network.loss(self.frequencies, graph, _whole(taught.truth), weights, self.settings.theta)
            torch.autograd.backward(loss)
            optimiser.step()
            if len(checked) and epoch % _CHECK_EVERY == 0:
                merits.append(self._merit(network, check_graph, checked, weights))
                if merits[-1] == max(merits):
                    best = copy.deepcopy(network)
                elif max(merits) not in merits[-_PATIENCE:]:
                    break
        return best

    def fit(self, known: Known) -> Verdict:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(self.settings.seed)
            network = self._train(known)
        logits = self._logits(network, self.neighbourhoods(np.arange(self.evidence.size)))
        weights = network.attention.relation_weights().tolist()[:-1]
        return Verdict(logits.numpy(), None, dict(zip(self.evidence.relations, weights, strict=True)))


def agn_tsa(evidence: Evidence, settings: Settings) -> Learner:
    return Trainer(evidence, settings).fit
