"""A model that scores posts."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from moodgraph.arrays import Floats, softmax
from moodgraph.errors import InputError
from moodgraph.features.kinds import restore_features
from moodgraph.inputs import as_strings
from moodgraph.scoring.card import model_card
from moodgraph.scoring.cascade import Cascade, partner_files, with_partner
from moodgraph.scoring.folder import Manifest, read_folder, write_folder
from moodgraph.scoring.frames import table_and_texts, with_results
from moodgraph.scoring.parallel import (
    CHUNK_BYTES,
    ENCODER_CHUNK_BYTES,
    chunks,
    default_threads,
    frame_parts,
    in_order,
)
from moodgraph.scoring.results import LONGEST_POST, renamings, result_table
from moodgraph.scoring.runtime import Runtime
from moodgraph.text.languages import in_other_language, in_other_script
from moodgraph.text.tokens import tokenise

BUNDLED = Path(__file__).parents[1] / "bundled"
DEFAULT_MODEL = "fast"


class Model:
    """Get one from `moodgraph.load` or `moodgraph.train`. Threads may share it."""

    def __init__(
        self, manifest: Manifest, files: Mapping[str, bytes], threads: int | None = None, device: str = "cpu"
    ) -> None:
        if threads is not None and threads < 1:
            raise InputError(f"Cannot score on {threads} threads. Give 1 or more.")
        self.manifest, self.files = manifest, files
        self.threads, self.device = threads or default_threads(), device
        self.labels: list[str] = list(manifest["labels"])
        self.features = restore_features(manifest["preprocessing"], files)
        self.runtime = Runtime(files, device)
        self._chunk_bytes = ENCODER_CHUNK_BYTES if self.features.kind == "encoder" else CHUNK_BYTES
        self.handover: Cascade | None = None
        if settings := manifest.get("handover"):
            self.handover = Cascade(settings, files)
            self._partner = Model(settings["partner"], partner_files(files), threads, device)

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.manifest, self.files, self.threads, self.device)

    def __repr__(self) -> str:
        return f"Model(method={self.manifest['method']!r}, labels={self.labels})"

    def score(self, posts: Any, text_column: str | None = None) -> Any:
        """The posts, then their results. pandas gives pandas, with its index; all else gives Polars."""
        table, texts = table_and_texts(posts, text_column)
        return with_results(table, self.results(texts), self.labels)

    def score_frames(self, frames: Iterable[pl.DataFrame], text_column: str) -> Iterator[pl.DataFrame]:
        """`score` for a stream of frames, several at a time, in order."""

        def scored(frame: pl.DataFrame) -> pl.DataFrame:
            results = self.results(as_strings(frame[text_column]), threads=1)
            return frame.rename(renamings(frame.columns, self.labels)).hstack(results)

        return self.over_frames(scored, frames)

    def over_frames(
        self, work: Callable[[pl.DataFrame], pl.DataFrame], frames: Iterable[pl.DataFrame]
    ) -> Iterator[pl.DataFrame]:
        """`work` on parts of the frames, sized for this model's speed, on its threads and in order."""
        return in_order(work, frame_parts(frames, self.threads, self._chunk_bytes), self.threads)

    def in_any_language(self) -> "Model":
        """This model without its language check."""
        lenient = object.__new__(type(self))  # copy() would open the graphs again
        vars(lenient).update(vars(self), manifest=self.manifest | {"languages": {}})
        return lenient

    def results(self, texts: pl.Series, threads: int | None = None) -> pl.DataFrame:
        """The result columns alone."""
        return result_table(texts, self.probabilities(texts, threads), self.labels)

    def probabilities(self, texts: Any, threads: int | None = None) -> Floats:
        """[posts, labels], calibrated. NaN for an unscored post."""
        return self._run(as_strings(texts), partial(self._shares, self.manifest.get("languages")), threads)

    def logits(self, texts: Any, threads: int | None = None) -> Floats:
        """The network's output before calibration, whatever the post's language."""
        return self._run(as_strings(texts), partial(self._output, "logits"), threads)

    def vectors(self, texts: Any) -> Floats:
        """Each post's vector, as the classifier's last layer sees it. NaN for an empty post."""
        return self._run(as_strings(texts), partial(self._output, "vector"), None)

    def explain(self, text: str) -> Any:
        """Each token's effect on the prediction, and the post's graph."""
        from moodgraph.scoring.explain import explain

        return explain(self, text)

    def save(self, folder: str | os.PathLike[str]) -> None:
        write_folder(Path(folder).expanduser(), self.manifest, self.files, model_card(self.manifest))

    def _run(self, texts: pl.Series, work: Callable[[pl.Series], Floats], threads: int | None) -> Floats:
        threads = threads or self.threads
        if texts.estimated_size() < self._chunk_bytes // 100:
            return work(texts)
        sizes = np.fmax(texts.str.len_chars().to_numpy(), 0).astype(np.int64)
        if (too_long := sizes > LONGEST_POST).any():
            texts = texts.clone().scatter(np.flatnonzero(too_long), "")
        parts = chunks(texts, sizes * ~too_long, threads, self._chunk_bytes)
        return np.concatenate(list(in_order(work, parts, min(threads, len(parts)))))

    def _output(self, output: str, texts: pl.Series) -> Floats:
        return self.runtime.run(self.features.encode(texts), output)

    def _shares(self, languages: Mapping[str, Any] | None, texts: pl.Series) -> Floats:
        if self.handover is None:
            return self._calibrated(languages, texts)
        first = self._partner._shares(languages, texts)
        return self.handover.mixed(texts, first, partial(self._calibrated, None))

    def _calibrated(self, languages: Mapping[str, Any] | None, texts: pl.Series) -> Floats:
        encoded, calibration = self.features.encode(texts), self.manifest["calibration"]
        logits = self.runtime.run(encoded, "logits").astype(np.float64)
        if languages:
            tokens = getattr(encoded, "tokens", None) or tokenise(texts)
            logits[in_other_script(tokens, languages["scripts"])] = np.nan
            if "codes" in languages and encoded.word_list:
                logits[in_other_language(tokens, encoded.word_list.vocabulary, languages["codes"])] = np.nan
        return softmax(logits / calibration["temperature"] + calibration["bias"])


