"""A model that scores posts."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import polars as pl

from moodgraph.arrays import Flags, Floats
from moodgraph.errors import InputError
from moodgraph.features.kinds import Features
from moodgraph.inputs import as_strings, refuse_after_fork
from moodgraph.scoring.answers import Answers, answer
from moodgraph.scoring.cascade import Cascade, Network, encode, with_members
from moodgraph.scoring.folder import MANIFEST, read_folder, write_folder
from moodgraph.scoring.folder.training_posts import among_hashed
from moodgraph.scoring.frames import column_of, table_and_texts, with_results
from moodgraph.scoring.manifest import LANGUAGE, Manifest, Task
from moodgraph.scoring.parallel import (
    CHUNK_BYTES,
    ENCODER_CHUNK_BYTES,
    chunks,
    default_threads,
    frame_parts,
    in_order,
)
from moodgraph.scoring.query import Query, TaskOption, find_task, task_names
from moodgraph.scoring.results import LONGEST_POST
from moodgraph.scoring.runtime import Runtime
from moodgraph.scoring.targets import TargetOption, target_names
from moodgraph.text.identifier import bundled_identifier

BUNDLED = Path(__file__).parents[1] / "bundled"


class BundledName(str):
    """Always means the bundled model. A plain text may also be the name of a user's folder."""


DEFAULT_MODEL = BundledName("fast")
TARGET_MODEL = BundledName("accurate")  # the default where a target is given

_UNPADDED_CHUNK_BYTES = 60_000  # enough to fill batches of one length
_CHUNK_BYTES = {"encoder": ENCODER_CHUNK_BYTES} | dict.fromkeys(
    ["sentences", "imported", "probe"], _UNPADDED_CHUNK_BYTES
)

Part = TypeVar("Part")


