"""What is asked of a model: which of its tasks, and toward which targets."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from moodgraph.errors import InputError
from moodgraph.scoring.manifest import LANGUAGE, Manifest, Task
from moodgraph.scoring.results import ResultColumns, TaskColumns
from moodgraph.scoring.targets import Target, TargetOption, parse_targets

TaskOption = str | Iterable[str]  # names, which one text may join with commas; or "all"


def task_names(manifest: Manifest) -> list[str]:
    return [*dict.fromkeys(task.name for task in manifest.tasks), LANGUAGE]


def find_task(manifest: Manifest, name: str | None, with_target: bool) -> Task:
    """By name, or else the first. Given a target, the kind that takes one, if there is one."""
    name = manifest.tasks[0].name if name is None else name
    if task := manifest.task(name, with_target) or manifest.task(name):
        return task
    if manifest.task(name, takes_target=True):
        raise InputError("This model judges a post toward a target. Give `target` or `target_column`.")
    if name == LANGUAGE:
        raise InputError(f"The task {name} has no probabilities. Name another.")
    known = ", ".join(task_names(manifest))
    raise InputError(f"This model has no task {name[:40]!r}. Give `tasks` some of {known}, or all.")


def _wanted(manifest: Manifest, tasks: TaskOption | None) -> list[str]:
    known = task_names(manifest)
    if tasks is None:
        return known[:1]
    entries = [tasks] if isinstance(tasks, str) or not isinstance(tasks, Iterable) else tasks
    typed = [name.strip().lower() for entry in entries for name in str(entry).split(",") if name.strip()]
    if unknown := [name for name in typed or [""] if name not in (*known, "all")]:
        return unknown
    return [name for name in known if name in typed or "all" in typed]


@dataclass(frozen=True)
class Query:
    """Get one from `Model.query`, which checks it. It needs no model once it is made."""

    tasks: tuple[Task, ...]  # in the model's order
    default_task: str
    language: bool = False
    targets: tuple[Target, ...] = ()
    target_column: str | None = None

    @classmethod
    def of(
        cls,
        manifest: Manifest,
        tasks: TaskOption | None = None,
        target: TargetOption | None = None,
        target_column: str | None = None,
    ) -> Self:
        if target is not None and target_column is not None:
            raise InputError("`target` and `target_column` exclude each other. Give one.")
        targets = () if target is None else parse_targets(target)
        with_target, names = bool(targets) or target_column is not None, _wanted(manifest, tasks)
        found = tuple(find_task(manifest, name, with_target) for name in names if name != LANGUAGE)
        if with_target and not any(task.takes_target for task in found):
            if able := [task.name for task in manifest.tasks if task.takes_target]:
                raise InputError(
                    f"Only {able[0]} takes a target. Add it to `tasks`, or leave out the target."
                )
            raise InputError(
                "This model takes no target. Give `model` as accurate, or one trained on targets."
            )
        return cls(found, manifest.tasks[0].name, LANGUAGE in names, targets, target_column)

    @property
    def has_target(self) -> bool:
        return bool(self.targets) or self.target_column is not None

    @property
    def rows_per_post(self) -> int:
        return max(len(self.targets), 1)

    @cached_property
    def columns(self) -> ResultColumns:
        tasks = (TaskColumns(t.name, t.labels, t.any_of, t.name == self.default_task) for t in self.tasks)
        return ResultColumns(tuple(tasks), self.language, self.has_target)

    def repeated(self, frame: pl.DataFrame) -> pl.DataFrame:
        """A table of posts with a row for each result: each post's rows follow one another."""
        return frame if self.rows_per_post == 1 else frame[np.arange(len(frame)).repeat(self.rows_per_post)]
