"""The English encoder's second pass: the teacher's answers, on recent posts above all, and written posts."""

import polars as pl

from recipes import mixes, teaching
from recipes.corpus import Data, held_out_texts
from recipes.leaks import near_copies
from recipes.written import glossary_pattern, swap_groups, written_posts

# For the teacher to answer. Labelled posts that it has not met come first.
TAUGHT_UNLABELLED = {
    "recent": 31_000,
    "emoji-2023": 6_000,
    "sentiment140": 5_000,
    "congress-2022": 1_500,
    "climate-2015-2018": 2_000,
}
TAUGHT_LABELLED = {
    "semeval": 7_000,
    "target_semeval": 7_000,
    "target_newsmtsc": 2_000,
    "target_dong": 1_500,
    "hate_dynabench": 3_000,
}
# Learned again from their labels alone.
REPLAYED = {
    "emotion_semeval2018": 5_000,
    "tweeteval_irony": 2_800,
    "tweeteval_offensive": 3_000,
    "hate_dynabench": 5_000,
    "target_newsmtsc": 2_500,
    "target_dong": 2_500,
    "semeval": 2_000,
}
_LONG_POSTS = 1_500
_SLANG_POSTS = 3_000


def written(data: Data, seed: int) -> pl.DataFrame:
    posts = written_posts(seed).with_columns(
        source=pl.lit("written"), language=pl.lit("en"), development=False
    )
    return posts.filter(~near_copies(posts["text"], held_out_texts(data)))


def teacher_questions(
    labelled: pl.DataFrame, unlabelled: pl.DataFrame, met: pl.DataFrame, *counts: dict[str, int]
) -> pl.DataFrame:
    english, known = unlabelled.filter(language="en"), labelled.filter(mixes.SHORT, development=False)
    known = mixes.with_shared_labels(known).sort(
        pl.col("text").is_in(met["text"].implode()), maintain_order=True
    )
    parts = [
        mixes.taken(english.filter(mixes.SHORT), counts[0]),
        mixes.taken(known, counts[1]),
        mixes.long_posts(english, _LONG_POSTS),
        mixes.slang_posts(english, glossary_pattern())[:_SLANG_POSTS],
    ]
    return mixes.joined(parts).unique(["text", "target"], keep="first", maintain_order=True)


def second_mix(
    questions: pl.DataFrame,
    answers: pl.DataFrame,
    labelled: pl.DataFrame,
    written: pl.DataFrame,
    replayed: dict[str, int],
    seed: int,
) -> pl.DataFrame:
    posts = teaching.taught(questions, answers)
    # Groups are swapped after the teacher has answered, so that no name keeps the mood of its posts.
    plain = pl.col("target").is_null() & ~pl.col("source").str.starts_with("hate")
    posts = posts.with_columns(text=pl.when(plain).then(swap_groups(posts["text"], seed)).otherwise("text"))
    known = labelled.filter(mixes.SHORT, language="en")
    again = mixes.taken(known.filter(development=False).reverse(), replayed)
    return mixes.joined([posts, again, written, mixes.watched(known)])
