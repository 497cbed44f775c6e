"""The result columns: their names, their values, and how to tell them in a scored table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress, takewhile
from typing import Any, Self

import numpy as np
import polars as pl

from moodgraph.arrays import Floats, Ints
from moodgraph.labels import label_key
from moodgraph.scoring.manifest import LANGUAGE, AnyOf, Task

LONGEST_POST = 30_000  # characters
EMPTY = "no text"
TOO_LONG = f"longer than {LONGEST_POST:,} characters"
UNKNOWN_LANGUAGE = "in a language that the model does not know"
UNTOLD_LANGUAGE = "its language cannot be told"
NO_TARGET = "no target"
TARGET_ABSENT = "does not name the target"
TARGET, NOTE = "target", "note"
SEPARATOR = ";"  # between the labels that hold together
_DECIMALS = 6  # later digits are float32 noise


def polar_labels(labels: Sequence[str]) -> tuple[int, int] | None:
    """Where `positive` and `negative` stand, if both do."""
    keys = [label_key(label) for label in labels]
    return (keys.index("positive"), keys.index("negative")) if {"positive", "negative"} <= {*keys} else None


def default_task_name(labels: Sequence[str]) -> str:
    """What the task of a model that was trained on these labels is called."""
    return "sentiment" if polar_labels(labels) else "label"


def unanswered_note(tasks: Sequence[str]) -> str:
    """For a post that the model reads, but in whose language it does not answer these tasks."""
    return f"no {' or '.join(filter(None, [', '.join(tasks[:-1]), *tasks[-1:]]))} in this language"


def chosen(choices: Sequence[str | None], picks: Ints, name: str = "") -> pl.Series:
    return pl.Series(name, choices, pl.String)[picks]


def as_numbers(cells: pl.Series) -> pl.Series:
    """A column of probabilities, which a spreadsheet may have saved with decimal commas."""
    if cells.dtype.is_numeric():
        return cells.cast(pl.Float64)
    return cells.cast(pl.String).str.strip_chars().str.replace(",", ".").cast(pl.Float64, strict=False)


@dataclass(frozen=True)
class TaskColumns:
    """One task's columns. Those of a model's first task, its default, do not carry the task's name."""

    name: str
    labels: tuple[str, ...]
    any_of: bool = False
    default: bool = True

    @property
    def prediction(self) -> str:
        return "prediction" if self.default else self.name

    @property
    def probabilities(self) -> list[str]:
        return [f"{'p' if self.default else self.name}_{label}" for label in self.labels]

    @property
    def poles(self) -> tuple[int, int] | None:
        """Where `positive` and `negative` stand, if there is a column `polarity`."""
        return polar_labels(self.labels) if self.default and not self.any_of else None

    @property
    def names(self) -> list[str]:
        confidence, polarity = ["confidence"] * self.default, ["polarity"] * bool(self.poles)
        return [self.prediction, *confidence, *self.probabilities, *polarity]

    def values(self, task: Task, probabilities: Floats) -> list[pl.Series]:
        """The columns of `names`. A row of NaN marks a post without an answer."""
        rounded = probabilities.round(_DECIMALS)
        unscored = np.isnan(rounded[:, 0])
        if isinstance(task.calibration, AnyOf):
            holds = rounded >= task.calibration.thresholds
            prediction = _listed(self.labels, holds).set(pl.Series(unscored), None)
            confidence = np.where(holds, rounded, 1 - rounded).min(axis=1).round(_DECIMALS)
        else:
            best = np.where(unscored, len(self.labels), rounded.argmax(axis=1))
            prediction, confidence = chosen([*self.labels, None], best), rounded.max(axis=1)
        numbers = [confidence] * self.default + list(rounded.T)
        if poles := self.poles:
            numbers.append((rounded[:, poles[0]] - rounded[:, poles[1]]).round(_DECIMALS))
        columns = [prediction, *(pl.Series(column, nan_to_null=True) for column in numbers)]
        return [column.alias(name) for name, column in zip(self.names, columns, strict=True)]


def distinct_rows(flags: Any) -> tuple[Any, Ints]:
    """The distinct rows of a matrix of flags, and which of them each row is."""
    packed = np.ascontiguousarray(np.packbits(flags, axis=1))
    keys = packed[:, 0] if packed.shape[1] == 1 else packed.view(f"V{packed.shape[1]}")[:, 0]
    _, first, picks = np.unique(keys, return_index=True, return_inverse=True)
    return flags[first], picks


def _listed(labels: Sequence[str], holds: Any) -> pl.Series:
    patterns, picks = distinct_rows(holds)
    return chosen([SEPARATOR.join(compress(labels, row)) for row in patterns], picks)


