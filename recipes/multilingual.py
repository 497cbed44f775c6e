"""The encoder for other languages: a smaller token table, and the posts that it learns from."""

import json
import re

import numpy as np
import polars as pl

from moodgraph.features.sentences import SentenceFeatures
from recipes import mixes, teaching
from recipes.corpus import ANSWERS, COLUMNS
from recipes.encoders import Encoder, opened

_TABLE = "encoder.embeddings.word_embeddings.weight"
_SPECIAL = 4  # pieces at the head of the table
_SCRIPTS = (
    "Latin Cyrillic Greek Arabic Hebrew Devanagari Bengali Thai Han Hiragana Katakana Hangul Common Inherited"
)
_COUNTED_POSTS = 250_000

# The most posts from a set. Those of two classes cannot teach neutral, so they give fewer.
POSTS = {
    "three classes": 3_500,
    "two classes": 1_000,
    "umsab": 15_000,
    "sentimix_hinglish": 10_000,
    "de_sb10k": 800,
    "zh_ewect_virus": 1_000,
    "sentimix_spanglish": 2_000,
    "no_norec": 2_000,
    "semeval": 3_000,
    "goemotions": 1_500,
    "parallel": 250,
}
_LONGEST = 320  # bytes, which follow the number of pieces better than characters do


def pruned(encoder: Encoder, labelled: pl.DataFrame, unlabelled: pl.DataFrame, size: int) -> Encoder:
    """Keep the pieces that posts use, and then the likeliest others in the scripts that it is to read."""
    features: SentenceFeatures = opened(encoder)[0]
    others = unlabelled.filter(pl.col("language") != "en")["text"][:_COUNTED_POSTS]
    texts = pl.concat(
        [
            labelled.filter(pl.col("language") != "en")["text"],
            others,
            labelled.filter(language="en")["text"][:20_000],
        ]
    )
    tokenizer = json.loads(encoder["tokenizer"])
    vocabulary = tokenizer["model"]["vocab"]
    pieces = pl.DataFrame(vocabulary, ["piece", "score"], orient="row").with_row_index("row")
    uses = pl.Series(np.bincount(features.encode(texts).ids, minlength=len(pieces)))
    scripts = re.sub(r"(\w+) ?", r"\\p{\1}", _SCRIPTS)
    readable = pl.col("piece").str.contains(f"^[{scripts}]+$") & (pl.col("piece") != "<mask>")
    needed = (pl.col("row") < _SPECIAL) | (readable & ((uses >= 3) | (pl.col("piece").str.len_chars() == 1)))
    rows = pieces.sort(needed, readable, "score", descending=True)[:size]["row"].sort().to_list()
    tokenizer["model"]["vocab"] = [vocabulary[row] for row in rows]
    tokenizer["added_tokens"] = [token for token in tokenizer["added_tokens"] if token["id"] < _SPECIAL]
    return encoder | {
        "tokenizer": json.dumps(tokenizer, ensure_ascii=False),
        "config": encoder["config"] | {"vocab_size": size},
        "weights": encoder["weights"] | {_TABLE: encoder["weights"][_TABLE][rows]},
    }


def parallel_sentences(unlabelled: pl.DataFrame) -> pl.DataFrame:
    return unlabelled.filter(source="tatoeba")


def balanced(posts: pl.DataFrame) -> pl.DataFrame:
    """Adds a `weight` that evens the classes out part of the way, within each set and language."""
    best = pl.concat_list(pl.col(COLUMNS["sentiment"]).fill_null(0)).list.arg_max().alias("class")
    group = ["source", "language"]
    posts = posts.with_columns(best).with_columns(weight=pl.len().over(*group, "class") ** -0.6)
    return posts.with_columns(pl.col("weight") / pl.col("weight").mean().over(group)).drop("class")


def mix(
    labelled: pl.DataFrame, parallel: pl.DataFrame, answers: pl.DataFrame, most: dict[str, int]
) -> pl.DataFrame:
    """Labelled posts, and parallel sentences with the English encoder's answers for their translations."""
    posts = labelled.filter(
        (pl.col("language") != "en") | pl.col("source").is_in(list(most)),
        pl.col("sentiment_positive").is_not_null(),
    ).drop(set(ANSWERS) - set(COLUMNS["sentiment"]))
    train = posts.filter(development=False).sort(
        pl.col("text").str.len_bytes() > _LONGEST, maintain_order=True
    )
    sizes = train.group_by("source", maintain_order=True).agg(
        pl.len(), two=pl.col("sentiment_neutral").is_null().all()
    )
    counts = {
        source: most.get(source) or min(size, most["two classes" if two else "three classes"])
        for source, size, two in sizes.rows()
    }
    carried = teaching.taught(parallel, answers, ("sentiment",))
    best = pl.concat_list(COLUMNS["sentiment"]).list.arg_max()
    carried = carried.filter(pl.int_range(pl.len()).over("language", best) < most["parallel"])
    return mixes.joined([balanced(mixes.taken(train, counts)), carried, mixes.watched(posts, 40)])
