"""The posts that count as opinions: scored, not reposts, and each repeat once."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from moodgraph.analysis.predictions import Predictor, TaskLabels
from moodgraph.analysis.predictions import Scoring as Scoring
from moodgraph.analysis.repeats import campaigns, count_once, known_authors, text_keys
from moodgraph.arrays import Flags, Floats, Ints
from moodgraph.errors import InputError
from moodgraph.io import Notices, PostStream, ReadOptions, find_column, stream_posts
from moodgraph.io.schema.columns import listed, plain
from moodgraph.progress import progress_bar
from moodgraph.reposts import IS_REPOST
from moodgraph.scoring.model import DEFAULT_MODEL, Model, as_model, bundled_names
from moodgraph.scoring.results import TARGET, polar_labels
from moodgraph.stats.prediction_powered import Estimator, Labelled

WORDLESS = "nothing but handles, links and punctuation"
REPOSTS, REPEATS = "Reposts left out", "Repeats left out"
_SPOT_CHECKS = 30


class Checked(NamedTuple):
    """What a labelled sheet says of the posts, and `figures` of how well the predictions did on it."""

    sample: Labelled
    figures: dict[str, Any]


@dataclass(frozen=True)
class ScoredPosts:
    """One task's view of the posts. With targets, there is a row for each post and target.

    `posts` has `text`, `id`, `author`, `created_at`, `lang`, `class`, `probabilities` and any `target`. Its
    rows are in the order of a hash, so the first ones are a random draw.
    """

    task: str
    labels: list[str]
    any_of: bool
    has_probabilities: bool
    posts: pl.DataFrame
    source: str  # "model", "stored" or "column"
    scored_by: Model | None  # the model that was run, if one was
    is_first_task: bool
    rows: int
    reposts: int
    duplicates: int
    unscored_posts: pl.DataFrame  # `text` and `note`
    with_repeats: Floats  # each label's share if reposts and repeats did count
    campaigns: list[dict[str, Any]]
    checked: Checked | None = None

    @property
    def task_labels(self) -> TaskLabels:
        return TaskLabels(self.task, self.labels, self.any_of, self.has_probabilities)

    @cached_property
    def model(self) -> Model | None:
        """None when a scored file does not tell which it was."""
        return _model_behind(self.posts, self.task_labels) if self.source == "stored" else self.scored_by

    @cached_property
    def unscored(self) -> dict[str, int]:
        counts = self.unscored_posts["note"].value_counts().sort("count", "note", descending=True)
        return dict(counts.rows())

    @cached_property
    def classes(self) -> Ints:
        return self.posts["class"].to_numpy().astype(np.int64)

    @cached_property
    def predicted(self) -> Flags:
        """[posts, labels]."""
        return predicted_flags(self.posts, len(self.labels))

    @cached_property
    def probabilities(self) -> Floats:
        return self.posts["probabilities"].to_numpy()

    @cached_property
    def polarity(self) -> Floats | None:
        poles = polar_labels(self.labels)
        return self.probabilities[:, poles[0]] - self.probabilities[:, poles[1]] if poles else None

    @cached_property
    def counting(self) -> Estimator:
        """Estimates from the predictions alone."""
        return Estimator(self.predicted, author_clusters(self.posts["author"]), None, not self.any_of)

    @cached_property
    def estimator(self) -> Estimator:
        """Corrected estimates if the posts are `checked`, or else those of `counting`."""
        if self.checked is None:
            return self.counting
        return replace(self.counting, predictions=self.probabilities, sample=self.checked.sample)

    def column(self, name: str) -> pl.Series:
        """A column that was kept, by the user's name for it."""
        is_target = plain(name) == TARGET and TARGET in self.posts.columns
        return self.posts[TARGET if is_target else kept_name(name)].alias(name)

    def subset(self, chosen: Any) -> "ScoredPosts":
        """The posts that a mask picks. The counts of what was left out stay those of the whole."""
        chosen, checked = np.asarray(chosen, bool), self.checked
        if checked:
            sample = Labelled(*(part[chosen[checked.sample.rows]] for part in checked.sample))
            sample = sample._replace(rows=(np.cumsum(chosen) - 1)[sample.rows])
            checked = checked._replace(sample=sample) if (~sample.skipped).sum() > 1 else None
        return replace(self, posts=self.posts.filter(chosen), checked=checked)


