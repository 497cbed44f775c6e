"""A training epoch of agn-tsa beside the same network built from PyTorch Geometric's GATConv, in CPU time."""

import statistics
import time

import torch
from torch import nn
from torch.nn import functional
from torch_geometric.nn import GATConv

from benchmarks.accounts.data import SETS, load
from benchmarks.common import print_table
from moodgraph.accounts.methods.paper.agn_tsa import Training, network_inputs
from moodgraph.accounts.methods.paper.representation import VECTOR_LENGTH
from moodgraph.accounts.settings import Settings

ROUNDS = 9
WIDTH, HIDDEN = 32, 64


def plain_epoch(inputs, known, vector_length):
    """U is built once, outside the timing. With vectors of length 1 it has the short form that ours uses."""
    frequencies, strengths = (
        one.times(torch.eye(one.width)) for one in (inputs.frequencies, inputs.strengths)
    )
    directions = functional.normalize(torch.randn(frequencies.shape[1], vector_length))
    dense, size = (frequencies[:, :, None] * directions).flatten(1), inputs.links.height
    edges = torch.stack([inputs.links.cells.columns, inputs.links.rows])
    encoder = nn.Sequential(
        nn.Linear(dense.shape[1], HIDDEN), nn.ReLU(), nn.Dropout(), nn.Linear(HIDDEN, WIDTH)
    )
    decoder = nn.Sequential(nn.Linear(WIDTH, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, dense.shape[1]))
    layers = [GATConv(WIDTH, WIDTH, add_self_loops=False, edge_dim=1, bias=False) for _ in range(2)]
    head = nn.Sequential(nn.Dropout(0.25), nn.Linear(3 * WIDTH, known.classes))
    free = [torch.zeros(shape) for shape in [(2, strengths.shape[1]), (known.classes, WIDTH)]]
    mixes, label_vectors = (tensor.requires_grad_() for tensor in free)
    parameters = [*nn.ModuleList([encoder, decoder, *layers, head]).parameters(), *free]
    optimiser = torch.optim.Adam(parameters, lr=0.01, weight_decay=3e-4, fused=True)
    rows, truth = torch.tensor(known.rows).long(), torch.tensor(known.truth).long()

    def epoch():
        optimiser.zero_grad()
        asked, shown = torch.randperm(len(rows)).tensor_split([round(0.35 * len(rows))])
        embeddings = encoder(dense)
        text = functional.pad(functional.dropout1d(embeddings, 0.3), (0, 0, 0, size - len(dense)))
        state = text.index_add(0, rows[shown], label_vectors[truth[shown]])
        parts = [functional.elu(text[rows[asked]])]
        for layer, mix in zip(layers, mixes, strict=True):
            state = functional.elu(layer(state, edges, (strengths @ mix.softmax(0)).log()[:, None]))
            parts.append(state[rows[asked]])
        error = functional.mse_loss(decoder(embeddings), dense) * dense.shape[1]
        (functional.cross_entropy(head(torch.cat(parts, 1)), truth[asked]) + error).backward()
        optimiser.step()

    return epoch


def milliseconds(epoch):
    start = time.process_time()
    epoch()
    return 1000 * (time.process_time() - start)


def main():
    torch.set_num_threads(1)
    rows = []
    for name in SETS:
        dataset = load(name)
        inputs, known = network_inputs(dataset.graph, Settings()), dataset.targets[0].known
        epochs = [Training(inputs, known, Settings()).step]
        epochs += [plain_epoch(inputs, known, length) for length in (VECTOR_LENGTH, 1)]
        times = [list(map(milliseconds, epochs)) for _ in range(1 + ROUNDS)][1:]
        ours, *plain = (statistics.median(column) for column in zip(*times, strict=True))
        rows.append([name, f"{ours:.0f} ms", *(f"{one:.0f} ms ({one / ours:.1f}×)" for one in plain)])
    print_table(["Set", "agn-tsa", "With GATConv", "With GATConv and the short form of U"], rows)


if __name__ == "__main__":
    main()
