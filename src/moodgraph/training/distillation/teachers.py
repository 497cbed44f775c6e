"""A teacher's probabilities for unlabelled posts, cached so that a stopped run loses little."""

import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import polars as pl

from moodgraph.arrays import Floats
from moodgraph.progress import progress_bar
from moodgraph.scoring.folder import MANIFEST
from moodgraph.scoring.model import Model, as_model, bundled_names
from moodgraph.text.normalise import anonymise
from moodgraph.training.checkpoints import SUFFIX
from moodgraph.training.loop import pick_device
from moodgraph.training.measuring import thresholds_of
from moodgraph.training.options import TrainOptions
from moodgraph.training.pretrained import Classifier

_BLOCK = 2000  # posts per cached file


class Teacher(NamedTuple):
    labels: list[str]
    identity: bytes  # changes when its answers would
    probabilities: Callable[[pl.Series], Floats]
    thresholds: tuple[float, ...] = ()  # where any number of labels may hold


def _hugging_face_teacher(name: str, options: TrainOptions) -> Teacher:
    classifier = Classifier.open(name, options.multi_label)
    digest = hashlib.sha256(msgspec.json.encode(classifier.calibration))
    for weight in classifier.network.state_dict().values():
        digest.update(weight.contiguous().numpy().tobytes())
    classifier.network.to(pick_device(options.device))

    def probabilities(texts: pl.Series) -> Floats:
        return classifier.probabilities(anonymise(texts).to_list())  # a student sees no handle or link

    return Teacher(classifier.labels, digest.digest(), probabilities, thresholds_of(classifier.calibration))


def open_teacher(teacher: Model | str | os.PathLike[str], options: TrainOptions) -> Teacher:
    """One of our models, or a Hugging Face text classifier by folder or hub name."""
    if isinstance(teacher, Model) or teacher in bundled_names() or (Path(teacher) / MANIFEST).exists():
        model = as_model(teacher)
        digest = hashlib.sha256(msgspec.json.encode([model.manifest, model.any_language], order="sorted"))
        for name in sorted(model.files):
            digest.update(model.files[name])
        return Teacher(
            model.labels, digest.digest(), model.probabilities, thresholds_of(model.task().calibration)
        )
    return _hugging_face_teacher(os.fspath(teacher), options)


def taught(teacher: Teacher, texts: pl.Series, options: TrainOptions) -> Floats:
    """Cached blocks are found by teacher and content, so they are reused whenever they are right."""
    blocks = [np.zeros((0, len(teacher.labels)), np.float32)]
    with progress_bar("Labelling", options.verbose) as show:
        for start in range(0, len(texts), _BLOCK):
            show(start / len(texts), f"{start:,} posts")
            block = texts[start : start + _BLOCK]
            if options.checkpoints is None:
                blocks.append(teacher.probabilities(block))
                continue
            key = hashlib.sha256(teacher.identity + json.dumps(block.to_list()).encode()).hexdigest()
            path = Path(options.checkpoints) / f"teacher.{key[:32]}{SUFFIX}"
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                partial = path.with_suffix(f".partial{SUFFIX}")
                with partial.open("wb") as file:
                    np.save(file, teacher.probabilities(block))
                partial.replace(path)
            blocks.append(np.load(path))
    return np.concatenate(blocks).astype(np.float32)
