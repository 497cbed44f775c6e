"""Which posts each encoder learns from."""

import polars as pl

from moodgraph.text.tokens import has_tokens
from recipes.corpus import ANSWERS, COLUMNS

# Rows taken from each source. A source with fewer is repeated.
TEACHER = {
    "target_semeval": 14_000,
    "semeval": 12_000,
    "target_newsmtsc": 5_500,
    "target_dong": 4_000,
    "target_mams": 800,
    "target_semeval2014": 700,
    "emotion_semeval2018": 7_500,
    "goemotions": 4_500,
    "tweeteval_irony": 5_000,
    "tweeteval_offensive": 7_000,
    "hate_dynabench": 7_500,
    "hate_measuring": 1_000,
    "dynasent": 3_000,
    "tweet_sentiment_extraction": 1_500,
    "pyfin": 1_000,
}
STUDENT = {
    "target_semeval": 20_000,
    "semeval": 16_000,
    "target_newsmtsc": 8_000,
    "target_dong": 6_000,
    "target_twitter1517": 1_500,
    "target_mams": 2_500,
    "target_semeval2014": 1_500,
    "emotion_semeval2018": 7_000,
    "goemotions": 10_000,
    "tweeteval_irony": 4_000,
    "tweeteval_offensive": 10_000,
    "hate_dynabench": 15_000,
    "hate_measuring": 2_500,
    "hate_davidson": 1_500,
    "dynasent": 4_000,
    "tweet_sentiment_extraction": 5_000,
    "pyfin": 1_500,
}
SHORT = pl.col("text").str.len_chars() <= 280  # time grows with length, and what a post teaches does not
_LONGEST = 900  # characters of a long post


def joined(parts: list[pl.DataFrame]) -> pl.DataFrame:
    """One table of the posts that hold something to read. A part that does not say is for training."""
    blank = pl.DataFrame(
        schema={"target": pl.String, "development": pl.Boolean, **dict.fromkeys(ANSWERS, pl.Float32)}
    )
    posts = pl.concat([*parts, blank], how="diagonal_relaxed").with_columns(
        pl.col("development").fill_null(False)
    )
    return posts.filter(has_tokens(posts["text"]))


def long_posts(unlabelled: pl.DataFrame, count: int) -> pl.DataFrame:
    return unlabelled.filter(~SHORT, pl.col("text").str.len_chars() <= _LONGEST, source="recent")[:count]


def slang_posts(unlabelled: pl.DataFrame, pattern: str) -> pl.DataFrame:
    recent = unlabelled.filter(SHORT, pl.col("source").is_in(["recent", "emoji-2023"]))
    return recent.filter(pl.col("text").str.contains(pattern)).sort(
        pl.col("source") != "recent", maintain_order=True
    )


def taken(posts: pl.DataFrame, counts: dict[str, int]) -> pl.DataFrame:
    parts = []
    for source, count in counts.items():
        rows = posts.filter(source=source)
        parts.append(rows[pl.int_range(count, eager=True) % len(rows)])
    return pl.concat(parts)


def with_shared_labels(posts: pl.DataFrame) -> pl.DataFrame:
    """Where two sets labelled one post, its row for another task also gets its sentiment."""
    sentiment = posts.filter(pl.col("source").str.starts_with("semeval")).select(
        "text", *COLUMNS["sentiment"]
    )
    return posts.update(sentiment.unique("text", keep="first"), on="text")


def watched(posts: pl.DataFrame, most: int = 120) -> pl.DataFrame:
    """A few development posts of each source, to watch a run."""
    return posts.filter("development").filter(pl.int_range(pl.len()).over("source") < most)


def english_mix(labelled: pl.DataFrame, counts: dict[str, int]) -> pl.DataFrame:
    posts = with_shared_labels(labelled.filter(SHORT, language="en"))
    # SemEval's posts that already come with a target go last.
    targeted = taken(posts.filter(development=False), {"target_semeval": counts["target_semeval"]})["text"]
    again = (pl.col("source") == "semeval") & pl.col("text").is_in(targeted.implode())
    train = taken(posts.filter(development=False).sort(again, maintain_order=True), counts)
    return pl.concat([train, watched(posts.filter(pl.col("source").is_in(list(counts))))])
