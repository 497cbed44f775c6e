"""Which posts a comparison trains on and tests on. A post's duplicates are never on the other side."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from moodgraph.arrays import Flags, Ints
from moodgraph.errors import InputError
from moodgraph.inputs import as_strings
from moodgraph.labels import class_numbers, joined_labels, label_flags, no_label_notice
from moodgraph.training.data.given import Examples
from moodgraph.training.data.prepare import class_names, distinct_labels, strata, usable_rows
from moodgraph.training.data.split import fold_numbers, repeats

SWEEP_TENTHS = range(3, 10)


@dataclass(frozen=True)
class Split:
    train: Flags  # over `Posts.training`
    test: Flags  # over `Posts.tested`


class Posts:
    """The usable rows, each with `row`, `text` and `label`. Without test posts, `tested` is `training`.

    `truth` holds the tested posts' class numbers or, with `multi_label`, flags for each label.
    """

    def __init__(
        self,
        texts: Any,
        labels: Any,
        test: tuple[Any, Any] | None,
        columns: Mapping[str, Any],
        label_map: Mapping[str, str] | None,
        multi_label: bool = False,
    ) -> None:
        self.multi_label = multi_label
        self.notes: list[str] = []
        self.has_test = test is not None
        self.training, given = self._usable(texts, labels, label_map, "rows")
        self.labels, self.tested = class_names(self.training["label"]), self.training
        if test is not None:
            self.tested, given = self._usable(*test, label_map, "test rows")
            self._drop_repeats()
        self.truth: Any = (label_flags if multi_label else class_numbers)(self.tested["label"], self.labels)
        self.columns = {name: as_strings(values) for name, values in columns.items()}
        for name, values in self.columns.items():
            if len(values) != given:
                raise InputError(f"The slice {name!r} has {len(values):,} values. Give one per tested post.")
            self.columns[name] = values[self.tested["row"]]

    def _usable(
        self, texts: Any, labels: Any, label_map: Mapping[str, str] | None, noun: str
    ) -> tuple[pl.DataFrame, int]:
        texts = as_strings(texts)
        rows = usable_rows(Examples(texts, labels), label_map, self.multi_label)
        if len(rows) < len(texts):
            self.notes.append(f"Left out {len(texts) - len(rows):,} {noun} without a label or a usable text.")
        self.notes += filter(None, [no_label_notice(joined_labels(labels), label_map)])
        return rows, len(texts)

    def _drop_repeats(self) -> None:
        if self.tested.is_empty():
            raise InputError("No test post has both a text and a label. Check `test` and `label_column`.")
        repeated = repeats(self.training["text"], self.tested["text"])
        self.training = self.training.filter(~repeated)
        if len(distinct_labels(self.training["label"])) < len(self.labels):
            raise InputError(
                "The test posts repeat every training post of a class. Test on other posts, or use `folds`."
            )
        if repeated.any():
            self.notes.append(f"Left out {repeated.sum():,} training posts that repeat a test post.")

    def _folds(self, folds: int, seed: int) -> Ints:
        classes, names = strata(self.training, self.labels, max(folds, 4))
        return fold_numbers(self.training["text"], classes, names, folds, seed)

    def _split(self, train: Flags) -> Split:
        return Split(train, np.ones(len(self.tested), bool) if self.has_test else ~train)

    def splits(self, folds: int, seed: int) -> list[Split]:
        """Together they test every post once."""
        if self.has_test:
            return [self._split(np.ones(len(self.training), bool))]
        if folds < 2:
            raise InputError(f"Cannot compare on {folds} folds. Give 2 or more, or use `test`.")
        numbers = self._folds(folds, seed)
        return [self._split(numbers != fold) for fold in range(folds)]

    def sweep(self, seed: int) -> dict[float, Split]:
        """By the share that is trained on. Each share holds the smaller ones."""
        numbers = self._folds(10, seed)
        return {tenths / 10: self._split(numbers < tenths) for tenths in SWEEP_TENTHS}
