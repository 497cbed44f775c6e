"""The posts and answers of the second round, in which `fast` meets new posts and better teachers."""

import random
from pathlib import Path

import polars as pl
from corpus import SHARES, unlabelled_posts
from multilingual import LANGUAGES
from other_languages import member, spliced
from word_lists import common_words

from moodgraph import Model

_UNLABELLED = 15_000  # posts of each language that has any
_ENCODER_SHARE = 0.5  # of a committee's answer
_ENCODER_SHARE_OF_NEW_WORDS = 0.875  # the other members have not met them
_SHARPNESS = 1.4  # without it, the student is too unsure of development posts in the encoder's languages


def seasoned(texts: pl.Series, words: list[str], seed: int) -> pl.Series:
    """Each post with one to three of `words` put in."""
    chance = random.Random(seed)

    def one(text: str) -> str:
        post = text.split()
        for word in chance.choices(words, k=chance.randint(1, 3)):
            post.insert(chance.randint(0, len(post)), word)
        return " ".join(post)

    return pl.Series("text", list(map(one, texts)))


def _posts(lang: str, own: pl.Series, unlabelled: pl.Series, seed: int) -> pl.DataFrame:
    """`text`, and the encoder's `share` of its answer."""
    splices = spliced(own, 4 * len(own), seed + 1)
    if lang not in LANGUAGES:
        parts = [(own, 0.0), (splices, 0.0)]
    else:
        plain = pl.concat([own, unlabelled[:_UNLABELLED], spliced(own, 3 * len(own), seed)])
        wider = seasoned(splices, common_words(lang), seed)
        parts = [(plain, _ENCODER_SHARE), (wider, _ENCODER_SHARE_OF_NEW_WORDS)]
    return pl.concat(texts.to_frame().with_columns(share=share) for texts, share in parts)


def retaught_posts(
    data: Path, labelled: pl.DataFrame, first: Model, encoder: Model, seed: int
) -> pl.DataFrame:
    """Posts in other languages, answered by the first round's model, `logistic` and a multilingual encoder.

    The labelled posts get those answers too: a student that learned their labels did worse on other posts.
    """
    unlabelled, parts = unlabelled_posts(data), []
    others = labelled.filter(pl.col("lang") != "en", development=False)
    for (lang,), own in others.group_by("lang", maintain_order=True):
        posts = _posts(lang, own["text"], unlabelled.filter(lang=lang)["text"], seed)
        small = first, member(own, "logistic", seed)
        shares = sum(model.in_any_language().probabilities(posts["text"]) for model in small) / len(small)
        if lang in LANGUAGES:
            shares += posts.select("share").to_numpy() * (encoder.probabilities(posts["text"]) - shares)
            shares **= _SHARPNESS
            shares /= shares.sum(axis=1, keepdims=True)
        parts.append(pl.DataFrame(shares, SHARES).with_columns(posts["text"]))
    return pl.concat(parts).drop_nans()
