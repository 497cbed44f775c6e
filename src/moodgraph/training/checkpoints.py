"""The state of an unfinished run, so that it can go on."""

import pickle
from pathlib import Path
from typing import Any

import torch

from moodgraph.errors import InputError
from moodgraph.training.job import Job

SUFFIX = ".checkpoint"


class Checkpoint:
    """One stage of a job. It holds only tensors and plain values, and does nothing without a folder."""

    def __init__(self, job: Job, stage: str) -> None:
        self._job = job
        folder = job.options.checkpoints
        name = job.options.method if job.options.start is None else f"tuned-{Path(job.options.start).name}"
        self._path = None if folder is None else Path(folder) / f"{name}.{stage}{SUFFIX}"

    def load(self) -> dict[str, Any] | None:
        if not (self._path and self._job.options.resume and self._path.exists()):
            return None
        try:
            state: dict[str, Any] = torch.load(self._path, "cpu", weights_only=True)
        except (RuntimeError, OSError, EOFError, pickle.UnpicklingError) as error:
            raise InputError(f"The checkpoint {self._path} is damaged. Train without `resume`.") from error
        if state.pop("fingerprint") != self._job.fingerprint:
            raise InputError(
                f"The checkpoint {self._path} is from other posts or options. "
                "Repeat the first command exactly, or train without `resume`."
            )
        return state

    def save(self, state: dict[str, Any]) -> None:
        if self._path:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            partial = self._path.with_suffix(f".partial{SUFFIX}")
            torch.save(state | {"fingerprint": self._job.fingerprint}, partial)
            partial.replace(self._path)


def remove_checkpoints(folder: Path) -> None:
    for path in folder.glob(f"*{SUFFIX}"):
        path.unlink()
    if folder.is_dir() and not any(folder.iterdir()):
        folder.rmdir()