def kept_name(name: str) -> str:
    return f"kept {name}"


def predicted_flags(posts: pl.DataFrame, labels: int) -> Flags:
    if "flags" in posts.columns:
        return posts["flags"].to_numpy()
    flags: Flags = posts["class"].to_numpy()[:, None] == np.arange(labels)
    return flags


def author_clusters(authors: pl.Series) -> Ints | None:
    """A number for each author, and for each post without. None if nobody wrote twice, or one wrote all."""
    names = pl.select(known_authors(pl.lit(authors))).to_series()
    numbers = names.hash().rank("dense").cast(pl.Int64)
    if numbers.n_unique() == 1 or numbers.filter(names.is_not_null()).is_unique().all():
        return None
    return np.where(names.is_null(), len(names) + 1 + np.arange(len(names)), numbers)


def posts_with_progress(stream: PostStream, shown: bool = True) -> Iterator[pl.DataFrame]:
    rows = 0
    with progress_bar("Reading", shown) as show:
        for frame in stream.posts():
            yield frame
            rows += len(frame)
            show(stream.progress, f"{rows:,} posts")


def peek(frames: Iterable[pl.DataFrame]) -> tuple[pl.DataFrame, Iterator[pl.DataFrame]]:
    """The first frame, and all the frames."""
    rest = iter(frames)
    first = next(rest)
    return first, chain([first], rest)


def group_column(posts: pl.DataFrame, name: str, reading: ReadOptions) -> str:
    """The posts table has renamed the columns that it knows, but the user goes by the file's names."""
    with suppress(InputError):
        return str(find_column(posts, "by", name))
    as_named = pl.DataFrame(schema={name: pl.String})
    for role in "author", "lang", "kind":
        if posts[role].null_count() < len(posts):
            chosen = getattr(reading, f"{role}_column", None)
            if plain(chosen) == plain(name) if chosen else find_column(as_named, role, required=False):
                return role
    present = [cells.name for cells in posts if cells.null_count() < len(cells) or posts.is_empty()]
    raise InputError(f"There is no column {name!r}. Give `by` one of: {listed(present)}.")


def kept_columns(
    stream: PostStream, names: Sequence[str], reading: ReadOptions, scoring: Scoring
) -> dict[str, str]:
    """The column for each of the user's names. Those of `where` help to tell a sheet's equal texts apart."""
    own = (name for name in names if plain(name) != TARGET or not scoring.has_target)
    return {name: stream.column(name) for name in (*reading.conditions(), *own)}


def keyed_posts(frame: pl.DataFrame, kept: Mapping[str, str]) -> pl.DataFrame:
    """What the analysis needs of a frame of the posts table."""
    basics = frame.select("text", "id", "author", "created_at", "lang", repost=IS_REPOST)
    return basics.hstack(
        [*text_keys(frame["text"]), *(frame[column].alias(kept_name(name)) for name, column in kept.items())]
    )


