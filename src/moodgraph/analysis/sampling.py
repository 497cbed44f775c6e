"""Draw posts to label, as a sheet."""

import os
from collections.abc import Iterator, Sequence
from io import BytesIO
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple

import numpy as np
import polars as pl

from moodgraph.analysis.coders import is_coder_name, without_results
from moodgraph.analysis.groups import cross_groups
from moodgraph.analysis.marks import MARKS, UNCERTAIN, checksum, random_design, with_draw
from moodgraph.analysis.predictions import Predictor, Scoring, TaskLabels, stored_results
from moodgraph.analysis.repeats import count_once
from moodgraph.analysis.scored_posts import (
    REPEATS,
    REPOSTS,
    WORDLESS,
    kept_columns,
    kept_name,
    keyed_posts,
    margins,
    peek,
    posts_with_progress,
)
from moodgraph.analysis.sheets import Sheet, read_sheet
from moodgraph.errors import InputError
from moodgraph.inputs import as_strings
from moodgraph.io import Notices, ReadOptions, find_column, like, stream_posts
from moodgraph.io.formats.layout import distinct
from moodgraph.io.notices import or_warnings
from moodgraph.io.options import several
from moodgraph.io.schema.columns import plain
from moodgraph.labels import NO_LABEL_HOLDS
from moodgraph.scoring.model import Model, as_model
from moodgraph.scoring.parallel import default_threads, in_order
from moodgraph.scoring.query import TaskOption
from moodgraph.scoring.results import NOTE, TARGET
from moodgraph.scoring.targets import TargetOption, parse_targets

_ROW = "row in input"


class Sample(NamedTuple):
    sheet: pl.DataFrame
    population: int
    choices: dict[str, list[str]]  # the labels for each column that is to be filled in


