"""The words, phrases and hashtags that set some posts apart from others, and whom posts mention."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from moodgraph.analysis.content.quotes import QuoteSample, leading_classes
from moodgraph.analysis.content.term_index import TermIndex, without_overlaps
from moodgraph.analysis.groups import Rows
from moodgraph.analysis.scored_posts import ScoredPosts
from moodgraph.arrays import Flags, Floats, Ints
from moodgraph.scoring.results import polar_labels
from moodgraph.text.normalise import MENTION_PATTERN

_MOST_TERMS, _MOST_GROUP_TERMS = 15, 5
_MOST_CLASSES, _MOST_GROUP_CLASSES = 8, 3
_FEWEST_POSTS, _FEWEST_GROUP_POSTS = 2, 4
_FEWEST_MENTIONS = 5  # an account that few posts mention is no public subject, and is not named
_SMALLEST_Z, _SMALLEST_GROUP_Z = 1.0, 2.5
_PRIOR = 0.25  # the weight of a term's overall rate, as a proportion of the posts compared
_FALSE_ALARMS = 0.002  # the chance that any term of a list is called significant by chance
_SEARCHED_PAIRS = 1_000_000  # of a post and a term, when looking for posts to quote


def mentions_of(texts: pl.Series) -> pl.DataFrame:
    """`post` and `value`, for the accounts that several posts mention."""
    text = pl.col("text")
    handles = text.str.replace_all(r"https?://\S+", " ").str.extract_all(rf"(?-u:\B)(?:{MENTION_PATTERN})")
    posts = texts.to_frame("text").with_row_index("post").lazy().filter(text.str.contains("@", literal=True))
    found = (
        posts.select("post", value=handles).explode("value", empty_as_null=False).collect(engine="streaming")
    )
    often = pl.col("post").n_unique().over(pl.col("value").str.to_lowercase()) >= _FEWEST_MENTIONS
    return found.filter(often)


def _z_scores(own: Ints, size: int, others: Ints, other_size: int) -> Floats:
    """Of the log odds with an informative prior ("Fightin' Words", Monroe et al. 2008)."""
    total = size + other_size
    weight, rate = min(_PRIOR * total, 500), (own + others + 0.01) / (total + 1)
    cells = [
        used + weight * chance
        for count, among in ((own, size), (others, other_size))
        for used, chance in ((count, rate), (among - count, 1 - rate))
    ]
    z: Floats = np.log(cells[0] * cells[3] / (cells[1] * cells[2])) / np.sqrt(sum(1 / cell for cell in cells))
    return z.round(3)


def _is_significant(own: int, size: int, others: int, other_size: int, tests: int) -> bool:
    """By the likelihood ratio, which unlike the z-score keeps its power when one side never uses a term."""
    table = np.array([[own, size - own], [others, other_size - others]], float)
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    seen = table > 0
    return bool((table[seen] * np.log(table[seen] / expected[seen])).sum() > np.log(tests / _FALSE_ALARMS))


def _contrasted(labels: list[str], sizes: Ints, most: int) -> list[int]:
    """Negative and positive where there are both, and otherwise the largest classes."""
    if (poles := polar_labels(labels)) and sizes[list(poles)].all():
        return [poles[1], poles[0]]
    return [
        label for label in np.argsort(-sizes[: len(labels)], kind="stable")[:most].tolist() if sizes[label]
    ]


class Contrasts:
    """Lists of distinctive terms. A `significant` one passes a test that allows for all the terms tried."""

    def __init__(self, scored: ScoredPosts, index: TermIndex, quotes: QuoteSample) -> None:
        self._labels, self._classes = scored.labels, leading_classes(scored)
        self._index, self._quotes = index, quotes
        self._counts = index.counts(self._classes, len(self._labels) + 1)
        self._sizes = np.bincount(self._classes, minlength=len(self._labels) + 1)

    def of_classes(self) -> Rows:
        """Negative against positive and back, or each class against all the rest, when `against` is null."""
        labels, classes = self._labels, _contrasted(self._labels, self._sizes, _MOST_CLASSES)
        is_pair = len(classes) == 2 and (
            polar_labels(labels) or self._sizes[classes].sum() == len(self._classes)
        )
        rows = []
        for own in classes:
            others = [other for other in (classes if is_pair else range(len(self._sizes))) if other != own]
            sides = (
                self._counts[own],
                self._sizes[own],
                self._counts[others].sum(0),
                self._sizes[others].sum(),
            )
            for kind in "word", "phrase", "hashtag":
                allowed = (self._index.kinds == kind) & (sides[0] >= _FEWEST_POSTS)
                found = self._ranked(*sides, allowed, _SMALLEST_Z, _MOST_TERMS, len(classes))
                about = {
                    "label": labels[own],
                    "against": labels[others[0]] if is_pair else None,
                    "kind": kind,
                }
                rows += [(about | row, term, own) for term, row in found.items()]
        return self._with_quotes(rows, self._classes, delay=0)

    def of_groups(self, groups: Ints, names: Sequence[str]) -> Rows:
        """Each class's posts in a group against its other posts. `groups` is -1 for a post in none."""
        labels, classes = self._labels, _contrasted(self._labels, self._sizes, _MOST_GROUP_CLASSES)
        places = np.full(len(self._sizes), -1)
        places[classes] = range(len(classes))
        places = places[self._classes]
        cells, count = (
            np.where((groups < 0) | (places < 0), -1, groups * len(classes) + places),
            len(names) * len(classes),
        )
        counts, sizes = self._index.counts(cells, count), np.bincount(cells + 1, minlength=count + 1)[1:]
        rows = []
        for cell, (own, size) in enumerate(zip(counts, sizes, strict=True)):
            label = classes[cell % len(classes)]
            sides = own, size, self._counts[label] - own, self._sizes[label] - size
            found = self._ranked(
                *sides, own >= _FEWEST_GROUP_POSTS, _SMALLEST_GROUP_Z, _MOST_GROUP_TERMS, count
            )
            about = {"value": names[cell // len(classes)], "label": labels[label]}
            rows += [(about | row, term, cell) for term, row in found.items()]
        return self._with_quotes(rows, cells, delay=2)

    def _ranked(
        self,
        own: Ints,
        size: int,
        others: Ints,
        other_size: int,
        allowed: Flags,
        least: float,
        most: int,
        lists: int,
    ) -> dict[int, dict[str, object]]:
        if not size or not other_size or not allowed.any():
            return {}
        z, names = _z_scores(own, size, others, other_size), self._index.names
        passing = np.flatnonzero(allowed & (z >= least))
        ranked = sorted(passing.tolist(), key=lambda term: (-z[term], names[term]))
        return {
            term: {"term": names[term], "posts": int(own[term]), "other_posts": int(others[term])}
            | {"share": float(own[term] / size), "other_share": float(others[term] / other_size)}
            | {
                "z": float(z[term]),
                "significant": _is_significant(own[term], size, others[term], other_size, len(names) * lists),
            }
            for term in without_overlaps(ranked, names, own, most)
        }

    def _with_quotes(
        self, found: Sequence[tuple[dict[str, object], int, int]], cells: Ints, delay: int
    ) -> Rows:
        """`found` has each row with its term and the cell whose posts it counts."""
        rows = [row for row, _, _ in found]
        keys = pl.Series("key", [cell << 16 | term for _, term, cell in found], pl.Int64)
        posts, terms = self._index.posts[:_SEARCHED_PAIRS], self._index.terms[:_SEARCHED_PAIRS]
        uses = pl.DataFrame({"post": posts, "key": cells[posts].astype(np.int64) << 16 | terms})
        uses = uses.join(keys.to_frame().with_row_index("row"), on="key", maintain_order="left")
        self._quotes.request(rows, uses["post"].to_numpy(), uses["row"].to_numpy(), 5, delay)
        return rows