def _model_behind(posts: pl.DataFrame, task: TaskLabels) -> Model | None:
    """A scored file does not name its model, but a bundled one is known by its results."""
    some = posts.gather_every(1 + len(posts) // _SPOT_CHECKS)
    for model in map(as_model, sorted(bundled_names(), key=DEFAULT_MODEL.__ne__)):
        if (
            TARGET in posts.columns
            or task.name not in model.tasks
            or list(model.task(task.name).labels) != task.labels
        ):
            return None
        found = model.probabilities(some["text"], task=task.name)
        if np.allclose(found, some["probabilities"].to_numpy(), atol=1e-4):
            return model
    return None


def _counted(rows: pl.DataFrame, task: TaskLabels, predictor: Predictor, is_first: bool) -> ScoredPosts:
    rows = rows.with_columns(
        pl.col("note").fill_null(pl.when(pl.col("key").is_null()).then(pl.lit(WORDLESS)))
    )
    # Whole copies of the rows would set a report's peak memory.
    is_answered, is_original = pl.col("note").is_null(), ~pl.col("repost")
    answered = rows.select(pl.col("^(class|flags)$").filter(is_answered))
    unscored = rows.select("text", "note", "repost").filter(is_original, ~is_answered).drop("repost")
    originals = rows.lazy().filter(is_answered, is_original).drop("repost", "note").collect()
    posts = count_once(originals, [name for name in rows.columns if name.startswith(kept_name(""))])
    return ScoredPosts(
        *task,
        posts.drop("wording", "prediction", "order"),
        predictor.source,
        predictor.model,
        is_first,
        rows=len(rows),
        reposts=int(rows["repost"].sum()),
        duplicates=len(originals) - len(posts),
        unscored_posts=unscored,
        with_repeats=predicted_flags(answered, len(task.labels)).sum(axis=0) / max(len(answered), 1),
        campaigns=campaigns(originals, posts).to_dicts() if is_first else [],
    )


def gather_posts(
    frames: Iterable[pl.DataFrame],
    scoring: Scoring | None = None,
    kept: Mapping[str, str] | None = None,
    notices: Notices | None = None,
) -> list[ScoredPosts]:
    """The posts for each task that has any, from frames of the posts table. `kept` is for `column`.

    `notices` is told what the first task leaves out.
    """
    first, frames = peek(frames)
    predictor, notices = Predictor(first, scoring or Scoring()), notices or Notices()
    rows = pl.concat(
        predictor.over_frames(lambda frame: predictor(frame, keyed_posts(frame, kept or {})), frames)
    )
    if rows.is_empty():
        causes = "; ".join(notices.lines()[-3:]) or "no rows"
        raise InputError(f"No post is left to count ({causes}). Check the file and any filters.")
    main, *others = (
        _counted(own, task, predictor, place == 0)
        for place, (task, own) in enumerate(predictor.by_task(rows))
    )
    if main.posts.is_empty():
        causes = "; ".join(
            f"{note}: {count:,}"
            for note, count in [("reposts", main.reposts), *main.unscored.items()]
            if count
        )
        raise InputError(f"No post is left to count ({causes}). Check the file, `text_column` and `model`.")
    notices.leave_out(REPOSTS, main.reposts)
    notices.leave_out(REPEATS, main.duplicates)
    for note, count in main.unscored.items():
        notices.leave_out(f"Unscored, {note}", count)
    for scored in others:
        if scored.posts.is_empty():
            notices.add(f"No post has a result for {scored.task}.")
    return [scored for scored in (main, *others) if len(scored.posts)]


def scored_posts(
    posts: Any,
    scoring: Scoring | None = None,
    reading: ReadOptions | None = None,
    notices: Notices | None = None,
    keep: Sequence[str] = (),
    verbose: bool = False,
) -> list[ScoredPosts]:
    """`gather_posts` for files or a table. `keep` names further columns as the user does."""
    scoring, reading = scoring or Scoring(), reading or ReadOptions()
    stream = stream_posts(posts, reading, notices)
    kept = kept_columns(stream, keep, reading, scoring)
    return gather_posts(posts_with_progress(stream, verbose), scoring, kept, notices)


def margins(probabilities: Floats) -> Floats:
    """How far the likeliest class is ahead of the next."""
    ordered = np.sort(probabilities, axis=1)
    lead: Floats = ordered[:, -1] - ordered[:, -min(2, ordered.shape[1])]
    return lead
