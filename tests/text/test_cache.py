from concurrent.futures import ThreadPoolExecutor

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from moodgraph.text.cache import SpellingCache, WordCache
from moodgraph.text.tokens import Tokens, as_column

BATCHES = st.lists(st.lists(st.text("abc", min_size=1, max_size=3), unique=True))


def codes(words):
    return np.array([int(word, 36) for word in words]).reshape(-1, 1)


def letters(words):
    return as_column(list("".join(words))), np.array(list(map(len, words)), int)


@given(BATCHES)
def test_rows_are_right_however_often_the_cache_starts_again(batches):
    cache = WordCache(most_bytes=400)
    for words in batches:
        assert cache.of(words, codes).tolist() == codes(words).tolist()


@given(BATCHES)
def test_spellings_do_not_depend_on_earlier_batches(batches):
    cache = SpellingCache(most_bytes=1500)
    for words in batches:
        found, expected = cache.of(words, letters), Tokens.from_lists(words)
        assert (found.words, found.to_lists()) == (expected.words, expected.to_lists())


def test_a_word_is_worked_out_once():
    rows, spellings, asked = WordCache(), SpellingCache(), []
    for words in "ab", "bca":
        rows.of(list(words), lambda new: asked.extend(new) or codes(new))
        spellings.of(list(words), lambda new: asked.extend(new) or letters(new))
    assert asked == list("ababcc")


def test_threads_may_share_small_caches():
    rows, spellings = WordCache(most_bytes=100_000), SpellingCache(most_bytes=100_000)

    def is_right(seed):
        words = list(map(str, np.random.default_rng(seed).choice(2000, 300, replace=False)))
        spelt = spellings.of(words, letters).to_lists()
        return spelt == list(map(list, words)) and (rows.of(words, codes) == codes(words)).all()

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(is_right, range(200)))