@dataclass(frozen=True)
class ResultColumns:
    """All the columns that scoring adds: `target`, those of each task, `language` and `note`."""

    tasks: tuple[TaskColumns, ...]
    language: bool = False
    target: bool = False

    @property
    def names(self) -> list[str]:
        of_tasks = [name for task in self.tasks for name in task.names]
        return [*[TARGET] * self.target, *of_tasks, *[LANGUAGE] * self.language, NOTE]

    @property
    def schema(self) -> dict[str, type[pl.DataType]]:
        texts = {TARGET, LANGUAGE, NOTE, *(task.prediction for task in self.tasks)}
        return {name: pl.String if name in texts else pl.Float64 for name in self.names}

    @classmethod
    def find(cls, table: pl.DataFrame) -> Self | None:
        """The results in a scored table, or in its first rows. The table may lack some of their `names`."""
        columns = table.columns
        tasks = [task] if (task := _default_task(table)) else []
        first = columns.index("prediction") if tasks else 0
        # Columns such as `emotion` and `emotion_joy` may be a user's own, unless they run up to our note.
        end = columns.index(NOTE) if NOTE in columns else 0
        language = end > 0 and columns[end - 1] == LANGUAGE
        others: list[TaskColumns] = []
        end -= language
        while task := _task_ending_at(table, columns[first:end]):
            others.insert(0, task)
            end -= len(task.names)
        if not (tasks or others):
            return None
        before = columns[: first if tasks else end]
        return cls((*tasks, *others), language, before[-1:] == [TARGET])

    def renamings(self, columns: Iterable[Any]) -> dict[str, str]:
        """New names for input columns that would clash with a result. Spreadsheets and SQL ignore case."""
        names = [name for name in columns if isinstance(name, str)]
        results = {name.lower() for name in self.names}
        taken = results | {name.lower() for name in names}
        moved = {}
        for name in names:
            if name.lower() in results:
                moved[name] = name
                while moved[name].lower() in taken:
                    moved[name] = f"input_{moved[name]}"
                taken.add(moved[name].lower())
        return moved


def _probabilities(table: pl.DataFrame, names: Sequence[str]) -> Floats:
    """Of the rows that have any."""
    numbers = np.column_stack([as_numbers(table[name]).to_numpy() for name in names])
    answered: Floats = np.nan_to_num(numbers[~np.isnan(numbers).all(axis=1)])
    return answered


def _add_up(table: pl.DataFrame, names: Sequence[str]) -> bool:
    return bool(np.allclose(_probabilities(table, names).sum(axis=1), 1, atol=0.02))


def _lists_labels(table: pl.DataFrame, prediction: str, labels: Sequence[str], probability: str) -> bool:
    """Whether some answered row names no label, or several."""
    cells = table[prediction].cast(pl.String).filter(as_numbers(table[probability]).is_not_null())
    return any(cell not in labels and (not cell or SEPARATOR in cell) for cell in cells.unique())


def _default_task(table: pl.DataFrame) -> TaskColumns | None:
    if "prediction" not in table.columns:
        return None
    following = [
        name for name in table.columns[table.columns.index("prediction") + 1 :] if name != "confidence"
    ]
    names = list(takewhile(lambda name: name.startswith("p_"), following))
    if len(names) < 2:  # someone has moved the columns
        names = [name for name in table.columns if name.startswith("p_")]
    if len(names) < 2:
        return None
    any_of = False
    if not _add_up(table, names):
        any_of = _lists_labels(table, "prediction", [name[2:] for name in names], names[0])
        # A column of the user's own, such as p_value, is told by the others adding up without it.
        fewer = ([name for name in names if name != own] for own in reversed(names))
        if not any_of and len(names) > 2:
            names = next((some for some in fewer if _add_up(table, some)), names)
    labels = tuple(name[2:] for name in names)
    return TaskColumns(default_task_name(labels), labels, any_of)


def _task_ending_at(table: pl.DataFrame, columns: Sequence[str]) -> TaskColumns | None:
    name = columns[-1].partition("_")[0] if columns else ""
    names = list(takewhile(lambda column: column.startswith(f"{name}_"), reversed(columns)))[::-1]
    if len(names) < 2 or columns[-len(names) - 1 : -len(names)] != [name]:
        return None
    labels = tuple(column.removeprefix(f"{name}_") for column in names)
    any_of = not _add_up(table, names) or _lists_labels(table, name, labels, names[0])
    return TaskColumns(name, labels, any_of, default=False)


def renaming_notices(moved: dict[str, str]) -> list[str]:
    return [f"The input column {old!r} is now {new!r}: a result has its name." for old, new in moved.items()]
