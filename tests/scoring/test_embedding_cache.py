import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from moodgraph.scoring import embedding_cache


def codes(words):
    return np.array([[ord(word)] for word in words], np.float32)


@given(st.lists(st.lists(st.sampled_from("abcdefgh"), unique=True)))
def test_vectors_are_right_however_often_it_starts_again(batches):
    memory = embedding_cache.EmbeddingCache(1)
    memory._vectors = memory._vectors[:5]
    for words in batches:
        assert memory.of(words, codes).ravel().tolist() == list(map(ord, words))


def test_a_word_is_worked_out_once():
    memory, asked = embedding_cache.EmbeddingCache(1), []
    for words in "ab", "bca":
        memory.of(list(words), lambda new: asked.extend(new) or codes(new))
    assert asked == ["a", "b", "c"]
