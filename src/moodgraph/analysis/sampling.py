"""Draw posts to label, in one pass and without holding the file."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from moodgraph.analysis.scored_posts import IS_REPOST, Judge, margins, over_frames, text_keys
from moodgraph.analysis.stored import without_results
from moodgraph.errors import InputError
from moodgraph.io import Notices, read_table
from moodgraph.io.formats.layout import distinct
from moodgraph.io.schema.columns import plain
from moodgraph.labels import clean_labels
from moodgraph.scoring.model import Model

# The sheet says in this column how it was drawn, which decides whether it can correct shares.
DRAWN = "sample"
AT_RANDOM = "random, from {} posts"
UNCERTAIN = "uncertain"


class Sample(NamedTuple):
    sheet: pl.DataFrame
    population: int


def check_no_labels(path: Path) -> None:
    """Running the same command again must not wipe out hours of labelling."""
    try:
        table = read_table(path, notices=Notices()) if path.is_file() else pl.DataFrame()
    except InputError:
        return
    if any(plain(cells.name) == "label" and clean_labels(cells).count() for cells in table):
        raise InputError(f"{path} already holds labels. Choose another name for the new sheet.")


def _sheet(posts: pl.DataFrame, drawn: str) -> pl.DataFrame:
    """A model's results are left out, since they would sway whoever labels."""
    others = [posts[name] for name in without_results(posts.columns) if name != "text"]
    others = [cells for cells in others if cells.null_count() < len(cells)]
    own = posts.select("text", pl.lit(None, pl.String).alias("label"), pl.lit(drawn).alias(DRAWN))
    wanted = [f"input_{cells.name}" if plain(cells.name) in own.columns else cells.name for cells in others]
    names = distinct([*own.columns, *wanted])[own.width :]
    return own.hstack([cells.alias(name) for cells, name in zip(others, names, strict=True)])


def draw_sample(
    frames: Iterable[pl.DataFrame],
    size: int,
    seed: int = 0,
    uncertain: bool = False,
    model: Model | None = None,
) -> Sample:
    """From frames of the posts table, among the posts that a report counts.

    Every distinct text gets a rank, and the lowest ranks are kept: a seeded hash or, for `uncertain`, the
    margin between the two likeliest classes. So the first rows of a random sheet are a random sample too.
    """
    judge = None
    if uncertain:
        judge, frames = Judge.choose(frames, model)

    def ranked(frame: pl.DataFrame) -> pl.DataFrame:
        frame = frame.filter(~IS_REPOST)
        keys = text_keys(frame["text"])
        rank = keys.hash(seed % 2**64)
        if judge:
            rank = pl.Series(margins(judge(frame)["probabilities"].to_numpy()), nan_to_null=True)
        return pl.DataFrame({"key": keys, "rank": rank, "post": frame.to_struct()}).drop_nulls(
            ["key", "rank"]
        )

    seen = []
    best: list[pl.DataFrame] = []
    for part in over_frames(judge.model if judge else None, ranked, frames):
        seen.append(part["key"].to_numpy().copy())
        best = [pl.concat([*best, part]).sort("rank", "key", maintain_order=True)]
        best = [best[0].filter(pl.col("key").is_first_distinct()).head(size)]
    population = pl.Series(np.concatenate(seen)).n_unique()
    if not population:
        raise InputError(
            "There is no post to draw, reposts aside. Check the file, --text-column and any filters."
        )
    drawn = UNCERTAIN if uncertain else AT_RANDOM.format(population)
    return Sample(_sheet(best[0]["post"].struct.unnest(), drawn), population)