class Model:
    """Get one from `moodgraph.load` or `moodgraph.train`. Threads may share it.

    `tasks` names what it can answer, and `labels` holds the labels of the first task, its default.
    """

    def __init__(
        self,
        manifest: Manifest,
        files: Mapping[str, bytes],
        threads: int | None = None,
        device: str = "cpu",
        any_language: bool = False,
    ) -> None:
        if threads is not None and threads < 1:
            raise InputError(f"Cannot score on {threads} threads. Give `threads` as 1 or more.")
        self.manifest, self.files, self.any_language = manifest, files, any_language
        self.threads, self.device = threads or default_threads(), device
        self.name = manifest.about.name
        self.tasks, self.labels = task_names(manifest), list(manifest.tasks[0].labels)
        self.network = Network(manifest, files, device)
        self._chunk_bytes = _CHUNK_BYTES.get(manifest.preprocessing.kind, CHUNK_BYTES)

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.manifest, self.files, self.threads, self.device, self.any_language)

    def __repr__(self) -> str:
        name = f"{self.name!r}, " if self.name else ""
        return f"Model({name}method={self.manifest.method!r}, tasks={self.tasks}, labels={self.labels})"

    @property
    def features(self) -> Features:
        return self.network.features

    @property
    def runtime(self) -> Runtime:
        return self.network.runtime

    def task(self, name: str | None = None, with_target: bool = False) -> Task:
        """A task's `labels`, and whether it is `any_of`. By default the first task."""
        return find_task(self.manifest, name, with_target)

    def query(
        self,
        tasks: TaskOption | None = None,
        target: TargetOption | None = None,
        target_column: str | None = None,
    ) -> Query:
        """Check what `score` would be asked. The query's `columns` are those of the results."""
        refuse_after_fork()
        return Query.of(self.manifest, tasks, target, target_column)

    def score(
        self,
        posts: Any,
        text_column: str | None = None,
        *,
        tasks: TaskOption | None = None,
        target: TargetOption | None = None,
        target_column: str | None = None,
    ) -> Any:
        """The posts, then their results. pandas gives pandas, with its index; all else gives Polars.

        `tasks` names some of the model's tasks, or is "all". `target` is a name such as "Acme" or
        "Acme=@acme,AcmeCorp", a list of those, or a mapping from names to aliases; there is then a row for
        each post and target. `target_column` names a column that holds each post's own target.
        A Polars expression, as `posts`, gives an expression for a struct of the results.
        """
        query = self.query(tasks, target, target_column)
        if isinstance(posts, pl.Expr):
            return self._expression(posts, query)
        table, texts = table_and_texts(posts, text_column, target_column)
        targets = None if target_column is None else column_of(table, "target", target_column)
        return with_results(table, self.results(texts, None, query, targets), query)

    def _expression(self, texts: pl.Expr, query: Query) -> pl.Expr:
        if query.rows_per_post > 1:
            raise InputError(
                "An expression gives one row for each post. Give one `target`, or score the table."
            )
        columns = [texts.alias("text")]
        if query.target_column is not None:
            columns.append(pl.col(query.target_column).alias("target"))

        def results(posts: pl.Series) -> pl.Series:
            texts, *targets = map(as_strings, posts.struct.unnest())
            return self.results(texts, None, query, *targets).to_struct()

        kind = pl.Struct(query.columns.schema)
        return pl.struct(columns).map_batches(results, kind, is_elementwise=True).alias("mood")

    def score_frames(
        self, frames: Iterable[pl.DataFrame], text_column: str, query: Query | None = None
    ) -> Iterator[pl.DataFrame]:
        """`score` for a stream of frames, several at a time, in order."""
        asked = query or self.query()

        def scored(frame: pl.DataFrame) -> pl.DataFrame:
            named = asked.target_column
            targets = None if named is None else column_of(frame, "target", named)
            results = self.results(as_strings(frame[text_column]), 1, asked, targets)
            joined: pl.DataFrame = with_results(frame, results, asked, warn=False)
            return joined

        return self.over_frames(scored, frames)

    def over_frames(
        self, work: Callable[[pl.DataFrame], pl.DataFrame], frames: Iterable[pl.DataFrame]
    ) -> Iterator[pl.DataFrame]:
        """`work` on parts of the frames, sized for this model's speed, on its threads and in order."""
        return in_order(work, frame_parts(frames, self.threads, self._chunk_bytes), self.threads)

    def in_any_language(self) -> "Model":
        """This model without its language checks."""
        lenient = object.__new__(type(self))  # copy() would open the graphs again
        vars(lenient).update(vars(self), any_language=True)
        return lenient

    def results(
        self,
        texts: pl.Series,
        threads: int | None = None,
        query: Query | None = None,
        targets: pl.Series | None = None,
    ) -> pl.DataFrame:
        """The result columns alone, in the rows of `query.repeated`. `targets` is its target column."""
        asked = query or self.query()
        parts = self._answers(texts, threads, asked, targets, Answers.table)
        return parts[0] if len(parts) == 1 else pl.concat(parts)

    def probabilities(
        self, texts: Any, threads: int | None = None, *, task: str | None = None, target: Any = None
    ) -> Floats:
        """[posts, labels] of one task, by default the first: calibrated, and NaN for an unscored post.

        `target` is one target, as in `score`, or a column with a target for each post.
        """
        name, posts = self.task(task, target is not None).name, as_strings(texts)
        if target is None or isinstance(target, str):
            query, targets = self.query(name, target), None
        else:
            query, targets = self.query(name, target_column="target"), as_strings(target)
        return np.concatenate(self._answers(posts, threads, query, targets, lambda it: it.probabilities[0]))

    def logits(self, texts: Any, threads: int | None = None, targets: Any = None) -> Floats:
        """Its own network's output, for all its tasks, before calibration and in any language."""
        names = None if targets is None else target_names(as_strings(targets))

        def run(part: pl.Series, rows: slice) -> Floats:
            return self.runtime.run(
                encode(self.features, part, None if names is None else names[rows]), "logits"
            )

        return np.concatenate(self._in_chunks(as_strings(texts), run, threads))

    def vectors(self, texts: Any) -> Floats:
        """Each post's vector. NaN for an empty post."""
        parts = self._in_chunks(
            as_strings(texts), lambda part, _: Cascade(self.network, part).vectors(), None
        )
        return np.concatenate(parts)

    def languages(self, texts: Any) -> pl.Series:
        """Each post's ISO 639-1 code: the task `language`. Null where it cannot be told."""
        return self.results(as_strings(texts), None, self.query(LANGUAGE))[LANGUAGE]

    def trained_on(self, texts: Any) -> Flags:
        """Which posts it was made or tested with, whatever their case, punctuation, handles and links.

        The bundled models, and those saved by moodgraph 0.1, keep no record.
        """
        return among_hashed(as_strings(texts), self.files)

    def explain(self, text: str, **question: Any) -> Any:
        """Each token's effect on the prediction, and the post's graph."""
        from moodgraph.scoring.explain import explain

        return explain(self, text, **question)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the model's folder, whole or not at all."""
        write_folder(Path(folder).expanduser(), self.manifest, self.files)

    def _answers(
        self,
        texts: pl.Series,
        threads: int | None,
        query: Query,
        targets: pl.Series | None,
        take: Callable[[Answers], Part],
    ) -> list[Part]:
        if query.target_column is not None and (targets is None or len(targets) != len(texts)):
            raise InputError("There is not one target for each post. Give as many targets as posts.")

        def answered(part: pl.Series, rows: slice) -> Part:
            own = None if targets is None else targets[rows]
            return take(answer(self.network, query, part, texts[rows], own, self.any_language))

        return self._in_chunks(texts, answered, threads)

    def _in_chunks(
        self, texts: pl.Series, work: Callable[[pl.Series, slice], Part], threads: int | None
    ) -> list[Part]:
        """`work` is given each chunk, in which a post that is too long is empty, and the chunk's rows."""
        threads = threads or self.threads
        if texts.estimated_size() < min(self._chunk_bytes // 100, LONGEST_POST):
            return [work(texts, slice(None))]
        sizes = np.fmax(texts.str.len_chars().to_numpy(), 0).astype(np.int64)
        if (too_long := sizes > LONGEST_POST).any():
            texts = texts.clone().scatter(np.flatnonzero(too_long), "")
        parts = chunks(texts, sizes * ~too_long, threads, self._chunk_bytes)
        ends = np.cumsum([len(part) for part in parts]).tolist()
        jobs = [(part, slice(end - len(part), end)) for part, end in zip(parts, ends, strict=True)]
        return list(in_order(lambda job: work(*job), jobs, min(threads, len(parts))))


def _adjusted(model: Model, changes: Mapping[str, Any]) -> Manifest:
    allowed = getattr(model.features, "adjustable", ())
    if unknown := [name for name in changes if name not in allowed]:
        raise InputError(
            f"This model has no setting {unknown[0]!r} to change. It has: {', '.join(allowed) or 'none'}."
        )
    preprocessing = model.manifest.preprocessing.replace(settings=model.features.settings() | dict(changes))
    return model.manifest.replace(preprocessing=preprocessing)


def bundled_names() -> list[str]:
    return sorted(BundledName(path.parent.name) for path in BUNDLED.glob(f"*/{MANIFEST}"))


def bundled_manifest(name: str) -> Manifest:
    """What a bundled model says about itself, without reading its weights."""
    return read_folder(BUNDLED / name, with_files=False)[0]


def _folder_of(model: str | os.PathLike[str]) -> Path:
    folder = Path(model).expanduser()
    if isinstance(model, BundledName):
        return BUNDLED / model
    if model in bundled_names():
        if (folder / MANIFEST).exists() and not folder.samefile(BUNDLED / model):
            raise InputError(
                f"{model!r} is both a bundled model and a model folder here. "
                f"Write ./{model} for the folder, or rename the folder to use the bundled model."
            )
        return BUNDLED / model
    if not os.path.isdir(folder):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
        raise InputError(
            f"There is no model folder {os.fspath(model)!r}. "
            f"Name a folder made by `moodgraph train`, or a bundled model: {', '.join(bundled_names())}."
        )
    return folder


def _read_whole(folder: Path) -> tuple[Manifest, dict[str, bytes]]:
    """The package holds each bundled model once, so one that is a member of another is only named there."""
    manifest, files = read_folder(folder)
    named = {member: name for member, name in manifest.members.items() if isinstance(name, str)}
    found = {member: _read_whole(_folder_of(BundledName(Path(name).name))) for member, name in named.items()}
    return with_members(manifest, files, **found)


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
    folder = _folder_of(model)
    manifest, files = _read_whole(folder)
    opened = Model(manifest, files, threads, device, any_language)
    if preprocessing:
        opened = Model(_adjusted(opened, preprocessing), files, threads, device, any_language)
    if preprocessing or device != "cpu" or not opened.network.is_encoder:
        _ = opened.features, opened.runtime
    if manifest.languages and not any_language:
        bundled_identifier()  # now, and not in the first batch
    opened.name = opened.name or folder.resolve().name
    return opened


_bundled = cache(load)


def default_model(with_target: bool = False) -> str:
    """The bundled model to use where none is named."""
    return TARGET_MODEL if with_target else DEFAULT_MODEL


def as_model(model: Model | str | os.PathLike[str] | None, with_target: bool = False) -> Model:
    """Bundled models are opened once. A folder is read every time, since it may have been retrained."""
    if isinstance(model, Model):
        return model
    name = default_model(with_target) if model is None else model
    return _bundled(folder) if (folder := _folder_of(name)).parent == BUNDLED else load(name)


def score(
    posts: Any,
    model: Model | str | os.PathLike[str] | None = None,
    text_column: str | None = None,
    *,
    tasks: TaskOption | None = None,
    target: TargetOption | None = None,
    target_column: str | None = None,
) -> Any:
    """Score a list, array, column or table of posts, as `Model.score` does.

    The model is `fast` by default, or `accurate` where there is a target.
    """
    scorer = as_model(model, target is not None or target_column is not None)
    return scorer.score(posts, text_column, tasks=tasks, target=target, target_column=target_column)
