"""Keep each stage's result in a work folder, under a name that follows from its inputs."""

import hashlib
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl
import torch


@dataclass(frozen=True)
class Stage:
    """`make(*inputs)`, run once. An input is another stage, or a setting whose `repr` says all of it."""

    work: Path
    name: str
    make: Callable[..., Any]
    inputs: tuple[Any, ...]

    def __repr__(self) -> str:
        return self._key

    @cached_property
    def _key(self) -> str:
        return f"{self.name}.{hashlib.sha256(repr(self.inputs).encode()).hexdigest()[:12]}"

    @cached_property
    def result(self) -> Any:
        """A table, or a dictionary of tensors and plain values."""
        table, saved = (self.work / f"{self!r}.{suffix}" for suffix in ("parquet", "pt"))
        if not (table.exists() or saved.exists()):
            inputs = [given.result if isinstance(given, Stage) else given for given in self.inputs]
            print(f"Making {self!r}", file=sys.stderr, flush=True)
            made, partial = self.make(*inputs), self.work / f"{self!r}.partial"
            if isinstance(made, pl.DataFrame):
                made.write_parquet(partial)
            else:
                torch.save(made, partial)
            partial.replace(table if isinstance(made, pl.DataFrame) else saved)
        return pl.read_parquet(table) if table.exists() else torch.load(saved, weights_only=True)
