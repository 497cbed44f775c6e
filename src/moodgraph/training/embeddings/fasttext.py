"""Word vectors by gensim's FastText, from the training posts and any unlabelled ones."""

from collections.abc import Callable, Iterator

import numpy as np
from gensim.models import FastText

from moodgraph.arrays import Floats
from moodgraph.progress import progress_bar
from moodgraph.text.tokens import Tokens
from moodgraph.text.vocabulary import Vocabulary

_MOST_PASSES = 10
_MOST_TOKENS = 15_000_000  # read in all, which bounds the time on any corpus


def _sentences(tokens: Tokens, posts: int, show: Callable[[float | None, str], None]) -> Iterator[list[str]]:
    """`posts` posts: the corpus in a new random order each time that it runs out."""
    random, words = np.random.default_rng(0), np.array(tokens.words, dtype=object)
    ends, count = tokens.lengths.cumsum(), len(tokens.lengths)
    order = np.concatenate([random.permutation(count) for _ in range(0, posts, count)])[:posts]
    for done, post in enumerate(order):
        if done % 1000 == 0:
            show(done / posts, "")
        yield words[tokens.ids[ends[post] - tokens.lengths[post] : ends[post]]].tolist()


def fasttext_vectors(
    tokens: Tokens, vocabulary: Vocabulary, width: int, passes: float = 0, verbose: bool = False
) -> Floats:
    """A skip-gram vector for each word of the vocabulary. `passes` 0 follows the corpus's size.

    The result depends on the corpus alone: there is one worker, because several would race.
    """
    model = FastText(
        sg=1,
        vector_size=width,
        window=5,
        negative=5,
        sample=1e-4,
        alpha=0.05,
        min_count=1,
        min_n=4,
        max_n=5,
        bucket=8 * len(vocabulary.words),
        workers=1,
    )
    counts = dict(zip(tokens.words, np.bincount(tokens.ids).tolist(), strict=True))
    model.build_vocab_from_freq({word: counts[word] for word in vocabulary.words})
    posts = max(round(len(tokens.lengths) * (passes or min(_MOST_PASSES, _MOST_TOKENS / len(tokens.ids)))), 1)
    with progress_bar("Learning word vectors", verbose) as show:
        model.train(_Once(_sentences(tokens, posts, show)), total_examples=posts, epochs=1)
    vectors: Floats = model.wv[vocabulary.words]
    return vectors


class _Once:
    """gensim refuses a generator, although one epoch reads it only once."""

    def __init__(self, sentences: Iterator[list[str]]) -> None:
        self._sentences = sentences

    def __iter__(self) -> Iterator[list[str]]:
        return self._sentences
