"""Notice posts in a language that a model never learned, from the tokens that scoring has anyway."""

import unicodedata
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import repeat
from operator import itemgetter
from typing import Any

import numpy as np
import polars as pl

from moodgraph.arrays import Flags, Ints
from moodgraph.text.normalise import LINK
from moodgraph.text.tokens import Tokens, tokenise
from moodgraph.text.vocabulary import Vocabulary

_FEWEST_LETTERS = 2  # one alone is part of a face, such as (ツ)


@cache
def script_of(character: str) -> str:
    """LATIN, ARABIC, CJK and so on; empty for what is not a letter."""
    return unicodedata.name(character, "").partition(" ")[0] if character.isalpha() else ""


def scripts_in(characters: Iterable[str]) -> set[str]:
    return set(map(script_of, characters)) - {""}


def per_post(tokens: Tokens, per_word: Ints) -> Ints:
    running = np.concatenate([[0], per_word[tokens.ids].cumsum()])
    sums: Ints = np.diff(running[tokens.lengths.cumsum()], prepend=0)
    return sums


def _lengths(words: list[str], counted: Iterable[object]) -> Ints:
    lengths: Ints = np.fromiter(map(len, words), np.int64) * np.fromiter(counted, bool)
    if LINK in words:
        lengths[words.index(LINK)] = 0
    return lengths


def in_other_script(tokens: Tokens, scripts: Iterable[str]) -> Flags:
    """Posts with more letters outside `scripts` than in them."""
    found = list(map(script_of, map(itemgetter(0), tokens.words)))
    if not (strange := set(found).difference(scripts, [""])):
        return np.zeros(len(tokens.lengths), bool)
    letters = _lengths(tokens.words, found)
    outside = per_post(tokens, letters * np.fromiter(map(strange.__contains__, found), bool))
    return (outside >= _FEWEST_LETTERS) & (2 * outside > per_post(tokens, letters))


def in_other_language(tokens: Tokens, vocabulary: Vocabulary, codes: Collection[str]) -> Flags:
    """Posts whose words are mostly unknown, and which CLD2 firmly puts in a language outside `codes`.

    Either sign alone would refuse too much: rare inflections are unknown, and CLD2 misreads slang.
    """
    words, known = tokens.words, len(vocabulary.words)
    ranks = np.fromiter(map(vocabulary.rows.get, words, repeat(0)), np.int64, len(words))
    letters = _lengths(words, map(str.isalpha, words))
    # An unknown word counts 1. A known one counts against, the more so the longer and commoner it is, since
    # short and rare strings occur in every language. Whole hundredths add up alike in any batch.
    commonness = np.log10(known / np.maximum(ranks, 1))
    evidence = np.where(ranks == 0, 1.0, 0.5 - commonness * np.clip(letters - 1.5, 0.5, 3) / 3)
    refused = per_post(tokens, (100 * evidence * (letters > 1)).astype(np.int64)) > 100
    if refused.any():
        import pycld2

        kept = (letters > 0)[tokens.ids] & np.repeat(refused, tokens.lengths)
        lengths = np.bincount(tokens.posts()[kept], minlength=len(refused))[refused]
        suspects = Tokens(words, tokens.ids[kept], lengths).to_lists()
        guesses = (pycld2.detect(" ".join(post), isPlainText=True) for post in suspects)
        refused[refused] = [
            sure and best[2] >= 80 and best[1] not in codes for sure, _, (best, *_) in guesses
        ]
    return refused


@dataclass(frozen=True)
class Identified:
    """The languages of some posts."""

    tokens: Tokens

    def codes(self) -> pl.Series:
        import pycld2

        guesses = (pycld2.detect(" ".join(post), True, bestEffort=True) for post in self.tokens.to_lists())
        return pl.Series("language", [guess[2][0][1] for guess in guesses], pl.String).replace("un", None)

    def outside(self, claim: Mapping[str, Any]) -> Flags:
        if "scripts" in claim:
            return in_other_script(self.tokens, claim["scripts"])
        return np.zeros(len(self.tokens.lengths), bool)

    def plain_english(self) -> Flags:
        return (self.codes().fill_null("en") == "en").to_numpy()

    def romanised_hindi(self) -> Flags:
        return np.zeros(len(self.tokens.lengths), bool)


def identify(tokens: Tokens) -> Identified:
    return Identified(tokens)


def identify_texts(texts: pl.Series) -> Identified:
    return identify(tokenise(texts))


def claim_for(texts: pl.Series, inherited: Mapping[str, Any] | None = None) -> dict[str, list[str]]:
    scripts = scripts_in(word[0] for word in tokenise(texts).words)
    return {"scripts": sorted({"LATIN", *scripts, *(inherited or {}).get("scripts", [])})}


def language_name(code: str) -> str:
    return {"en": "English", "nl": "Dutch"}.get(code, code)
