"""Count results as they pass, for a closing summary that accounts for every post."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import polars as pl

from moodgraph.display import printable
from moodgraph.io import Notices
from moodgraph.scoring.manifest import LANGUAGE
from moodgraph.scoring.model import TARGET_MODEL, Model, bundled_manifest, bundled_names
from moodgraph.scoring.query import Query
from moodgraph.scoring.results import NOTE, SEPARATOR, TARGET, TARGET_ABSENT, UNKNOWN_LANGUAGE, TaskColumns
from moodgraph.text.languages import language_name

_MOST_SHOWN = 8  # labels or languages in a line


def _counted(cells: pl.Series) -> dict[str, int]:
    return dict(cells.drop_nulls().rename("cell").value_counts().iter_rows())


def _proportions(labels: tuple[str, ...], predictions: Counter[str], any_of: bool = False) -> str:
    counts: Counter[str] = Counter(dict.fromkeys(labels, 0))
    for prediction, count in sorted(predictions.items()):
        for label in filter(None, prediction.split(SEPARATOR)) if any_of else [prediction]:
            counts[label] += count
    shown = counts.items() if labels and len(counts) <= _MOST_SHOWN else counts.most_common(_MOST_SHOWN)
    listed = ", ".join(f"{printable(label)} {count / predictions.total():.1%}" for label, count in shown)
    return listed + ", ..." * (len(counts) > _MOST_SHOWN)


def unscored_languages_notice(codes: Mapping[str | None, int], model: Model | None) -> str | None:
    """Name the unscored posts' languages, counted from `Model.languages`, and those that `accurate` reads."""
    ranked = sorted(((count, code) for code, count in codes.items() if code), key=lambda it: (-it[0], it[1]))
    if not ranked:
        return None
    shown, others = ranked[:_MOST_SHOWN], sum(codes.values()) - sum(n for n, _ in ranked[:_MOST_SHOWN])
    listed = [f"{language_name(code)} {count:,}" for count, code in shown] + [f"others {others:,}"] * bool(
        others
    )
    notice = f"The unscored languages seem to be: {', '.join(listed)}."
    claim = bundled_manifest(TARGET_MODEL).languages
    if model is not None and (model.name == TARGET_MODEL or model.name not in bundled_names()):
        return notice
    read = [language_name(code) for _, code in shown if code in claim.get("codes", ())]
    return f"{notice} The model accurate reads {', '.join(read) or 'none of those named'}."


class Tally:
    """A post counts as scored if any of its rows has an answer to any task."""

    def __init__(self, model: Model, query: Query) -> None:
        self.posts = 0
        self._model, self._query = model, query
        self._tasks = query.columns.tasks or (TaskColumns(LANGUAGE, (), default=False),)
        self._unscored: Counter[str] = Counter()
        self._partly: Counter[str] = Counter()
        self._languages: Counter[str | None] = Counter()
        self._predictions: dict[tuple[str, str], Counter[str]] = {}

    def add(self, scored: pl.DataFrame, text_column: str) -> None:
        step = self._query.rows_per_post
        answered = np.any([scored[task.prediction].is_not_null().to_numpy() for task in self._tasks], axis=0)
        # Of a post's rows, the one that says most: an answer, or else a reason other than an absent target.
        telling = 2 * answered + scored[NOTE].ne_missing(TARGET_ABSENT).to_numpy()
        rows = np.arange(0, len(scored), step) + telling.reshape(-1, step).argmax(axis=1)
        notes, answered = scored[NOTE][rows], answered[rows]
        self.posts += len(rows)
        self._unscored.update(_counted(notes.filter(~answered)))
        self._partly.update(_counted(notes.filter(answered)))
        if len(unknown := rows[notes.eq_missing(UNKNOWN_LANGUAGE).to_numpy()]):
            self._languages.update(self._model.languages(scored[text_column][unknown]))
        for place in range(step):
            part = scored.gather_every(step, place) if step > 1 else scored
            toward = part[TARGET][0] if self._query.targets and len(part) else ""
            for name in [task.prediction for task in self._query.columns.tasks] + [
                LANGUAGE
            ] * self._query.language:
                self._predictions.setdefault((toward, name), Counter()).update(_counted(part[name]))

    def summary(self, notices: Notices) -> str:
        """With all that the reader has left out. It fails if no post at all could be read."""
        for note, count in self._unscored.most_common():
            notices.leave_out(f"Unscored, {note}", count)
        tasks = {task.prediction: task for task in self._query.columns.tasks}
        headline, lines = "", []
        for (toward, name), predictions in self._predictions.items():
            task, posts = tasks.get(name, TaskColumns(LANGUAGE, ())), predictions.total()
            proportions = _proportions(task.labels, predictions, task.any_of) if posts else ""
            if name == "prediction" and not toward:
                headline = proportions
                continue
            subject = f"Toward {printable(toward)}" if name == "prediction" else name.capitalize()
            naming = f" with {printable(toward)}" if toward and name != "prediction" else ""
            lines.append(f"{subject}, in {posts:,} posts{naming}{proportions and ': '}{proportions}.")
        lines += [f"Scored, but {note}: {count:,}" for note, count in self._partly.most_common()]
        summary = notices.summary("Scored", self.posts - self._unscored.total(), headline)
        return "\n".join(
            filter(None, [summary, unscored_languages_notice(self._languages, self._model), *lines])
        )
