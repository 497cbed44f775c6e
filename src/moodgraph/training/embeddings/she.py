"""Fit SHE to a lexicon drawn from the training posts, and gather what node expansion needs."""

import numpy as np
import torch
from scipy import sparse
from torch import nn

from moodgraph.arrays import Floats, Ints
from moodgraph.features.graph import graph_stop_words, kinds_of
from moodgraph.features.paper.expansion import MOST_WORDS, UNPOLARISED, NeighbourIndex, unit_rows
from moodgraph.nets.she import She
from moodgraph.text.normalise import MENTION
from moodgraph.text.tokens import Tokens
from moodgraph.text.vocabulary import Vocabulary
from moodgraph.training.job import balancing_weights

UNLISTED = -1
_LEAST_POSTS = 5
_PRIOR_POSTS = 5  # imagined posts at the classes' own rates, which pull a rare word to no polarity
_POLARISED, _PLAIN = 1.0, 0.5  # log-odds above which a word is polarised, and below which it is not
_ROUNDS, _EPOCHS, _BATCH = 5, 20, 128
_MOST_STEPS = 100  # in each phase of a round


def lexicon(tokens: Tokens, classes: Ints, labels: list[str], vocabulary: Vocabulary) -> Ints:
    """For each word of the vocabulary: 1 + the class that it leans to, `UNPOLARISED` or `UNLISTED`.

    A word leans to a class when its smoothed log-odds there pass the class's own. "neutral" is no leaning.
    """
    rows = np.array([vocabulary.rows.get(word, 0) for word in tokens.words], np.int32)[tokens.ids]
    shape = len(vocabulary.words) + 1, len(classes)
    occurs = sparse.csr_array((np.ones(len(rows), bool), (rows, tokens.posts())), shape)
    members = sparse.csr_array((np.ones(len(classes), np.float32), (np.arange(len(classes)), classes)))
    counts = (occurs[1:] @ members).toarray()
    posts, rates = counts.sum(axis=1), np.bincount(classes) / len(classes)
    shares = (counts + _PRIOR_POSTS * rates) / (posts[:, None] + _PRIOR_POSTS)
    odds = np.log(shares / (1 - shares)) - np.log(rates / (1 - rates))
    odds[:, [label.casefold() == "neutral" for label in labels]] = -np.inf
    strongest = odds.max(axis=1)
    groups = np.select(
        [strongest > _POLARISED, strongest < _PLAIN], [odds.argmax(axis=1) + 1, UNPOLARISED], UNLISTED
    )
    return np.where(posts >= _LEAST_POSTS, groups, UNLISTED)


def fit_she(vectors: Floats, groups: Ints, group_count: int) -> tuple[Floats, Floats]:
    """Each word's SHE vector, and its probability of each polarity."""
    centred = unit_rows(vectors - vectors.mean(axis=0)).astype(np.float32)
    inputs = torch.tensor(centred / max(np.abs(centred).max(), 1))  # within tanh's range
    variance = inputs.square().mean().clamp(min=1e-9)
    listed = np.flatnonzero(groups != UNLISTED)
    truth, weights = torch.tensor(groups).clamp(min=0), torch.zeros(len(groups))
    if len(listed):
        weights[listed] = torch.tensor(balancing_weights(groups[listed]))
    network = She(inputs.shape[1], group_count)
    optimiser = torch.optim.Adam(network.parameters(), 3e-3, fused=True)
    for words, supervised in [(torch.arange(len(groups)), False), (torch.tensor(listed), True)] * _ROUNDS:
        for _ in range(min(-(-len(words) * _EPOCHS // _BATCH), _MOST_STEPS)):
            batch = words[torch.randint(len(words), (_BATCH,))]
            _, rebuilt, logits = network(inputs[batch])
            loss = nn.functional.mse_loss(rebuilt, inputs[batch]) / variance
            if supervised:
                errors = nn.functional.cross_entropy(logits, truth[batch], reduction="none")
                loss = loss + (errors * weights[batch]).mean()
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            optimiser.step()
    with torch.no_grad():
        codes, _, logits = network.eval()(inputs)
    return codes.numpy(), logits.softmax(1).numpy()


def neighbour_index(
    vocabulary: Vocabulary, vectors: Floats, she: Floats, polarities: Floats
) -> NeighbourIndex | None:
    """The commonest words that can be nodes; None if there are none."""
    kinds = kinds_of(vocabulary.words, graph_stop_words())
    kept = [place for place, word in enumerate(vocabulary.words) if kinds[place] and word != MENTION]
    if not (kept := kept[:MOST_WORDS]):
        return None
    return NeighbourIndex(
        rows=np.array(kept, np.int32) + 1,
        fasttext=unit_rows(vectors[kept] - vectors[kept].mean(axis=0)),
        she=unit_rows(she[kept] - she[kept].mean(axis=0)),
        polarity=polarities[kept].argmax(axis=1).astype(np.int16),
        strength=np.rint(100 * (1 - polarities[kept, UNPOLARISED])).astype(np.int8),
    )
