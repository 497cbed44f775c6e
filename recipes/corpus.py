"""The public posts that bundled models learn from, with every test post taken out."""

from pathlib import Path
from typing import NamedTuple

import polars as pl

from moodgraph.text.normalise import duplicate_keys

LABELS = ["negative", "neutral", "positive"]
SHARES = [f"p_{label}" for label in LABELS]


class Source(NamedTuple):
    file: str
    credit: str
    licence: str


SOURCES = [
    Source(
        "semeval",
        "SemEval 2013-2016 Twitter sentiment (Nakov, Rosenthal et al.); crowd workers",
        "not stated",
    ),
    Source(
        "tweet_sentiment_extraction", "Tweet Sentiment Extraction (Figure Eight); crowd workers", "not stated"
    ),
    Source(
        "semeval2018_valence", "SemEval-2018 Task 1 valence (Mohammad et al.); crowd workers", "not stated"
    ),
    Source("goemotions", "GoEmotions (Demszky et al.), grouped by polarity; raters", "Apache-2.0"),
    Source("dynasent", "DynaSent (Potts et al.); crowd workers", "CC BY 4.0"),
    Source("umsab", "UMSAB (Barbieri et al.); the labellers of its source sets", "those of its source sets"),
    Source("sentimix_hinglish", "SentiMix Hindi-English (Patwa et al.); annotators", "not stated"),
    Source("sentimix_spanglish", "SentiMix Spanish-English (Patwa et al.); annotators", "not stated"),
]
ENGLISH = ["semeval", "tweet_sentiment_extraction", "semeval2018_valence", "goemotions", "dynasent"]
# These measure how models do on posts from elsewhere, so all their rows count as test posts.
_NEVER_SEEN = ["airline", "sanders", "financial_news"]


def _posts(data: Path, name: str) -> pl.DataFrame:
    path = data / "posts" / name
    return pl.read_parquet(path if path.is_dir() else path.with_suffix(".parquet"))


def test_keys(data: Path) -> pl.Series:
    """The duplicate keys of all posts that a bundled model must never see, even without their labels."""
    texts = [_posts(data, "semeval").filter(part="2017-test")["text"]]
    for path in sorted((data / "posts").iterdir()):
        posts = _posts(data, path.stem)
        if path.stem in _NEVER_SEEN:
            texts.append(posts["text"])
        elif "split" in posts.columns:
            texts.append(posts.filter(split="test")["text"])
    return duplicate_keys(pl.concat(texts)).unique()


def labelled_posts(data: Path) -> pl.DataFrame:
    """`text`, `label`, `source`, `lang` and `development`, one row per distinct post."""
    parts = []
    for source in SOURCES:
        posts = _posts(data, source.file).filter(pl.col("label").is_in(LABELS))
        development = {
            "semeval": pl.col("part").is_in(["2013-dev", "2016-devtest"]),
            "dynasent": pl.lit(False),  # it has no training split, so its development split serves as one
        }.get(source.file, pl.col("split") == "dev")
        # A code-mixed set counts as a language of its own.
        lang = (
            pl.col("lang")
            if source.file == "umsab"
            else pl.lit("en" if source.file in ENGLISH else source.file)
        )
        parts.append(
            posts.select("text", "label", source=pl.lit(source.file), lang=lang, development=development)
        )
    posts = pl.concat(parts).sort("development", descending=True, maintain_order=True)
    keys = duplicate_keys(posts["text"])
    return posts.filter(keys.is_first_distinct() & ~keys.is_in(test_keys(data).implode()))


def unlabelled_posts(data: Path) -> pl.DataFrame:
    """`text`, `source` and `lang` of posts that are in no other set. An emoticon gave some a `label`."""
    older = _posts(data, "sentiment140").filter(split="train").select("text", "label")[:500_000]
    older = older.with_columns(source=pl.lit("sentiment140"), lang=pl.lit("en"))
    posts = pl.concat([_posts(data, "unlabelled").select("text", "source", "lang"), older], how="diagonal")
    unseen = pl.concat([test_keys(data), duplicate_keys(labelled_posts(data)["text"])])
    keys = duplicate_keys(posts["text"])
    return posts.filter(keys.is_first_distinct() & ~keys.is_in(unseen.implode()))
