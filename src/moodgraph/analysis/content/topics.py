"""What posts are about: an encoder clusters a sample, and the rest follow by their words."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from moodgraph.analysis.content.clustering import cluster_similarities, main_directions, unit
from moodgraph.analysis.content.masking import masked
from moodgraph.analysis.content.term_index import TermIndex, index_terms, without_overlaps
from moodgraph.arrays import Floats, Ints
from moodgraph.errors import InputError
from moodgraph.inputs import is_pandas
from moodgraph.io import Notices, ReadOptions, read_rows
from moodgraph.io.notices import or_warnings
from moodgraph.scoring.model import as_model
from moodgraph.scoring.results import renaming_notices

OTHER = "(other)"
MOST_TOPICS, USUAL_TOPICS = 100, 12
_SAMPLE = 3000  # the posts that the encoder reads
_LONGEST_READ = 280  # characters of each
_PHRASES, _NAMING_PHRASES = 8, 3
_PHRASE_BONUS = 1.6  # a phrase says more than a word that is as common
_PENALTY, _ROUNDS = 2.0, 15
_BLOCK = 200_000  # pairs of a post and a topic


@dataclass(frozen=True)
class Topics:
    """The largest first. `assigned` holds each post's topic, or -1 where nothing places it."""

    assigned: Ints
    phrases: list[list[str]]
    typical: Sequence[Ints]  # each topic's most central posts, in order

    @property
    def names(self) -> list[str]:
        names = [", ".join(phrases[:_NAMING_PHRASES]) for phrases in self.phrases]
        return [
            name if name and name not in names[:place] else f"{name} (topic {place + 1})".strip()
            for place, name in enumerate(names)
        ]


class _TermWeights:
    """Some posts as a sparse matrix of inverse document frequencies, with rows of length one."""

    def __init__(self, index: TermIndex, rarity: Floats, start: int, stop: int) -> None:
        first, last = index.posts.searchsorted(np.array([start, stop], np.int32))
        self.rows, self.terms = index.posts[first:last] - start, index.terms[first:last]
        self.shape = stop - start, len(rarity)
        self.lengths = np.sqrt(np.bincount(self.rows, rarity[self.terms] ** 2, self.shape[0]))
        self.values = rarity[self.terms] / np.maximum(self.lengths[self.rows], 1e-9)

    def times(self, matrix: Floats, transposed: bool = False) -> Floats:
        read, written = (self.rows, self.terms) if transposed else (self.terms, self.rows)
        sums = [
            np.bincount(written, column[read] * self.values, self.shape[transposed]) for column in matrix.T
        ]
        return np.array(sums, float).T


def _ridge(features: _TermWeights, targets: Floats) -> Floats:
    """[terms, targets], by conjugate gradients."""
    residual = features.times(targets, transposed=True)
    solution, direction = np.zeros_like(residual), residual
    for _ in range(_ROUNDS):
        image = features.times(features.times(direction), transposed=True) + _PENALTY * direction
        size = (residual**2).sum(axis=0) + 1e-30
        step = size / ((direction * image).sum(axis=0) + 1e-30)
        solution, residual = solution + step * direction, residual - step * image
        direction = residual + (residual**2).sum(axis=0) / size * direction
    return solution


