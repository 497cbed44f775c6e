"""A query's answers for one chunk of posts, and why some posts have none."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from moodgraph.arrays import Flags, Floats
from moodgraph.scoring import results
from moodgraph.scoring.cascade import Cascade, Network
from moodgraph.scoring.manifest import LANGUAGE
from moodgraph.scoring.query import Query
from moodgraph.scoring.targets import Target, target_names
from moodgraph.text.tokens import has_tokens


@dataclass(frozen=True)
class Answers:
    """Every column here has a row for each post and target."""

    query: Query
    texts: pl.Series  # as they were given
    targets: pl.Series | None
    probabilities: list[Floats]  # of each task
    languages: pl.Series | None
    unknown_language: Flags
    untargeted: Flags

    def table(self) -> pl.DataFrame:
        tasks = zip(self.query.columns.tasks, self.query.tasks, self.probabilities, strict=True)
        columns = [column for names, task, found in tasks for column in names.values(task, found)]
        if self.targets is not None:
            columns.insert(0, self.targets.alias(results.TARGET))
        if self.languages is not None:
            columns.append(self.languages.alias(LANGUAGE))
        return pl.DataFrame([*columns, self._notes()])

    def _notes(self) -> pl.Series:
        missing = [np.isnan(found[:, 0]) for found in self.probabilities]
        if self.languages is not None and not missing:
            missing = [self.languages.is_null().to_numpy()]
        notes = results.chosen([None], np.zeros(len(self.texts), np.uint32), results.NOTE)
        if not len(rows := np.flatnonzero(np.any(missing, axis=0))):
            return notes
        texts = self.texts[rows]
        too_long = texts.str.len_chars().fill_null(0) > results.LONGEST_POST
        causes = {
            results.TOO_LONG: too_long.to_numpy(),
            results.EMPTY: ~has_tokens(texts.set(too_long, "")).to_numpy(),
            results.TARGET_ABSENT if self.query.targets else results.NO_TARGET: self.untargeted[rows],
            results.UNKNOWN_LANGUAGE if self.query.tasks else results.UNTOLD_LANGUAGE: (
                self.unknown_language[rows] | (not self.query.tasks)
            ),
        }
        names = np.array(
            [f"{task.name} toward a target" if task.takes_target else task.name for task in self.query.tasks]
            or [LANGUAGE]
        )
        patterns, picks = results.distinct_rows(np.column_stack(missing)[rows])
        choices = [*causes, *(results.unanswered_note(names[pattern].tolist()) for pattern in patterns)]
        picks = np.select(list(causes.values()), list(range(len(causes))), len(causes) + picks)
        return notes.scatter(rows, results.chosen(choices, picks))


def _named_pairs(texts: pl.Series, targets: tuple[Target, ...]) -> tuple[pl.Series, pl.Series]:
    """Each post once for each target, whose name is null where the post does not have it."""
    count = len(targets)
    order = np.arange(count * len(texts)).reshape(count, -1).T.ravel()
    named = pl.concat([target.named_in(texts) for target in targets])[order]
    names = results.chosen([target.spellings[0] for target in targets], np.arange(len(named)) % count)
    return named, names.set(named.is_null(), None)


def answer(
    network: Network,
    query: Query,
    texts: pl.Series,
    given: pl.Series,
    targets: pl.Series | None,
    any_language: bool,
) -> Answers:
    """`texts` are the `given` posts, with those that are too long made empty."""
    pairs = None if targets is None else (texts, target_names(targets))
    if query.targets:
        pairs, posts = _named_pairs(texts, query.targets), np.arange(len(texts)).repeat(query.rows_per_post)
        shown = [target.name for target in query.targets]
        texts, given, targets = (
            texts[posts],
            given[posts],
            results.chosen(shown, np.arange(len(posts)) % len(shown)),
        )
    cascade, nothing = Cascade(network, texts, pairs), np.zeros(len(texts), bool)
    untargeted = nothing if pairs is None else pairs[1].is_null().to_numpy()
    claim = None if any_language or not query.tasks else network.manifest.languages
    unknown = cascade.languages.outside(claim) if claim else nothing
    probabilities = cascade.probabilities(query.tasks, ~(unknown | untargeted), any_language)
    languages = cascade.languages.codes() if query.language else None
    return Answers(query, given, targets, probabilities, languages, unknown, untargeted)
