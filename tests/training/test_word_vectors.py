import random

import numpy as np
import pytest
import torch

import moodgraph
from moodgraph.features.words import WordFeatures
from moodgraph.nets.tables import WordTable
from moodgraph.text.subwords import pieces
from moodgraph.text.tokens import Tokens
from moodgraph.text.vocabulary import Vocabulary
from moodgraph.training.embeddings.fasttext import fasttext_vectors
from moodgraph.training.embeddings.she import UNLISTED, fit_she, lexicon
from moodgraph.training.embeddings.start_vectors import start_table


def cosines(vectors):
    vectors = vectors - vectors.mean(axis=0)
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors @ vectors.T


def test_fasttext_puts_words_of_one_topic_together_and_repeats_itself():
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdefghijklmnop", k=5)) for _ in range(200)]
    tokens = Tokens.from_lists([chance.sample(words[post % 2 :: 2], 12) for post in range(1500)])
    vectors = fasttext_vectors(tokens, Vocabulary(words), 16)
    nearest = (cosines(vectors) - 2 * np.eye(200)).argmax(axis=1)
    assert (nearest % 2 == np.arange(200) % 2).mean() > 0.95
    assert np.array_equal(vectors, fasttext_vectors(tokens, Vocabulary(words), 16))


def test_a_started_table_gives_the_vectors_and_reads_a_misspelling_like_its_word():
    features = WordFeatures(Vocabulary(["wonderful", "terrible", "monday"]), 512, graph=False)
    vectors, table = np.random.default_rng(0).normal(size=(3, 8)), WordTable(features.table_rows, 8, 0.0)
    start_table(table, features, vectors)
    rows = pieces([*features.vocabulary.words, "terible"], features.vocabulary, features.buckets)
    read = table(torch.tensor(rows)).detach().numpy()
    np.testing.assert_allclose(cosines(read[:3]), cosines(vectors), atol=1e-5)
    assert (read[:3] @ read[3]).argmax() == 1


@pytest.mark.parametrize(("middle", "timetable"), [("neutral", 0), ("news", 2)])
def test_the_lexicon_lists_common_words_by_the_class_that_they_lean_to(middle, timetable):
    posts = [["awful", "bus"], ["timetable", "bus"], ["lovely", "bus"]] * 10 + [["rare"] * 9]
    vocabulary = Vocabulary(["awful", "timetable", "lovely", "bus", "rare", "unlabelled"])
    groups = lexicon(
        Tokens.from_lists(posts), np.arange(31) % 3, ["negative", middle, "positive"], vocabulary
    )
    assert groups.tolist() == [1, timetable, 3, 0, UNLISTED, UNLISTED]


def test_she_gives_unlisted_words_the_polarity_of_their_like():
    torch.manual_seed(0)
    numbers, truth = np.random.default_rng(0), np.arange(600) % 3
    vectors = numbers.normal(size=(3, 16))[truth] + numbers.normal(size=(600, 16))
    codes, polarities = fit_she(vectors, np.where(np.arange(600) < 150, truth, UNLISTED), 3)
    assert (polarities.argmax(axis=1) == truth)[150:].mean() > 0.9
    alike = truth[:, None] == truth
    assert cosines(codes)[alike].mean() > cosines(vectors)[alike].mean()


def test_a_word2vec_file_gives_the_vocabulary_and_its_start(toy, tmp_path):
    path = tmp_path / "words.vec"
    path.write_text("4 2\nsupport 1 0\nTown 0 1\noppose -1 0\nunused 0 -1\n")
    model = moodgraph.train(
        *toy(30), "cnn+dgcnn", epochs=1, settings={"vectors": str(path), "graph_layers": 2}
    )
    assert model.features.vocabulary.words == ["support", "oppose", "unused"]
    assert model.manifest.network["views"]["dgcnn"]["channels"] == [16, 1]
    path.write_text("not vectors\n")
    with pytest.raises(moodgraph.InputError, match="word2vec"):
        moodgraph.train(*toy(30), "cnn", settings={"vectors": str(path)})