def _adjusted(model: Model, changes: Mapping[str, Any]) -> Model:
    allowed = getattr(model.features, "adjustable", ())
    if unknown := [name for name in changes if name not in allowed]:
        raise InputError(
            f"This model has no setting {unknown[0]!r} to change. It has: {', '.join(allowed) or 'none'}."
        )
    preprocessing = {"kind": model.features.kind, "settings": model.features.settings() | dict(changes)}
    return Model(model.manifest | {"preprocessing": preprocessing}, model.files, model.threads, model.device)


def bundled_names() -> list[str]:
    return sorted(path.parent.name for path in BUNDLED.glob("*/model.json"))


def load(
    model: str | os.PathLike[str] = DEFAULT_MODEL,
    *,
    threads: int | None = None,
    device: str = "cpu",
    preprocessing: Mapping[str, Any] | None = None,
    any_language: bool = False,
) -> Model:
    """Open a bundled model by name, or a model folder. Never downloads.

    `preprocessing` changes the settings that need no retraining, such as node expansion.
    `any_language` scores even the posts that seem to be in a language that the model does not know.
    """
    folder = BUNDLED / model if model in bundled_names() else Path(model).expanduser()
    if not os.path.isdir(folder):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
        raise InputError(
            f"There is no model folder {os.fspath(model)!r}. "
            f"Name a folder made by `moodgraph train`, or a bundled model: {', '.join(bundled_names())}."
        )
    manifest, files = read_folder(folder)
    # The package holds a bundled partner only once, and names it.
    if isinstance(partner := manifest.get("handover", {}).get("partner"), str) and partner in bundled_names():
        manifest, files = with_partner(manifest, files, read_folder(BUNDLED / partner))
    opened = Model(manifest, files, threads, device)
    opened = _adjusted(opened, preprocessing) if preprocessing else opened
    return opened.in_any_language() if any_language else opened


_bundled = cache(load)


def as_model(model: Model | str | os.PathLike[str]) -> Model:
    """Bundled models are opened once. A folder is read every time, since it may have been retrained."""
    if isinstance(model, Model):
        return model
    return _bundled(model) if model == DEFAULT_MODEL or model in bundled_names() else load(model)


def score(
    posts: Any, model: Model | str | os.PathLike[str] = DEFAULT_MODEL, text_column: str | None = None
) -> Any:
    """Score a list, array, column or table of posts. See `Model.score`."""
    return as_model(model).score(posts, text_column)
