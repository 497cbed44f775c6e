"""Notice posts in a language that a model never learned, from the tokens that scoring has anyway."""

import unicodedata
from collections.abc import Iterable
from functools import cache

import numpy as np

from moodgraph.arrays import Flags, Floats
from moodgraph.text.normalise import LINK
from moodgraph.text.tokens import Tokens
from moodgraph.text.vocabulary import Vocabulary

_FEWEST_LETTERS = 3  # fewer are a face, such as ಠ_ಠ


@cache
def script_of(character: str) -> str:
    """LATIN, ARABIC, CJK and so on; empty for what is not a letter."""
    return unicodedata.name(character, "").partition(" ")[0] if character.isalpha() else ""


def scripts_in(characters: Iterable[str]) -> set[str]:
    return set(map(script_of, characters)) - {""}


def _per_post(tokens: Tokens, per_word: Floats) -> Floats:
    return np.bincount(tokens.posts(), per_word[tokens.ids], len(tokens.lengths)).astype(np.float64)


def in_other_script(tokens: Tokens, scripts: Iterable[str]) -> Flags:
    """Posts with more letters outside `scripts` than in them."""
    strange = scripts_in({word[0] for word in tokens.words}).difference(scripts)
    if not strange:
        return np.zeros(len(tokens.lengths), bool)
    found = [script_of(word[0]) if word != LINK else "" for word in tokens.words]
    letters = np.array([len(word) * bool(script) for word, script in zip(tokens.words, found, strict=True)])
    outside = _per_post(tokens, letters * np.array([script in strange for script in found]))
    return (outside >= _FEWEST_LETTERS) & (2 * outside > _per_post(tokens, letters))


def strangeness(tokens: Tokens, vocabulary: Vocabulary) -> Floats:
    """Evidence that a post is in none of a large vocabulary's languages.

    An unknown word counts for it. A known word counts against it, the more so the longer and commoner it is,
    since short and rare strings occur in every language.
    """
    words, row = tokens.words, vocabulary.rows.get
    ranks = np.array([row(word, 0) for word in words])
    letters = np.array(
        [len(word) if word.isascii() and word.isalpha() and word != LINK else 0 for word in words]
    )
    commonness = np.log10(len(vocabulary.words) / np.maximum(ranks, 1))
    evidence = np.where(ranks == 0, 1.0, 0.5 - commonness * np.clip(letters - 1.5, 0.5, 3) / 3)
    return _per_post(tokens, evidence * (letters > 1))
