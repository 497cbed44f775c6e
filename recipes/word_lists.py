"""Common words of six languages, with vectors borrowed from English words of the same meaning.

These languages have under 2,000 labelled posts each, so most of their words of feeling are in none.
"""

import numpy as np
import polars as pl
import torch
from multilingual import LANGUAGES
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize
from spellchecker import SpellChecker
from word_vectors import sentence_vectors

from moodgraph import Model
from moodgraph.arrays import Floats, softmax
from moodgraph.nets.build import build
from moodgraph.text.spelling import folded
from moodgraph.text.subwords import WordList
from moodgraph.training.export import export, restore_network
from moodgraph.training.methods.tuning import WORD_ROWS, with_rows

_PER_LANGUAGE = 12_000
_WELL_LEARNED = 30_000  # of the model's commonest words
_OWN_SENSE = 3000  # words this common keep their vectors
_BORROWED = 0.35  # share of the vector of a rarer word that the model has met
_NEIGHBOURS = 8


def common_words(language: str) -> list[str]:
    counts = SpellChecker(language=language).word_frequency.dictionary
    return [folded(word) for word, _ in counts.most_common(_PER_LANGUAGE) if word.isalpha()]


def borrowed(meanings: Floats, english_meanings: Floats, english_vectors: Floats) -> Floats:
    """The mean of a linear map and of the nearest English words."""
    centre = english_meanings.mean(axis=0)
    own, english = normalize(meanings - centre), normalize(english_meanings - centre)
    near = []
    for block in np.array_split(own, len(own) // 2000 + 1):
        likeness = block @ english.T
        rows = np.argpartition(-likeness, _NEIGHBOURS, axis=1)[:, :_NEIGHBOURS]
        shares = softmax(30 * np.take_along_axis(likeness, rows, axis=1))
        near.append((shares[..., None] * english_vectors[rows]).sum(axis=1))
    return (Ridge(0.3).fit(english, english_vectors).predict(own) + np.concatenate(near)) / 2


def widened(model: Model) -> Model:
    """The model with the common words that it lacks, and a loan for those that it has seldom met."""
    known, dictionary = model.features.vocabulary, SpellChecker(language="en")
    english = [word for word in known.words[:_WELL_LEARNED] if word.isalpha() and word in dictionary]
    settled = {*english, *known.words[:_OWN_SENSE]}
    ranked = sorted(entry for language in LANGUAGES for entry in enumerate(common_words(language)))
    # A word that is mended into an English one, as "goood" is, stays unknown.
    foreign = [word for word in dict(map(reversed, ranked)) if not {word, known.mend(word)} & settled]

    def learned(words: list[str]) -> Floats:
        return model.runtime.word_vectors(WordList(words, known, model.features.buckets))

    loans = borrowed(sentence_vectors(foreign), sentence_vectors(english), learned(english))
    shares = np.array([_BORROWED if word in known.rows else 1 for word in foreign])
    description, weights = dict(model.manifest["network"]), restore_network(model).state_dict()
    new = [word for word in foreign if word not in known.rows]
    features = with_rows(model.features, description, weights, new)
    rows = [features.vocabulary.rows[word] for word in foreign]
    weights[WORD_ROWS][rows] += torch.tensor(shares[:, None] * (loans - learned(foreign))).float()
    network = build(description)
    network.load_state_dict(weights)
    files = features.files() | export(network, features.encode(pl.Series(["an example", "and one more"])))
    return Model(model.manifest | {"network": description}, files)
