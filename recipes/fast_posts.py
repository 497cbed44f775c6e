"""The posts that `fast` learns from, with the two encoders' answers."""

import random

import polars as pl
from spellchecker import SpellChecker

from recipes import mixes, multilingual, teaching
from recipes.corpus import ANSWERS, COLUMNS
from recipes.encoders import Encoder
from recipes.written import glossary_pattern, swap_groups

# The most posts from each source, beyond those that the teacher has answered.
ENGLISH = {
    "semeval": 45_000,
    "recent": 45_000,
    "emoji-2023": 50_000,
    "sentiment140": 60_000,
    "goemotions": 25_000,
    "tweet_sentiment_extraction": 12_000,
    "congress-2022": 8_000,
    "climate-2015-2018": 10_000,
    "crisislex-2012-2013": 8_000,
    "geo-2015-2018": 6_000,
    "emotion_semeval2018": 7_000,
    "tweeteval_offensive": 12_000,
    "tweeteval_irony": 3_000,
    "hate_dynabench": 6_000,
    "hate_measuring": 3_000,
    "hate_davidson": 3_000,
    "dynasent": 5_000,
    "pyfin": 2_000,
    "slang": 8_000,
}
OTHERS = {"labelled": 6_000, "unlabelled": 8_000, "spliced": 6_000}  # of each set or language
DICTIONARIES = ["ar", "de", "es", "fa", "fr", "it", "nl", "pt", "ru"]
_FEW_LABELS = ["de", "es", "fr", "it", "pt"]
_ROMANISED = ["sentimix_hinglish", "sentimix_spanglish", "ur_roman"]  # the encoder met few such words
_MOST_OF_A_CLASS = 1_200  # parallel sentences in a language, which are nearly all neutral
_OPENING = 32  # letters; spam and headlines repeat their start
_KEPT = ["text", "source", "language", "development", "weight", *ANSWERS]
_WEIGHTS = {"written": 1.0, "tatoeba": 0.5, "semeval": 1.5}


def common_words(language: str, count: int) -> list[str]:
    return [word for word, _ in SpellChecker(language=language).word_frequency.dictionary.most_common(count)]


def english_questions(
    labelled: pl.DataFrame, unlabelled: pl.DataFrame, answered: pl.DataFrame, most: dict[str, int]
) -> pl.DataFrame:
    known = mixes.with_shared_labels(labelled.filter(pl.col("target").is_null(), development=False))
    slang = mixes.slang_posts(unlabelled, glossary_pattern()).with_columns(source=pl.lit("slang"))
    posts = mixes.joined([known, slang, unlabelled]).filter(
        mixes.SHORT,
        ~pl.col("text").is_in(answered.filter(pl.col("target").is_null())["text"].implode()),
        language="en",
    )
    opening = pl.col("text").str.to_lowercase().str.replace_all(r"@\w+|http\S+|[\W\d]", "").str.head(_OPENING)
    posts = posts.filter(opening.is_first_distinct() | pl.any_horizontal(pl.col(ANSWERS).is_not_null()))
    return posts.filter(
        pl.int_range(pl.len()).over("source") < pl.col("source").replace_strict(most, default=0)
    )


def answered(encoder: Encoder, posts: pl.DataFrame, half: int) -> pl.DataFrame:
    """Every other post, so that two processes can share the work."""
    posts = posts.gather_every(2, half)
    return teaching.taught(posts, teaching.answers(encoder, posts))


def english_mix(
    labelled: pl.DataFrame,
    questions: pl.DataFrame,
    answers: pl.DataFrame,
    written: pl.DataFrame,
    *halves: pl.DataFrame,
) -> pl.DataFrame:
    posts = mixes.joined([teaching.taught(questions, answers).filter(pl.col("target").is_null()), *halves])
    # Groups are swapped after the encoders have answered, so that no name keeps the mood of its posts.
    swapped = (
        pl.when(pl.col("source").str.starts_with("hate"))
        .then("text")
        .otherwise(swap_groups(posts["text"], 0))
    )
    hate = labelled.filter(
        pl.col("source").is_in(["hate_dynabench", "hate_measuring"]),
        ~pl.col("text").is_in(posts["text"].implode()),
        mixes.SHORT,
        development=False,
    )
    return mixes.joined([posts.with_columns(text=swapped), hate, written])


def _spliced(texts: list[str], words: list[str], count: int) -> list[str]:
    """Runs of words from one post or two, with a few common words put in that the posts may lack."""
    chance, posts = random.Random(0), [text.split() for text in texts]

    def run() -> list[str]:
        post = chance.choice(posts)
        size = chance.randint(min(3, len(post)), len(post))
        return post[chance.randint(0, len(post) - size) :][:size]

    def spliced() -> str:
        post = run() + run() * (chance.random() < 0.4)
        for word in chance.choices(words, k=chance.randint(0, 3)):
            post.insert(chance.randint(0, len(post)), word)
        return " ".join(post)

    return [spliced() for _ in range(count)]


def other_questions(labelled: pl.DataFrame, unlabelled: pl.DataFrame, most: dict[str, int]) -> pl.DataFrame:
    place = pl.int_range(pl.len()).over("source", "language")
    known = labelled.filter(
        pl.col("language") != "en", ~pl.col("source").is_in(_ROMANISED), development=False
    )
    known = known.filter(
        pl.col("sentiment_neutral").is_not_null()
    ).reverse()  # the encoder met the first ones
    parts = [
        known.filter(place < most["labelled"]),
        unlabelled.filter(pl.col("language") != "en", pl.col("source") != "tatoeba").filter(
            place < most["unlabelled"]
        ),
    ]
    for language in _FEW_LABELS:
        own = known.filter(source="umsab", language=language)["text"].to_list()
        texts = _spliced(own, common_words(language, 8_000), most["spliced"])
        parts.append(pl.DataFrame({"text": texts, "source": "spliced", "language": language}))
    return mixes.joined(parts).drop("english")


def other_mix(
    labelled: pl.DataFrame,
    questions: pl.DataFrame,
    answers: pl.DataFrame,
    parallel: pl.DataFrame,
    carried: pl.DataFrame,
) -> pl.DataFrame:
    rest = labelled.filter(
        pl.col("language") != "en", ~pl.col("text").is_in(questions["text"].implode()), development=False
    )
    posts = mixes.joined([teaching.taught(questions, answers, ("sentiment",)), rest])
    sentences = teaching.taught(parallel, carried, ("sentiment",))
    best = pl.concat_list(COLUMNS["sentiment"]).list.arg_max()
    sentences = sentences.filter(pl.int_range(pl.len()).over("language", best) < _MOST_OF_A_CLASS)
    return mixes.joined([multilingual.balanced(posts), sentences])


def mix(english: pl.DataFrame, others: pl.DataFrame, labelled: pl.DataFrame) -> pl.DataFrame:
    watched = mixes.watched(labelled.filter(pl.col("target").is_null()), 400)
    posts = mixes.joined([english, others, watched]).select(_KEPT)
    weight = pl.col("weight").fill_null(1) * pl.col("source").replace_strict(_WEIGHTS, default=1.0)
    # It reads no target, and that task's columns would only take room in its last layer.
    return posts.with_columns(weight=weight, **dict.fromkeys(COLUMNS["toward"], pl.lit(None, pl.Float32)))
