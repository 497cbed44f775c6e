"""Build the bundled `fast` model by two rounds of distillation.

    python recipes/fast.py DATA_FOLDER -o src/moodgraph/bundled/fast --teacher FOLDER --work FOLDER

Each stage is kept in the work folder, so running it again goes on after a stop.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl
from card import describe
from contrasts import contrast_posts
from corpus import SHARES, labelled_posts, unlabelled_posts
from multilingual import multilingual_teacher
from other_languages import taught_posts
from second_round import retaught_posts
from templates import swap_groups, template_posts
from transfer import FIRST, SECOND, Round, english_posts, taught_english
from weak_labels import weighed_by_emoji
from word_lists import widened
from word_vectors import write_vectors

import moodgraph
from moodgraph import Model
from moodgraph.training.prepare import readable

# Sizes are set by speed. The graph's channels add up to 16, which suits the fastest kernels.
SIZES = {"filters": 48, "graph_width": 15, "graph_layers": 2, "graph_filters": 16, "k": 20}
# A new student underfits, so it gets high rates and next to no dropout.
NEW_STUDENT = {"batch_size": 256, "learning_rate": 8e-3}
NEW_SETTINGS = {"dropout": 0.0, "word_dropout": 0.04, "table_rate": 1.0}
CONTRASTS = 4000
LANGUAGES = {
    "scripts": ["ARABIC", "LATIN"],
    # CLD2's codes. It often takes Spanish and Portuguese for Galician.
    "codes": ["ar", "de", "en", "es", "fr", "gl", "hi", "it", "pt"],
}


def columns(posts: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
    return posts["text"], posts["label"]


def with_dropout(model: Model, layers: float, words: float) -> Model:
    network = model.manifest["network"]
    for part in network, *network["views"].values():
        part["dropout"] = layers
    network["words"]["word_dropout"] = words
    return model


@dataclass(frozen=True)
class Recipe:
    data: Path
    teacher: Path
    work: Path
    seed: int

    @cached_property
    def posts(self) -> pl.DataFrame:
        posts = labelled_posts(self.data)
        return posts.filter(readable(posts["text"]))

    def kept_table(self, name: str, make: Callable[[], pl.DataFrame]) -> pl.DataFrame:
        if not (path := self.work / f"{name}.{self.seed}.parquet").exists():
            make().write_parquet(partial := path.with_suffix(".partial"))
            partial.replace(path)
        return pl.read_parquet(path)

    def kept_model(self, name: str, make: Callable[[], Model]) -> Path:
        if not (folder := self.work / f"{name}.{self.seed}").exists():
            make().save(folder)
        return folder

    def student(
        self, name: str, english: Round, others: pl.DataFrame, *known: pl.DataFrame, **how: Any
    ) -> Model:
        """Learn the teacher's answers for a round's English posts, `others`, the templates and `known`."""
        posts = english_posts(self.data, self.seed, english)
        posts = weighed_by_emoji(taught_english(posts, self.teacher, self.work))
        # Groups are swapped after the teacher has answered, so that no name keeps the mood of its posts.
        posts = posts.with_columns(swap_groups(posts["text"], self.seed))
        taught = pl.concat(part.select("text", pl.col(SHARES).cast(pl.Float32)) for part in (posts, others))
        return moodgraph.distil(
            taught["text"],
            taught,
            labelled=columns(
                pl.concat([*known, template_posts(self.seed), contrast_posts(CONTRASTS, self.seed)])
            ),
            validation=columns(self.posts.filter("development")),
            prior="even",
            seed=self.seed,
            checkpoints=self.work / f"{name}.{self.seed}.checkpoints",
            resume=True,
            verbose=True,
            **how,
        )

    def first_round(self) -> Model:
        public, unlabelled = self.posts.filter(development=False), unlabelled_posts(self.data)
        if not (vectors := self.work / "vectors.bin").exists():
            write_vectors(public["text"], unlabelled["text"], vectors)

        def other_languages() -> pl.DataFrame:
            shared = moodgraph.train(
                *columns(public),
                "cnn+dgcnn",
                validation=columns(self.posts.filter("development")),
                settings=SIZES | {"vectors": vectors, "dropout": 0.2, "table_rate": 0.3},
                epochs=2,
                batch_size=128,
                prior="even",
                seed=self.seed,
            )
            return taught_posts(public, unlabelled, shared, self.seed)

        others = self.kept_table("others", other_languages)
        known = public.filter(pl.col("lang") != "en").select("text", "label")
        settings = SIZES | NEW_SETTINGS | {"vectors": vectors}
        return self.student("first", FIRST, others, known, settings=settings, epochs=6, **NEW_STUDENT)

    @cached_property
    def first(self) -> Model:
        return moodgraph.load(self.kept_model("first", self.first_round))

    def multilingual(self) -> Model:
        folder = self.work / f"multilingual.{self.seed}"
        return moodgraph.load(
            self.kept_model("multilingual", lambda: multilingual_teacher(self.posts, folder, self.seed))
        )

    def retaught(self) -> pl.DataFrame:
        return self.kept_table(
            "retaught",
            lambda: retaught_posts(self.data, self.posts, self.first, self.multilingual(), self.seed),
        )

    def second_round(self) -> Model:
        start = self.kept_model("widened", lambda: with_dropout(widened(self.first), layers=0.1, words=0.12))
        how = {"epochs": 4, "batch_size": 256, "learning_rate": 3e-3}
        settings = {"new_words": 0, "table_rate": 0.8}
        model = self.student("second", SECOND, self.retaught(), start=start, settings=settings, **how)
        model.manifest["languages"] = LANGUAGES
        return model


def recipe_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument("--teacher", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--seed", type=int, default=0)
    return parser


if __name__ == "__main__":
    parser = recipe_parser(__doc__)
    parser.add_argument("-o", "--output", type=Path, required=True)
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    fast = Recipe(given.data, given.teacher, given.work, given.seed).second_round()
    describe(fast, "fast", given.data)
    fast.save(given.output)
