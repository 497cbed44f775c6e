"""The posts that count as opinions: scored, not reposts, and each text once."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import polars as pl

from moodgraph.analysis.stored import stored_labels, stored_results
from moodgraph.arrays import Floats, Ints
from moodgraph.errors import InputError
from moodgraph.io import PostStream
from moodgraph.progress import progress_bar
from moodgraph.scoring.model import DEFAULT_MODEL, Model, as_model, bundled_names
from moodgraph.scoring.parallel import default_threads, in_order
from moodgraph.scoring.results import LONGEST_POST, polar_labels
from moodgraph.text.normalise import duplicate_keys

WORDLESS = "nothing but handles, links and punctuation"
# Also as collectors and cleaning scripts leave it: in lower case, in quotes, or with a colon.
_REPOST = r"""(?i)^[\s"'“]*RT(?::\s*|\s+)@\w"""
IS_REPOST = pl.col("kind").eq_missing("repost") | pl.col("text").str.contains(_REPOST).fill_null(False)
_SPOT_CHECKS = 30


def posts_with_progress(stream: PostStream, shown: bool = True) -> Iterator[pl.DataFrame]:
    rows = 0
    with progress_bar("Reading", shown) as show:
        for frame in stream.posts():
            yield frame
            rows += len(frame)
            show(stream.progress, f"{rows:,} posts")


def over_frames(
    model: Model | None, work: Callable[[pl.DataFrame], pl.DataFrame], frames: Iterable[pl.DataFrame]
) -> Iterator[pl.DataFrame]:
    """`work` on all cores, in parts that suit the model if it calls one."""
    return model.over_frames(work, frames) if model else in_order(work, frames, default_threads())


def text_keys(texts: pl.Series) -> pl.Series:
    """A number that duplicates share. Null for a post with no words of its own, or too long to score."""
    too_long = (texts.str.len_chars() > LONGEST_POST).fill_null(False)
    keys = duplicate_keys(texts.set(too_long, "") if too_long.any() else texts)
    return keys.hash().set(keys == "", None).rename("key")


@dataclass
class ScoredPosts:
    """`posts` has `text`, `key`, `id`, `created_at`, `class`, `probabilities` and any groups asked for."""

    labels: list[str]
    posts: pl.DataFrame
    model: Model | None  # None when a scored file does not tell which it was
    rows: int
    reposts: int
    duplicates: int
    unscored: dict[str, int]
    with_repeats: Floats  # each class's share if reposts and duplicates did count

    @cached_property
    def classes(self) -> Ints:
        return self.posts["class"].to_numpy().astype(np.int64)

    @cached_property
    def probabilities(self) -> Floats:
        return self.posts["probabilities"].to_numpy()

    @cached_property
    def polarity(self) -> Floats | None:
        poles = polar_labels(self.labels)
        return self.probabilities[:, poles[0]] - self.probabilities[:, poles[1]] if poles else None


@dataclass(frozen=True)
class Judge:
    """Gives the results of posts: a model's, or those that a scored file holds."""

    labels: list[str]
    model: Model | None

    @classmethod
    def choose(
        cls, frames: Iterable[pl.DataFrame], model: Model | None
    ) -> tuple["Judge", Iterator[pl.DataFrame]]:
        """A model that was named wins over stored results. Also returns the frames, unspent."""
        rest = iter(frames)
        first = next(rest)
        if model is None and (labels := stored_labels(first.columns)):
            return cls(labels, None), chain([first], rest)
        model = model or as_model(DEFAULT_MODEL)
        return cls(model.labels, model), chain([first], rest)

    def __call__(self, frame: pl.DataFrame) -> pl.DataFrame:
        """`class`, `probabilities` and `note`."""
        results = self.model.results(frame["text"], 1) if self.model else stored_results(frame, self.labels)
        numbers = np.column_stack([results[f"p_{label}"].to_numpy() for label in self.labels])
        return results.select(
            pl.col("prediction").cast(pl.Enum(self.labels)).to_physical().alias("class"),
            pl.Series("probabilities", numbers, pl.Array(pl.Float64, len(self.labels))),
            "note",
        )


def _model_behind(posts: pl.DataFrame, labels: list[str]) -> Model | None:
    """A scored file does not name its model, but a bundled one is known by its results."""
    some = posts.gather_every(1 + len(posts) // _SPOT_CHECKS)
    for model in map(as_model, sorted(bundled_names(), key=DEFAULT_MODEL.__ne__)):
        if model.labels != labels:
            return None
        if np.allclose(model.probabilities(some["text"]), some["probabilities"].to_numpy(), atol=1e-4):
            return model
    return None


def gather_opinions(
    frames: Iterable[pl.DataFrame], model: Model | None = None, groups: Mapping[str, str] | None = None
) -> ScoredPosts:
    """From frames of the posts table. `groups` maps a new name to each further column to keep."""
    judge, frames = Judge.choose(frames, model)

    def judged(frame: pl.DataFrame) -> pl.DataFrame:
        kept = [frame[name].alias(alias) for alias, name in (groups or {}).items()]
        basics = frame.select("text", "id", "created_at", repost=IS_REPOST)
        return basics.hstack([text_keys(frame["text"]), *judge(frame), *kept])

    rows = pl.concat(over_frames(judge.model, judged, frames))
    rows = rows.with_columns(
        pl.col("note").fill_null(pl.when(pl.col("key").is_null()).then(pl.lit(WORDLESS)))
    )
    originals = rows.filter(~pl.col("repost"))
    unscored = originals["note"].drop_nulls().value_counts().sort("count", "note", descending=True)
    scored = originals.filter(pl.col("note").is_null()).drop("repost", "note")
    # Of equal texts the earliest counts, and the order of the rows changes nothing.
    posts = scored.sort("key", "created_at", "id", "text", nulls_last=True).filter(
        pl.col("key").ne_missing(pl.col("key").shift())
    )
    reposts = len(rows) - len(originals)
    if posts.is_empty():
        causes = [f"{note}: {count:,}" for note, count in [("reposts", reposts), *unscored.rows()] if count]
        raise InputError(
            f"No post is left to count ({'; '.join(causes) or 'no rows'}). "
            "Check the file, --text-column, --model and any filters."
        )
    everything = np.bincount(rows.filter(pl.col("note").is_null())["class"], minlength=len(judge.labels))
    return ScoredPosts(
        judge.labels,
        posts,
        judge.model or _model_behind(posts, judge.labels),
        rows=len(rows),
        reposts=reposts,
        duplicates=len(scored) - len(posts),
        unscored=dict(unscored.rows()),
        with_repeats=everything / everything.sum(),
    )


def margins(probabilities: Floats) -> Floats:
    """How far the likeliest class is ahead of the next."""
    ordered = np.sort(probabilities, axis=1)
    lead: Floats = ordered[:, -1] - ordered[:, -2]
    return lead