class _Spool:
    """The posts' own columns wait on disk, since only a few of their rows are needed in the end."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._sizes: list[int] = []

    def numbered(self, frames: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        rows = 0
        for frame in frames:
            frame = frame.with_row_index(_ROW, rows)
            self._sizes.append(self._file.write(frame.write_ipc(None, compression="lz4").getvalue()))
            rows += len(frame)
            yield frame

    def rows(self, numbers: pl.Series) -> pl.DataFrame:
        self._file.seek(0)
        frames = (pl.read_ipc(BytesIO(self._file.read(size))) for size in self._sizes)
        found = pl.concat(frame.filter(pl.col(_ROW).is_in(numbers.implode())) for frame in frames)
        return found[found[_ROW].search_sorted(numbers)].drop(_ROW)


def _with_targets(frame: pl.DataFrame, keys: pl.DataFrame, scoring: Scoring) -> pl.DataFrame:
    """A row for each post and target that it names. That takes no model."""
    if scoring.target is not None:
        return pl.concat(
            keys.filter(target.named_in(frame["text"]).is_not_null()).with_columns(
                pl.lit(target.name).alias(TARGET)
            )
            for target in parse_targets(scoring.target)
        )
    if scoring.target_column is None:
        return keys
    targets = as_strings(frame[str(find_column(frame, TARGET, scoring.target_column))]).str.strip_chars()
    return keys.with_columns(targets.alias(TARGET)).filter(pl.col(TARGET) != "")


def _candidates(
    frames: Iterator[pl.DataFrame], kept: dict[str, str], scoring: Scoring, predictor: Predictor | None
) -> tuple[pl.DataFrame, list[TaskLabels]]:
    """The keys of every post, without its text, and the tasks that it could be labelled for."""

    def keyed(frame: pl.DataFrame) -> pl.DataFrame:
        keys = keyed_posts(frame, kept).drop("text", "wording", "lang").with_columns(frame[_ROW])
        return predictor(frame, keys) if predictor else _with_targets(frame, keys, scoring)

    if predictor is None:
        model = as_model(scoring.model)
        targets = () if scoring.model is None else (scoring.target, scoring.target_column)
        tasks = [
            TaskLabels(task.name, list(task.labels), task.any_of, True)
            for task in model.query(scoring.tasks, *targets).tasks
        ]
        if not tasks:
            raise InputError("A sheet cannot be drawn for the language alone. Give `tasks` another task.")
        return pl.concat(in_order(keyed, frames, default_threads())), tasks
    by_task = list(predictor.by_task(pl.concat(predictor.over_frames(keyed, frames))))
    return by_task[0][1], [task for task, _ in by_task]


def _population(rows: pl.DataFrame, groups: list[str], needs_answer: bool, notices: Notices) -> pl.DataFrame:
    """The posts that a report counts."""
    originals = rows.filter(~pl.col("repost"))
    worded = originals.drop_nulls("key")
    answered = worded.filter(pl.col(NOTE).is_null()) if needs_answer else worded
    posts = count_once(answered, groups)
    notices.leave_out(REPOSTS, len(rows) - len(originals))
    notices.leave_out(f"Posts with {WORDLESS}, or too long", len(originals) - len(worded))
    notices.leave_out("Posts without a prediction", len(worded) - len(answered))
    notices.leave_out(REPEATS, len(answered) - len(posts))
    if posts.is_empty():
        raise InputError(
            "There is no post to draw, reposts aside. Check the file, `text_column`, filters and targets."
        )
    return posts


def _with_strata(posts: pl.DataFrame, columns: list[str], size: int) -> pl.DataFrame:
    keys, members, groups = cross_groups([posts[name] for name in columns], len(posts))
    if len(members) > len(posts):
        raise InputError("Some posts are in several groups. Give `by` a column with one value for each post.")
    if len(keys) > size:
        raise InputError(
            f"There are {len(keys):,} groups, so {size:,} posts cannot cover them. Draw more, or change `by`."
        )
    return posts.with_columns(stratum=groups, stratum_size=np.bincount(groups)[groups])


def _without(posts: pl.DataFrame, earlier: Sheet, notices: Notices) -> pl.DataFrame:
    found = earlier.find_rows(earlier.marks.with_columns(coder="file"), posts).drop_nulls().unique()
    notices.count("Posts excluded", len(found))
    if found.is_empty():
        notices.add("None of the posts to exclude is among these posts.")
    if len(found) == len(posts):
        raise InputError("Every post is among those to exclude, so none is left to draw. Check `exclude`.")
    return posts.filter(~pl.row_index().is_in(found.implode()))


def _closeness(posts: pl.DataFrame, task: TaskLabels) -> pl.Series:
    if not task.has_probabilities:
        raise InputError("`uncertain` needs probabilities, and these predictions have none. Leave it out.")
    probabilities = posts["probabilities"].to_numpy()
    return pl.Series(abs(probabilities - 0.5).min(axis=1) if task.any_of else margins(probabilities))


def _sheet(
    posts: pl.DataFrame, drawn: pl.DataFrame, blanks: Sequence[str], hidden: Sequence[str]
) -> pl.DataFrame:
    """Predictions are left out, since they would sway whoever labels."""
    own = drawn.select(
        posts["text"],
        *[TARGET] * (TARGET in drawn.columns),
        *(pl.lit(None, pl.String).alias(name) for name in blanks),
        MARKS,
    )
    others = [posts[name] for name in posts.columns if name not in ("text", *hidden) and posts[name].count()]
    if TARGET in own.columns:
        others = [
            cells
            for cells in others
            if cells.name != TARGET or not as_strings(cells).str.strip_chars().equals(own[TARGET])
        ]
    is_taken = [plain(cells.name) in own.columns or is_coder_name(cells.name) for cells in others]
    wanted = [
        f"input_{cells.name}" if taken else cells.name for cells, taken in zip(others, is_taken, strict=True)
    ]
    names = distinct([*own.columns, *wanted])[own.width :]
    sheet = own.hstack([cells.alias(name) for cells, name in zip(others, names, strict=True)])
    return with_draw(sheet, checksum(sheet))


def draw_sample(
    posts: Any,
    size: int,
    by: Sequence[str],
    seed: int,
    scoring: Scoring,
    reading: ReadOptions,
    notices: Notices,
    exclude: Any = None,
    uncertain: bool = False,
    verbose: bool = False,
) -> Sample:
    """Every post that a report counts gets a rank, and the groups give up their lowest ranks in turn.

    The rank is a seeded hash or, for `uncertain`, the model's margin. So the first rows of a random sheet are
    a random sample too.
    """
    if isinstance(size, bool) or not isinstance(size, int | np.integer) or size < 1:
        raise InputError(f"Cannot draw {size!r} posts. Give `n` as a whole number of 1 or more.")
    earlier = None if exclude is None else read_sheet(exclude, reading, notices)
    stream = stream_posts(posts, earlier.reading_for(posts) if earlier else reading, notices)
    first, frames = peek(posts_with_progress(stream, verbose))
    stored = stored_results(first)
    asks_more = scoring.has_target or scoring.tasks is not None
    is_reusable = stored is not None and scoring.model is None and (stored.target or not asks_more)
    needs_answer = (
        uncertain or scoring.prediction_column is not None or bool(is_reusable and stored and stored.target)
    )
    predictor = Predictor(first, scoring) if needs_answer or is_reusable else None
    hidden = [
        *(set(first.columns) - set(without_results(first).columns)),
        "prediction",
        *(predictor.columns if predictor else []),
    ]
    kept = kept_columns(stream, by, reading, scoring)
    with TemporaryFile() as file:
        spool = _Spool(file)
        rows, tasks = _candidates(spool.numbered(frames), kept, scoring, predictor)
        population = _population(rows, list(map(kept_name, kept)), needs_answer, notices)
        strata = {name: kept_name(name) if name in kept else TARGET for name in by}
        if len(several(scoring.target)) > 1 and TARGET not in strata.values():
            strata = {TARGET: TARGET} | strata
        left = _with_strata(population, list(strata.values()), size)
        left = _without(left, earlier, notices) if earlier else left
        # A second sheet gets other ranks, or it would draw the same copies of a common text again.
        hashes = left["order"].hash((seed + (len(population) - len(left) << 32)) % 2**64)
        left = left.with_columns(rank=_closeness(left, tasks[0]) if uncertain else hashes).sort(
            "rank", "order"
        )
        drawn = left.sort(pl.int_range(pl.len()).over("stratum"), maintain_order=True).head(size)
        design = (
            pl.lit(UNCERTAIN)
            if uncertain
            else random_design(len(population), TARGET in drawn.columns, list(strata))
        )
        blanks = ["label", *(task.name for task in tasks[1:])]
        sheet = _sheet(spool.rows(drawn[_ROW]), drawn.with_columns(design.alias(MARKS)), blanks, hidden)
    choices = [[*task.labels, *[NO_LABEL_HOLDS] * task.any_of] for task in tasks]
    return Sample(sheet, len(population), dict(zip(blanks, choices, strict=True)))


def sample(
    posts: Any,
    n: int = 300,
    by: str | Sequence[str] | None = None,
    seed: int = 0,
    *,
    exclude: Any = None,
    uncertain: bool = False,
    model: Model | str | os.PathLike[str] | None = None,
    tasks: TaskOption | None = None,
    target: TargetOption | None = None,
    target_column: str | None = None,
    prediction_column: str | None = None,
    **options: Any,
) -> Any:
    """A random sample of `n` posts, as a table with `text` and an empty `label` to fill in for `shares`.

    `posts` is a path or a pandas or Polars table, scored or not. With `by`, `n` is shared equally between the
    groups. `exclude` is a sheet, or a list of them, whose posts are not drawn again. `uncertain` picks a
    model's closest calls instead, to label for `train`. Each task after the first gets a column of its name,
    and with a target there is a row for a post and target. `options` are the reading options.

    Keep the column `sample`, which says how each row was drawn.
    """
    if model is not None and not uncertain and tasks is None:
        raise InputError("A random sample needs no model. Add `uncertain`, or leave out `model`.")
    scoring, names = (
        Scoring(model, tasks, target, target_column, prediction_column),
        list(map(str, several(by))),
    )
    with or_warnings(options.pop("notices", None)) as notices:
        drawn = draw_sample(
            posts, n, names, seed, scoring, ReadOptions.of(**options), notices, exclude, uncertain
        )
    return like(posts, drawn.sheet)
