"""Start a word table from vectors that were learned elsewhere."""

from collections.abc import Sequence

import numpy as np
import torch

from moodgraph.arrays import Floats
from moodgraph.nets.tables import WordTable, piece_shares
from moodgraph.text.subwords import WORD_SLOTS, pieces, spoken
from moodgraph.text.word_features import WordFeatures
from moodgraph.training.pretrained import load_encoder

_SPREAD = 0.3  # of a vector's coordinates, whatever their source


@torch.no_grad()
def start_table(words: WordTable, features: WordFeatures, vectors: Floats) -> None:
    """Make the table give `vectors` for the vocabulary, and for other words a blend of those spelt alike."""
    table = words.table.weight
    target = torch.tensor(vectors - vectors.mean(axis=0), dtype=torch.float32)
    target *= _SPREAD / target.square().mean().sqrt().clamp(min=1e-9)
    rows = torch.as_tensor(pieces(features.vocabulary.words, features.vocabulary, features.buckets)).long()
    table.zero_()
    for slot in rows[:, WORD_SLOTS:].T:
        table.index_add_(0, slot, target)
    table /= rows[:, WORD_SLOTS:].flatten().bincount(minlength=len(table))[:, None] + 1
    table[0] = 0
    table[1 : len(rows) + 1] = target - words.table(rows, piece_shares(rows))


def encoder_vectors(words: Sequence[str], encoder: str, width: int) -> Floats:
    """The principal components of each word's mean row in a pretrained encoder's token table."""
    tokenizer, network = load_encoder(encoder)
    table = network.get_input_embeddings().weight.detach().numpy()
    tokens = tokenizer([spoken(word) for word in words], add_special_tokens=False)["input_ids"]
    means = np.stack([table[ids or [0]].mean(axis=0) for ids in tokens])
    means -= means.mean(axis=0)
    axes = np.linalg.eigh(means.T @ means).eigenvectors[:, ::-1][:, :width]
    return np.pad(means @ axes, ((0, 0), (0, width - axes.shape[1])))
