"""A bounded sample of the posts behind a report's figures."""

from typing import Any

import numpy as np
import polars as pl

from moodgraph.analysis.content.masking import masked
from moodgraph.analysis.groups import Rows
from moodgraph.analysis.scored_posts import ScoredPosts
from moodgraph.arrays import Ints

MOST_QUOTES, LONGEST_QUOTE = 2000, 280
_MOST_PER_FIGURE = 12


def quoted(texts: pl.Series) -> list[str]:
    """Masked first and cut afterwards, so that a cut cannot leave half a name unmasked."""
    return [text[:LONGEST_QUOTE] + "…" * (len(text) > LONGEST_QUOTE) for text in masked(texts)]


def leading_classes(scored: ScoredPosts) -> Ints:
    """Each post's likeliest label of those that hold. One past the last label stands for none."""
    if not scored.any_of:
        return scored.classes
    likeliest = (scored.probabilities * scored.predicted).argmax(axis=1)
    return np.where(scored.predicted.any(axis=1), likeliest, len(scored.labels))


class QuoteSample:
    """Collects requests for posts, then shares the sample out, so that every figure gets its first ones."""

    def __init__(self, scored: ScoredPosts) -> None:
        self._scored, self._classes = scored, leading_classes(scored)
        self._rows: Rows = []
        self._requests: list[pl.DataFrame] = []

    def request(self, rows: Rows, posts: Ints, groups: Ints, per_class: int = 3, delay: int = 0) -> None:
        """Post `posts[i]` is behind `rows[groups[i]]`, and the first ones are taken. A `delay` gives way to
        that many posts of every other figure. Posts stand in a random order, so the first are a random draw.
        """
        wanted = pl.DataFrame({"post": posts, "row": groups}).cast(pl.UInt32)
        wanted = wanted.with_columns(label=self._classes[posts].astype(np.uint16))
        place = pl.int_range(pl.len())
        first = wanted.filter(pl.col("row") < len(rows)).group_by("row", "label").head(per_class)
        ranked = first.sort(place.over("row", "label"), "post").with_columns(rank=place.over("row"))
        self._requests.append(
            ranked.filter(pl.col("rank") < _MOST_PER_FIGURE).select(
                "post", pl.col("row") + len(self._rows), pl.col("rank") + delay
            )
        )
        self._rows += rows

    def request_texts(self, row: dict[str, Any], texts: pl.Series) -> None:
        """For a figure that counts another task's posts."""
        posts = self._scored.posts["text"].is_in(texts.implode()).arg_true().to_numpy()
        self.request([row], posts, np.zeros_like(posts), per_class=len(texts))

    def fill(self, times: pl.Series | None) -> Rows:
        """The sample. Each row that was named gains `quotes`: its posts' places in the sample."""
        wanted = pl.concat(self._requests).sort("rank", "row")
        posts = wanted["post"].unique(maintain_order=True).head(MOST_QUOTES)
        given = wanted.join(posts.to_frame().with_row_index("place"), on="post", maintain_order="left")
        places = dict(given.group_by("row").agg("place").iter_rows())
        for number, row in enumerate(self._rows):
            row["quotes"] = places.get(number, [])
        chosen = self._scored.posts[posts]
        return pl.DataFrame(
            {
                "text": pl.Series(quoted(chosen["text"]), dtype=pl.String),
                "prediction": pl.Series([*self._scored.labels, None]).gather(self._classes[posts.to_numpy()]),
                "day": None if times is None else times.gather(posts).dt.to_string("%Y-%m-%d"),
            }
            | ({"target": chosen["target"]} if "target" in chosen.columns else {})
        ).to_dicts()