def _assign(index: TermIndex, vectors: Floats, count: int, seed: int) -> tuple[Ints, Floats]:
    """Each post's topic, and the scores of the sample, whose `vectors` are given."""
    size, used = len(vectors), index.counts(np.zeros(index.size, np.int8), 1)[0]
    rarity = np.log((index.size + 1) / np.maximum(used, 1))
    sample, vectors = _TermWeights(index, rarity, 0, size), main_directions(vectors)
    # The part of a vector that shared terms predict is about the subject, and so counts double.
    similarities = cluster_similarities(
        vectors + 2 * unit(sample.times(_ridge(sample, vectors))), count, seed
    )
    usual = similarities.mean(axis=0)
    weights = _ridge(sample, similarities - usual)
    scores = similarities + sample.times(weights) + usual
    assigned = [scores.argmax(axis=1)]
    for start in range(size, index.size, _BLOCK // count):
        block = _TermWeights(index, rarity, start, min(start + _BLOCK // count, index.size))
        predicted = block.times(weights)
        assigned.append(np.where(predicted.any(axis=1), (predicted + usual).argmax(axis=1), -1))
    return np.concatenate(assigned), scores


def _phrases(index: TermIndex, assigned: Ints, sizes: Ints) -> list[list[str]]:
    """The terms that are common in a topic and rare outside it."""
    counts, found = index.counts(assigned, len(sizes)), []
    bonus = np.array([_PHRASE_BONUS if " " in name else 1 for name in index.names])
    for own, size in zip(counts, sizes, strict=True):
        inside, outside = own / size, (counts.sum(axis=0) - own + 1) / (index.size - size + 1)
        merit = inside**0.7 * np.log(np.maximum(inside / outside, 1)) * bonus
        ranked = [term for term in np.argsort(-merit, kind="stable")[:100].tolist() if merit[term] > 0]
        ranked = ranked or [term for term in np.argsort(-own, kind="stable")[:100].tolist() if own[term]]
        found.append([index.names[term] for term in without_overlaps(ranked, index.names, own, _PHRASES)])
    return found


def check_topic_count(count: int, parameter: str, fewest: int = 1) -> None:
    if (
        isinstance(count, bool)
        or not isinstance(count, int | np.integer)
        or not fewest <= count <= MOST_TOPICS
    ):
        raise InputError(f"Cannot find {count!r} topics. Set `{parameter}` from {fewest} to {MOST_TOPICS}.")


def find_topics(texts: pl.Series, index: TermIndex, count: int | None = None, seed: int = 0) -> Topics:
    """The first of the `texts` are the sample, so these should stand in a random order."""
    count = count or min(max(round(math.sqrt(len(texts) / 8)), min(2, len(texts))), USUAL_TOPICS)
    if count > len(texts):
        raise InputError(f"{len(texts):,} different posts cannot make {count} topics. Ask for fewer.")
    sample = masked(texts.head(_SAMPLE).str.head(4 * _LONGEST_READ)).str.head(_LONGEST_READ)
    assigned, scores = _assign(index, as_model("accurate").vectors(sample), count, seed)
    sizes = np.bincount(assigned + 1, minlength=count + 1)[1:]
    order = np.argsort(-sizes, kind="stable")[: (sizes > 0).sum()]
    members = [np.flatnonzero(assigned[: len(sample)] == topic) for topic in order]
    typical = [
        rows[np.argsort(-scores[rows, topic], kind="stable")]
        for rows, topic in zip(members, order, strict=True)
    ]
    places = np.full(count + 1, -1)
    places[order] = np.arange(len(order))
    return Topics(places[assigned], _phrases(index, places[assigned], sizes[order]), typical)


def topics(
    posts: Any, n: int | None = None, *, seed: int = 0, reading: ReadOptions | None = None, **options: Any
) -> Any:
    """The rows of `posts`, then `topic`: a few words that name what each post is about.

    `posts` is a path, or a pandas or Polars table; pandas gives pandas. `n` is the number of topics, by
    default up to 12 as the posts allow. `seed` picks another sample and another start, and `options` are the
    reading options. A row without text has no topic, and one whose words place it nowhere has "(other)". A
    column that is already called `topic` is kept as `input_topic`.
    """
    if n is not None:
        check_topic_count(n, "n")
    with or_warnings(None) as notices:
        rows, texts = read_rows(posts, ReadOptions.of(reading, **options), notices)
        distinct = texts.filter(texts.str.contains(r"\S")).unique()
        if distinct.is_empty():
            raise InputError("None of these posts has any text. Check `text_column` and any filters.")
        distinct = distinct.gather(distinct.hash(seed).arg_sort())
        found = find_topics(distinct, index_terms(distinct), n, seed)
        names = pl.Series([OTHER, *found.names]).gather(found.assigned + 1)
        return _with_topics(rows, texts.replace_strict(distinct, names, default=None), notices)


def _with_topics(rows: Any, names: pl.Series, notices: Notices) -> Any:
    kept = "topic"
    while kept in list(rows.columns):
        kept = f"input_{kept}"
    moved = {"topic": kept} if kept != "topic" else {}
    if moved:
        notices.add(renaming_notices(moved)[0])
    if is_pandas(rows):
        return rows.rename(columns=moved).assign(topic=names.to_list())
    return rows.rename(moved).with_columns(topic=names)
