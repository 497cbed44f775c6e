"""Train and score the multi-view benchmarks' models, keeping all finished work in a cache folder."""

import pickle
import time
from collections.abc import Callable
from dataclasses import astuple, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import joblib
import numpy as np
import polars as pl

import moodgraph
from benchmarks.common import data_folder
from moodgraph.arrays import Ints
from moodgraph.features.paper import dependency
from moodgraph.scoring.model import Model
from moodgraph.text.normalise import duplicate_keys
from moodgraph.text.tokens import Tokens, split
from moodgraph.training.data.prepare import readable
from moodgraph.training.data.split import held_out
from moodgraph.training.embeddings import start_vectors
from moodgraph.training.methods import multiview

LABELS = ["negative", "neutral", "positive"]


def _read(name: str) -> pl.DataFrame:
    return pl.read_parquet(data_folder() / "posts" / f"{name}.parquet")


@cache
def training_posts(data: str) -> pl.DataFrame:
    if data == "hinglish":
        return _read("sentimix_hinglish").filter(pl.col("split") != "test")
    parts = [f"{data}-{part}" for part in ("train", "dev", "devtest")]
    return _read("semeval").filter(pl.col("part").is_in(parts))


@cache
def test_posts(name: str) -> pl.DataFrame:
    if name == "hinglish":
        posts, seen = _read("sentimix_hinglish").filter(split="test"), training_posts(name)["text"]
        return posts.filter(~duplicate_keys(posts["text"]).is_in(duplicate_keys(seen).implode()))
    if name == "short":
        posts = _read("tweet_sentiment_extraction")
        return posts.filter(readable(posts["text"]) & pl.Series(split(posts["text"]).lengths < 5))
    return _read("semeval").filter(part=f"{name}-test")


@cache
def unlabelled_posts() -> pl.Series:
    posts = _read("unlabelled").filter(pl.col("source") != "arabic-2019")
    return posts["text"].sample(300_000, seed=0)


@dataclass(frozen=True)
class Run:
    data: str
    method: str
    fusion: str = "end-to-end"
    graph: str = "co-occurrence"
    expansion: str = "none"
    expansion_vectors: str = "fasttext"
    unlabelled: bool = False
    seed: int = 0

    @property
    def name(self) -> str:
        return "_".join(map(str, astuple(self)))


class Result(NamedTuple):
    truth: Ints
    predicted: Ints
    seconds: float  # of processor time in training, with what the cache saved added back


class Runs:
    def __init__(self, folder: Path, seeds: int) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._seeds, self._spared = folder, seeds, 0.0

    def results(self, run: Run, test: str | None = None, **changes: str) -> list[Result]:
        return [self.result(replace(run, seed=seed), test, **changes) for seed in range(self._seeds)]

    def result(self, run: Run, test: str | None = None, **changes: str) -> Result:
        """`changes` are made to the trained model's preprocessing."""
        test, folder = test or run.data, self._folder / run.name

        def scored() -> Result:
            seconds = self._remember(f"{run.name}.trained", lambda: self._train(run).save(folder))[1]
            model: Model = moodgraph.load(folder, preprocessing=changes, any_language=True)
            posts = test_posts(test)
            with self._parses():
                predicted = model.probabilities(posts["text"]).argmax(axis=1)
            return Result(np.searchsorted(model.labels, posts["label"].to_numpy()), predicted, seconds)

        return self._remember(".".join([run.name, test, *changes.values()]), scored)[0]

    def _remember(self, name: str, work: Callable[[], Any]) -> tuple[Any, float]:
        """The work's result and its processor time."""
        path = self._folder / f"{name}.pickle"
        if path.exists():
            result, seconds = pickle.loads(path.read_bytes())
            self._spared += seconds
            return result, seconds
        start = time.process_time() + self._spared
        outcome = work(), time.process_time() + self._spared - start
        self._keep(path, outcome)
        return outcome

    def _keep(self, path: Path, content: object) -> None:
        path.with_suffix(".part").write_bytes(pickle.dumps(content))
        path.with_suffix(".part").replace(path)

    def _parses(self) -> Any:
        """Parse each post once."""
        parse, path = dependency.head_offsets, self._folder / "trees.pickle"

        def remembered(tokens: Tokens, parser: str) -> Ints:
            trees = pickle.loads(path.read_bytes()) if path.exists() else {}
            posts = list(map(tuple, tokens.to_lists()))
            if new := [post for post in dict.fromkeys(posts) if post not in trees]:
                unparsed = Tokens.from_lists(new)
                offsets = np.split(parse(unparsed, parser), unparsed.lengths.cumsum()[:-1])
                trees |= {post: tree.tolist() for post, tree in zip(new, offsets, strict=True)}
                self._keep(path, trees)
            return np.array([offset for post in posts for offset in trees[post]], np.int32)

        return patch.object(dependency, "head_offsets", remembered)

    def _train(self, run: Run) -> Model:
        """`moodgraph.train`, except that equal word vectors and single views are trained only once."""
        learn, train_views = start_vectors.fasttext_vectors, multiview.train_views

        def vectors(tokens: Tokens, *arguments: Any) -> Any:
            return self._remember(joblib.hash(tokens.ids), lambda: learn(tokens, *arguments))[0]

        def views(job: Any, settings: Any, inputs: Any, specs: Any, *stage: str) -> Any:
            def trained() -> Any:
                return replace(train_views(job, settings, inputs, specs, *stage), features=None)

            if len(specs) > 1:
                return train_views(job, settings, inputs, specs, *stage)
            alone = replace(run, method=next(iter(specs)), fusion="end-to-end")
            if alone.method == "cnn":
                alone = Run(run.data, "cnn", unlabelled=run.unlabelled, seed=run.seed)
            return replace(self._remember(f"{alone.name}.view", trained)[0], features=inputs.features)

        posts, validation = training_posts(run.data), None
        if run.unlabelled:
            # All seeds share the first one's split, and so its word vectors, which take the longest.
            held = pl.Series(
                held_out(posts["text"], np.searchsorted(LABELS, posts["label"].to_numpy()), LABELS, 0.1, 0)
            )
            posts, validation = posts.filter(~held), (posts["text"].filter(held), posts["label"].filter(held))
        names = () if run.method == "vgcn-bert" else ("graph", "expansion", "expansion_vectors")
        with (
            patch.object(start_vectors, "fasttext_vectors", vectors),
            patch.object(multiview, "train_views", views),
            self._parses(),
        ):
            return moodgraph.train(
                posts["text"],
                posts["label"],
                run.method,
                validation=validation,
                unlabelled=unlabelled_posts() if run.unlabelled else None,
                fusion=run.fusion,
                settings={name: getattr(run, name) for name in names},
                seed=run.seed,
                checkpoints=self._folder / f"{run.name}.checkpoints" if run.method == "vgcn-bert" else None,
                resume=run.method == "vgcn-bert",
            )
