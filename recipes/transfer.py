"""The English posts that the teacher labels for `fast`."""

from pathlib import Path
from typing import NamedTuple

import polars as pl
from corpus import ENGLISH, SHARES, labelled_posts, unlabelled_posts
from templates import template_posts

from moodgraph.text.normalise import duplicate_keys
from moodgraph.training.options import TrainOptions
from moodgraph.training.prepare import readable
from moodgraph.training.teachers import open_teacher, taught

_OPENING = 32  # letters; spam and headlines repeat their start


class Round(NamedTuple):
    labelled: list[str]  # sources that are taken whole
    mix: dict[str, int]  # the most posts from each unlabelled source
    posts: int  # of them all


# The teacher's time goes by the word, so the sources of long posts give fewer.
FIRST = Round(
    ENGLISH,
    {
        "emoji-2023": 140_000,
        "sentiment140": 260_000,
        "congress-2022": 36_000,
        "climate-2015-2018": 32_000,
        "crisislex-2012-2013": 28_000,
        "geo-2015-2018": 40_000,
    },
    460_000,
)
SECOND = Round(
    ["semeval", "semeval2018_valence", "dynasent"],
    FIRST.mix | {"sentiment140": 300_000, "congress-2022": 40_000, "crisislex-2012-2013": 35_000},
    500_000,
)


def english_posts(data: Path, seed: int, chosen: Round) -> pl.DataFrame:
    """`text`, `source`, and `label` where people or an emoticon gave one. The labelled posts come first."""
    known = labelled_posts(data).filter(development=False)
    written = template_posts(seed).with_columns(source=pl.lit("templates"))
    others = unlabelled_posts(data).filter(lang="en").sample(fraction=1, shuffle=True, seed=seed)
    others = others.filter(duplicate_keys(others["text"]).str.head(_OPENING).is_first_distinct())

    def draw(wanted: Round, pool: pl.DataFrame) -> pl.DataFrame:
        pool = pool.filter(
            pl.int_range(pl.len()).over("source") < pl.col("source").replace_strict(wanted.mix)
        )
        whole = known.filter(pl.col("source").is_in(wanted.labelled))
        parts = [whole, written, pool.sample(fraction=1, shuffle=True, seed=seed)]
        posts = pl.concat(part.select("text", "source", "label") for part in parts)
        return posts.filter(readable(posts["text"]))[: wanted.posts]

    first = draw(FIRST, others)
    return (
        first if chosen is FIRST else draw(chosen, others.join(first, "text", "anti", maintain_order="left"))
    )


def taught_english(posts: pl.DataFrame, teacher: Path, work: Path) -> pl.DataFrame:
    """The posts with the teacher's probabilities. Its answers are kept, so a stop loses little."""
    options = TrainOptions(checkpoints=work / "answers", verbose=True)
    shares = taught(open_teacher(teacher, options), posts["text"], options)
    return posts.hstack(pl.DataFrame(shares, SHARES))
