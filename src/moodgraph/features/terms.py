"""Posts as weighted bags of terms, for `entropy-pca` and the baselines."""

import io
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodgraph.arrays import Batch, Floats, Ints
from moodgraph.features.term_counts import TermMatrix, TermRules, Terms
from moodgraph.features.term_weights import Weighting
from moodgraph.text.tokens import Tokens


class EncodedTerms:
    """Batches hold `term_numbers` and `term_values`, [posts, terms]. Padding has the value 0."""

    word_list = None
    tokens: Tokens | None = None  # where they are at hand, to spare the check of the script its own pass

    def __init__(self, chunks: Iterable[tuple[TermMatrix, Ints]], width: int) -> None:
        matrices, sizes = zip(*chunks, strict=True)
        self.width = width
        # Tokens and not terms: a post of unknown words still gets a result.
        self.sizes: Ints = np.concatenate(sizes)
        self.terms = np.concatenate([matrix.terms for matrix in matrices])
        self.values = np.concatenate([matrix.values for matrix in matrices])
        self.bounds = np.concatenate([[0], *(matrix.lengths for matrix in matrices)]).cumsum()

    def batch(self, rows: Ints) -> Batch:
        starts, ends = self.bounds[rows, None], self.bounds[rows + 1, None]
        positions = starts + np.arange(max((ends - starts).max(), 1))
        filled = positions < ends
        numbers, values = np.zeros(filled.shape, np.int32), np.zeros(filled.shape, np.float32)
        positions = positions[filled]
        numbers[filled], values[filled] = self.terms[positions], self.values[positions]
        return {"term_numbers": numbers, "term_values": values}

    def sparse(self) -> Any:
        """A SciPy matrix over the same memory, for training."""
        from scipy.sparse import csr_matrix

        return csr_matrix((self.values, self.terms, self.bounds), (len(self.sizes), self.width))


@dataclass(frozen=True)
class TermFeatures:
    """A term's value is log(1 + count) times its weight. Words and groups of letters each get unit length."""

    kind: ClassVar[str] = "terms"

    terms: Terms
    weights: Floats

    @classmethod
    def fit(
        cls, texts: pl.Series, rules: TermRules, weighting: Weighting, min_count: int, most: int
    ) -> tuple[Self, EncodedTerms]:
        """Choose and weigh the terms of the training posts. Also gives those posts, encoded."""
        chunks = list(rules.read(texts))
        terms = Terms.choose(rules, chunks, min_count, most)
        counts, sizes = list(map(terms.count, chunks)), [chunk.words.lengths for chunk in chunks]
        del chunks
        features = cls(terms, weighting(counts, len(terms)).astype(np.float32))
        return features, EncodedTerms(zip(map(features._weigh, counts), sizes, strict=True), len(terms))

    def encode(self, texts: pl.Series) -> EncodedTerms:
        weighed = []
        for chunk in self.terms.rules.read(texts):
            weighed.append((self._weigh(self.terms.count(chunk)), chunk.words.lengths))
        encoded = EncodedTerms(weighed, len(self.terms))
        encoded.tokens = chunk.words if len(weighed) == 1 else None
        return encoded

    def _weigh(self, counts: TermMatrix) -> TermMatrix:
        values = np.log1p(counts.values) * self.weights[counts.terms]
        parts = counts.posts() * 2 + (counts.terms >= self.terms.first_group)
        norms = np.sqrt(np.bincount(parts, values * values)).astype(np.float32)
        return TermMatrix(counts.terms, values / norms[parts], counts.lengths)

    def settings(self) -> dict[str, Any]:
        return asdict(self.terms.rules)

    def files(self) -> dict[str, bytes]:
        return {
            "vocabulary.txt": "\n".join(self.terms.words).encode(),
            "phrases.npy": _array_file(self.terms.phrases),
            "letter_groups.txt": "\n".join(self.terms.groups).encode(),
            "term_weights.npy": _array_file(self.weights),
        }

    @classmethod
    def restore(cls, settings: Mapping[str, Any], files: Mapping[str, bytes]) -> Self:
        words, groups = (files[name].decode().split() for name in ("vocabulary.txt", "letter_groups.txt"))
        phrases, weights = (np.load(io.BytesIO(files[name])) for name in ("phrases.npy", "term_weights.npy"))
        return cls(Terms(TermRules(**settings), words, phrases, groups), weights)


def _array_file(array: NDArray[Any]) -> bytes:
    file = io.BytesIO()
    np.save(file, array, allow_pickle=False)
    return file.getvalue()
