"""A training epoch of agn-tsa beside the same network built plainly from PyTorch Geometric's GATConv."""

import statistics

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch_geometric.nn import GATConv

from benchmarks.accounts.data import SETS, load
from benchmarks.common import print_table, seconds
from moodgraph.accounts.methods.paper.agn_tsa import Trainer
from moodgraph.accounts.settings import Settings

ROUNDS = 7


def our_epoch(trainer, known):
    network, optimiser = trainer.start(known.classes)
    graph, truth = trainer.neighbourhoods(known.rows), torch.tensor(known.truth).long()

    def epoch():
        optimiser.zero_grad()
        network.loss(trainer.frequencies, graph, truth, torch.ones(known.classes), 1.0).backward()
        optimiser.step()

    return epoch


def plain_epoch(trainer, known):
    """U is built once, outside the timing, and only for the accounts that have words."""
    dense = (torch.tensor(trainer.frequencies.toarray())[:, :, None] * trainer.directions).flatten(1)
    graph = trainer.neighbourhoods(np.arange(trainer.graph.size))
    sources = sum(trainer.relations).tocsr().sorted_indices().indices
    edges = torch.stack([torch.tensor(sources).long(), graph.owners])
    strengths, slots = torch.tensor(graph.strengths.toarray()), torch.tensor(trainer.slots)
    encoder = nn.Sequential(nn.Linear(dense.shape[1], 128), nn.ReLU(), nn.Dropout(0.5), nn.Linear(128, 32))
    decoder = nn.Sequential(nn.Linear(32, 128), nn.ReLU(), nn.Linear(128, dense.shape[1]))
    attention = GATConv(32, 32, add_self_loops=False, edge_dim=1, bias=False)
    head, mix = nn.Sequential(nn.ELU(), nn.Linear(32, known.classes)), torch.zeros(strengths.shape[1])
    parameters = [*nn.ModuleList([encoder, decoder, attention, head]).parameters(), mix.requires_grad_()]
    optimiser = torch.optim.Adam(parameters, lr=5e-3, fused=True)
    rows, truth = torch.tensor(known.rows).long(), torch.tensor(known.truth).long()

    def epoch():
        optimiser.zero_grad()
        embeddings = encoder(dense)
        fused = attention(embeddings[slots], edges, (strengths @ mix.softmax(0)).log()[:, None])
        error = functional.mse_loss(decoder(embeddings), dense) * dense.shape[1]
        (functional.cross_entropy(head(fused[rows]), truth) + error).backward()
        optimiser.step()

    return epoch


def main():
    rows = []
    for name in SETS:
        dataset = load(name)
        trainer, known = Trainer(dataset.graph, Settings()), dataset.targets[0].known
        epochs = our_epoch(trainer, known), plain_epoch(trainer, known)
        times = [[seconds(epoch) for epoch in epochs] for _ in range(1 + ROUNDS)][1:]
        ours, plain = (statistics.median(column) for column in zip(*times, strict=True))
        rows.append([name, f"{1000 * ours:.0f} ms", f"{1000 * plain:.0f} ms", f"{plain / ours:.1f}×"])
    print_table(["Set", "agn-tsa", "With GATConv", "Speed-up"], rows)


if __name__ == "__main__":
    main()
