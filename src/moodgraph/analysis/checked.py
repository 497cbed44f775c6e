"""Check that a labelled sheet is a random sample of the posts, and correct their shares with it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from moodgraph.analysis.coders import LabelColumns
from moodgraph.analysis.groups import cross_groups
from moodgraph.analysis.predictions import Scoring, TaskLabels
from moodgraph.analysis.repeats import text_keys
from moodgraph.analysis.scored_posts import Checked, ScoredPosts, kept_name, predicted_flags, scored_posts
from moodgraph.analysis.sheets import DESIGN, Sheet, read_sheet
from moodgraph.arrays import Flags, Floats, Ints
from moodgraph.errors import InputError
from moodgraph.io import Notices, ReadOptions
from moodgraph.io.schema.columns import listed
from moodgraph.labels import label_key
from moodgraph.scoring.model import Model
from moodgraph.scoring.results import TARGET
from moodgraph.stats.metrics import measure, measure_any_of, measure_predictions
from moodgraph.stats.prediction_powered import Labelled, labels_alone

FEWEST_LABELS = 10
_STANDARD_ERRORS = 5  # a random sample strays this far about once in a million
_DRAW_AGAIN = "Draw one with `moodgraph sample`, from the same files and with the same filters."
_TELLING_LENGTH = 20  # characters; many people write a shorter text, such as "thank you"
_CHANCE_OVERLAP = 0.02


def refuse_training_posts(model: Model | None, texts: pl.Series, notices: Notices) -> None:
    if model is None or not (known := model.trained_on(texts)).any():
        return
    telling = (text_keys(texts.filter(known))["length"] >= _TELLING_LENGTH).sum()
    if telling > _CHANCE_OVERLAP * len(texts) or known.mean() > 0.5:
        raise InputError(
            f"The model was trained on {known.sum():,} of these {len(texts):,} labelled posts, so they would "
            "flatter it. Use other posts; `moodgraph sample --exclude TRAINING_FILE` draws some."
        )
    notices.count("Labelled posts with the same text as a training post", int(known.sum()))


def measured(
    task: TaskLabels, posts: pl.DataFrame, rows: Ints, truth: Flags, weights: Floats
) -> dict[str, Any]:
    """How well the predictions match `truth`, [labels given, labels]. Each is for a post of `rows`.

    `weights` has one for each of the `posts`, which the coders of that post share equally.
    """
    coders = np.bincount(rows, minlength=len(posts))
    own = weights[coders > 0]
    worth = weights[rows] / coders[rows] * own.sum() / (own @ own)
    predicted, probabilities = (
        predicted_flags(posts, len(task.labels))[rows],
        posts["probabilities"].to_numpy()[rows],
    )
    if task.any_of:
        figures = measure_any_of(
            truth, predicted, task.labels, probabilities if task.has_probabilities else None, worth
        )
    else:
        classes = truth.argmax(axis=1)
        figures = measure(classes, probabilities, task.labels, worth) if task.has_probabilities else {}
        figures |= measure_predictions(classes, predicted.argmax(axis=1), task.labels, worth)
    return figures | {"posts": len(own)}


def as_sample(lines: pl.DataFrame, rows: Ints, truth: Flags, notices: Notices) -> Labelled:
    """From the `lines` of a sheet, each with the `row` of its post, and the labels given to `rows`."""
    drawn = lines.unique([*DESIGN, "stratum", "row"]).group_by("row").agg(pl.col("weight").sum()).sort("row")
    places = np.searchsorted(drawn["row"], rows)
    coders, outcomes = np.bincount(places, minlength=len(drawn)), np.zeros((len(drawn), truth.shape[1]))
    np.add.at(outcomes, places, truth / coders[places, None])
    outcomes, skipped = outcomes.round(12), coders == 0
    disputed = (outcomes % 1 > 0).any(axis=1)
    notices.count("Checked posts with different labels, which are weighed equally", int(disputed.sum()))
    if skipped.any():
        notices.add(
            f"{skipped.sum():,} rows among the labelled ones have no label. They could have any, so "
            "the intervals are wider. Label them to narrow the intervals."
        )
    return Labelled(drawn["row"].to_numpy().astype(np.int64), outcomes, drawn["weight"].to_numpy(), skipped)


def with_labels_seen(
    task: TaskLabels, posts: pl.DataFrame, given: pl.DataFrame, notices: Notices
) -> tuple[TaskLabels, pl.DataFrame]:
    """A column of predictions need not use every label, so it gains the others that the coders gave."""
    seen, known = (
        given["labels"].explode(empty_as_null=True).drop_nulls().unique().sort(),
        set(map(label_key, task.labels)),
    )
    new = [label for label in seen if label_key(label) not in known]
    if task.has_probabilities or len(new) in (0, len(seen)):
        return task, posts
    notices.add(f"The labels include {listed(new, 8)}, which the predictions never have.")
    arrays = (name for name in ("probabilities", "flags") if name in posts.columns)
    wider = [pl.Series(name, np.pad(posts[name].to_numpy(), ((0, 0), (0, len(new))))) for name in arrays]
    return task._replace(labels=task.labels + new), posts.with_columns(wider)


def _check_design(sheet: Sheet, lines: pl.DataFrame, scored: ScoredPosts) -> None:
    """A sample of all the posts is also a sample of any part of them, but not the other way round."""
    if len(hard := lines.filter(pl.col("uncertain").is_not_null())):
        raise InputError(
            f"{hard['file'][0]} was drawn with --uncertain, so it is no random sample and corrects no "
            "shares. Use it for `moodgraph train`, and draw another without --uncertain."
        )
    has_target = TARGET in scored.posts.columns
    if (lines["noun"] == ("posts" if has_target else "pairs")).any():
        raise InputError(
            f"The sheet was drawn {'without' if has_target else 'with'} a target, so its labels answer "
            "another question. Give the same `target` or `target_column` here as to `moodgraph sample`."
        )
    if has_target and not sheet.identities[TARGET].count() and scored.posts[TARGET].n_unique() > 1:
        raise InputError(
            "The checked sheet does not say which target each label is for. Add a column named target."
        )
    covered = min(lines.drop_nulls("population")["covered"], default=len(scored.posts))
    if covered < len(scored.posts):
        raise InputError(
            f"The checked sheet was drawn from {covered:,} posts, so it is no sample of these "
            f"{len(scored.posts):,}. {_DRAW_AGAIN}"
        )


def _check_found(lines: pl.DataFrame, labelled: int, part: float) -> None:
    units = lines.group_by("unit").agg(pl.col("weight").first(), found=pl.col("row").is_not_null().any())
    weights = units["weight"].to_numpy() / units["weight"].sum()
    expected = 0.97 * part - _STANDARD_ERRORS * math.sqrt(part * (1 - part) * (weights @ weights))
    if labelled < FEWEST_LABELS or weights @ units["found"].to_numpy() < expected:
        raise InputError(
            f"Only {labelled:,} of the {len(units):,} checked posts are among the posts counted here. "
            f"Leave a sheet's text column as it is, and use a sheet of these posts. {_DRAW_AGAIN}"
        )


def _weighed_by_groups(sample: Labelled, posts: pl.DataFrame, notices: Notices) -> Labelled:
    """A sheet without marks whose groups are far from their sizes among the posts was drawn by group."""
    for cells in posts:
        if not cells.name.startswith(kept_name("")) or cells.dtype.is_nested():
            continue
        _, _, groups = cross_groups([cells], len(posts))
        sizes, drawn = np.bincount(groups), groups[sample.rows]
        counts, expected = np.bincount(drawn, minlength=len(sizes)), len(drawn) * sizes / len(posts)
        if (
            abs(counts - expected) > _STANDARD_ERRORS * np.sqrt(expected * (1 - sizes / len(posts))) + 3
        ).any():
            name = cells.name.removeprefix(kept_name(""))
            if not counts.all():
                raise InputError(
                    f"The sheet lacks some groups of {name!r}, so it is no random sample. {_DRAW_AGAIN}"
                )
            notices.add(
                f"The sheet is taken to be drawn within each {name}, and weighed by the groups' sizes."
            )
            return sample._replace(weights=(sizes / counts)[drawn])
    return sample


def _check_random(sample: Labelled, probabilities: Floats) -> None:
    # The confidence shows an uncertain sample that has lost its mark; the probabilities, a hand-picked one.
    traits, weights = (
        np.column_stack([probabilities, probabilities.max(axis=1)]),
        sample.weights / sample.weights.sum(),
    )
    gaps, noise = (
        weights @ traits[sample.rows] - traits.mean(axis=0),
        traits.std(axis=0) * np.linalg.norm(weights),
    )
    # The second term allows for one rare post, which can move the mean of a small sample a long way.
    if (abs(gaps) > _STANDARD_ERRORS * noise + weights.max()).any():
        raise InputError(
            "The checked posts differ from the others far more than chance allows, so they are no random "
            f"sample and cannot correct shares. {_DRAW_AGAIN}"
        )


def with_sheet(scored: ScoredPosts, sheet: Sheet | None, notices: Notices | None = None) -> ScoredPosts:
    """The posts with the sheet's labels, which then correct every estimate.

    A task other than the first stays as it is if the sheet has no labels for it.
    """
    if sheet is None:
        return scored
    notices = notices or Notices()
    cells = sheet.labels(
        sheet.cells(scored.task, scored.is_first_task, notices), scored.labels, scored.any_of, notices
    )
    if not scored.is_first_task and not cells["filled"].any():
        return scored
    lines, given = sheet.drawn(cells)
    if (count := given["line"].n_unique()) < FEWEST_LABELS:
        raise InputError(
            f"The checked sheet has {count} labelled posts for {scored.task}. Fill in the labels of at "
            f"least {FEWEST_LABELS}, and better a few hundred."
        )
    _check_design(sheet, lines, scored)
    task, posts = with_labels_seen(scored.task_labels, scored.posts, given, notices)
    truth = sheet.flags(given, task)

    covered = max(lines.drop_nulls("population")["covered"], default=None)
    part = len(posts) / covered if covered else 0
    lines = lines.with_columns(sheet.find_rows(lines, posts, part or 1))
    rows = given.join(lines, on="line", how="left", maintain_order="left")["row"]
    truth, found = truth[rows.is_not_null().to_numpy()], rows.drop_nulls().to_numpy().astype(np.int64)
    _check_found(lines, len(np.unique(found)), part)
    sample = as_sample(lines.drop_nulls("row"), found, truth, notices)
    sample = sample if covered else _weighed_by_groups(sample, posts, notices)
    _check_random(sample, scored.probabilities)
    refuse_training_posts(scored.scored_by, posts["text"][np.unique(found)], notices)

    figures = measured(
        task, posts[sample.rows], np.searchsorted(sample.rows, found), truth, sample.weights
    ) | {
        "unlabelled": len(sheet.marks) - count,
        "skipped": int(sample.skipped.sum()),
        "unmatched": given.filter(rows.is_null())["line"].n_unique(),
        "coders": int(np.bincount(found).max()),
        "drawn_by_sample": not lines["population"].has_nulls(),
    }
    with_repeats = np.pad(scored.with_repeats, (0, len(task.labels) - len(scored.labels)))
    return replace(
        scored, labels=task.labels, posts=posts, with_repeats=with_repeats, checked=Checked(sample, figures)
    )


def checked_posts(
    posts: Any,
    checked: Any,
    scoring: Scoring,
    reading: ReadOptions,
    notices: Notices,
    keep: Sequence[str] = (),
    label_column: LabelColumns = None,
    label_map: Mapping[str, str] | None = None,
    verbose: bool = False,
) -> list[ScoredPosts]:
    """`scored_posts`, and then `with_sheet` for each task unless `checked` is None."""
    if checked is None and (label_column is not None or (label_map and scoring.prediction_column is None)):
        raise InputError(
            "`label_column` and `label_map` describe a checked sheet. Give `checked`, or leave them out."
        )
    sheet = None if checked is None else read_sheet(checked, reading, notices, label_column, label_map)
    reading = sheet.reading_for(posts) if sheet else reading
    tasks = scored_posts(posts, replace(scoring, label_map=label_map), reading, notices, keep, verbose)
    return [with_sheet(scored, sheet, notices) for scored in tasks]


def share_figures(scored: ScoredPosts) -> dict[str, Any]:
    """`shares`, a row for each label; and with a sheet `checked`, how the predictions did on it."""
    estimators = {"model": scored.counting}
    if scored.checked:
        alone = labels_alone(scored.checked.sample, scored.counting.clusters, not scored.any_of)
        estimators |= {"corrected": scored.estimator, "labelled": alone}
    columns: dict[str, Any] = {"label": scored.labels, "posts": scored.predicted.sum(axis=0)}
    for name, estimator in estimators.items():
        columns |= {
            title: cells[0].round(9) for title, cells in estimator.overall().interval().columns(name).items()
        }
    shares = pl.DataFrame(columns | {"with_repeats": scored.with_repeats}).to_dicts()
    return {"shares": shares} | ({"checked": scored.checked.figures} if scored.checked else {})
