"""Tell each post's language, and whether a model reads it.

A model's *claim* says what it reads. `codes` alone lists the languages in which it was measured, and it
reads no others. With `scripts`, it reads whatever is written in those, unless that is clearly in a language
outside its `codes`. An empty claim covers every post.
"""

import unicodedata
from collections.abc import Collection, Mapping, Sequence
from functools import cache, cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodgraph.arrays import Flags, Ints, run_sums
from moodgraph.text.cache import WordCache
from moodgraph.text.identifier import (
    ENGLISH,
    NAMES,
    NAT,
    SCRIPTS,
    TAGS,
    UNKNOWN,
    bundled_identifier,
    summed_rows,
    without_repeats,
)
from moodgraph.text.normalise import LINK
from moodgraph.text.tokens import Tokens, split

Claim = Mapping[str, Sequence[str]]

# Hindi and Urdu are one spoken language, and in Latin letters are written alike.
_VARIETIES = {"hi-Latn": ("hi", "ur"), "ur-Latn": ("ur", "hi"), "es-en": ("es",)}
_CODES = pl.Series(
    "language", [tag if len(tag) == 2 else _VARIETIES.get(tag, [None])[0] for tag in TAGS] + [None]
)
_WORDLESS = len(TAGS)
_ROMANISED_HINDI = [TAGS.index("hi-Latn"), TAGS.index("ur-Latn")]
_TWINS = [{"id", "ms"}, {"da", "no"}, {"cs", "sk"}, {"hr", "sl"}, {"bg", "mk"}, {"nl", "af"}, {"tr", "az"}]
_TWIN_MARGIN = 6 * NAT  # by which the twin of a claimed language must lead, for a post to be refused
_CLEAR_MARGIN = 16 * NAT  # more than any one word gives

_FEWEST_LETTERS = 2  # one alone is part of a face, such as (ツ)
_FEWEST_POSTS, _MOST_POSTS = 100, 50_000  # from which to tell a model's languages
_MOST_REFUSED, _MOST_UNKNOWN = 0.001, 0.01  # of those posts

_evidence = WordCache()


def language_name(code: str) -> str:
    """The English name for an ISO 639-1 code, or the code itself if the identifier does not know it."""
    return NAMES.get(code, code)


@cache
def script_of(character: str) -> str:
    """LATIN, ARABIC, CJK and so on; empty for what is not a letter."""
    return unicodedata.name(character, "").partition(" ")[0] if character.isalpha() else ""


def per_post(tokens: Tokens, per_word: Ints) -> Ints:
    return run_sums(per_word[tokens.ids], tokens.lengths)


def in_other_script(tokens: Tokens, scripts: Collection[str]) -> Flags:
    """Posts with more letters outside `scripts` than in them."""
    initials = tokens.column.str.head(1)
    found = {letter: script for letter in initials.unique().to_list() if (script := script_of(letter))}
    if not (strange := [letter for letter, script in found.items() if script not in scripts]):
        return np.zeros(len(tokens.lengths), bool)
    is_word = initials.is_in(list(found)) & (tokens.column != LINK)
    letters = (tokens.column.str.len_chars() * is_word).to_numpy()
    outside = per_post(tokens, letters * initials.is_in(strange).to_numpy())
    return (outside >= _FEWEST_LETTERS) & (2 * outside > per_post(tokens, letters))


@cache
def _margins(codes: frozenset[str], margin: int) -> tuple[Flags, Ints]:
    """Which languages the codes cover, and by how much each other one must lead them."""
    claimed = np.array([not codes.isdisjoint((tag, *_VARIETIES.get(tag, ()))) for tag in TAGS])
    twins = [tag for pair in _TWINS if pair & codes for tag in pair]
    return claimed, (margin + _TWIN_MARGIN * np.isin(TAGS, twins)) * ~claimed


class Identified:
    """The languages of some posts. Nothing is worked out until it is asked for."""

    def __init__(self, typed: Tokens) -> None:
        self._typed = typed

    @cached_property
    def _scores(self) -> NDArray[np.int16]:
        identifier, typed = bundled_identifier(), self._typed
        rows = _evidence.of(typed.column, identifier.evidence).astype(np.int16)
        scores = summed_rows(rows, typed.ids, typed.lengths)
        scores += identifier.priors
        # A word that leans a little to another language must not prove it by being repeated.
        posts = np.flatnonzero(scores.argmax(axis=1) != ENGLISH)
        repeating, ids, lengths = without_repeats(typed.ids, typed.lengths, posts)
        scores[repeating] = summed_rows(rows, ids, lengths) + identifier.priors
        return scores

    @cached_property
    def _best(self) -> Ints:
        """Each post's place in `TAGS`, or `_WORDLESS`."""
        wordless = self._scores[:, ENGLISH] == bundled_identifier().priors[ENGLISH]
        return np.where(wordless, _WORDLESS, self._scores.argmax(axis=1))

    def codes(self) -> pl.Series:
        """ISO 639-1 codes. Null for a post without words, or in a language that has no code here."""
        return _CODES.gather(self._best)

    def plain_english(self) -> Flags:
        """Posts in English alone, or without words."""
        flags: Flags = (self._best == ENGLISH) | (self._best == _WORDLESS)
        return flags

    def romanised_hindi(self) -> Flags:
        """Posts in Hindi or Urdu in Latin letters, with or without English."""
        return np.isin(self._best, _ROMANISED_HINDI)

    def outside(self, claim: Claim) -> Flags:
        """The posts that a model with this claim leaves unscored. One without words is never among them."""
        refused = np.zeros(len(self._typed.lengths), bool)
        if "scripts" in claim:
            refused |= in_other_script(self._typed, claim["scripts"])
        if "codes" in claim:
            refused |= self._outside(claim["codes"], _CLEAR_MARGIN if "scripts" in claim else 0)
        return refused

    def _outside(self, codes: Collection[str], margin: int) -> Flags:
        claimed, margins = _margins(frozenset(codes), margin)
        refused: Flags = ~np.append(claimed, True)[self._best]
        refused[refused] = ~claimed[(self._scores[refused] - margins).argmax(axis=1)]
        return refused

    def _covering_tags(self) -> list[str] | None:
        """The commonest languages, enough to cover nearly all posts. None if there is no telling."""
        counts = np.bincount(self._best, minlength=_WORDLESS + 1)[:_WORDLESS]
        if counts.sum() < _FEWEST_POSTS or counts[UNKNOWN] > _MOST_UNKNOWN * counts.sum():
            return None
        tags: list[str] = []
        for number in np.argsort(-counts, kind="stable"):
            tags.append(_CODES[int(number)] or TAGS[number])
            if self._outside(tags, _CLEAR_MARGIN).sum() <= _MOST_REFUSED * counts.sum():
                break
        return tags


def identify(typed: Tokens) -> Identified:
    """`typed` are the posts' tokens as `split` gives them."""
    return Identified(typed)


def identify_texts(texts: pl.Series) -> Identified:
    return Identified(split(texts))


def claim_for(texts: pl.Series, inherited: Claim | None = None) -> dict[str, list[str]]:
    """The claim of a model that learned these posts, perhaps starting from a model with the `inherited` one.

    It has `codes` only if the identifier knows the posts' languages, and there are posts enough to tell.
    """
    if inherited is not None and not inherited:
        return {}
    inherited = inherited or {"codes": []}
    codes = inherited.get("codes", ())
    words = split(texts.filter(texts.str.contains(r"[^\x00-\x7F]|[&\\<]"))).column
    scripts = {"LATIN", *map(script_of, words.str.head(1).unique())} - {""}
    scripts.update(inherited.get("scripts") or [script for code in codes for script in SCRIPTS.get(code, ())])
    claim = {"scripts": sorted(scripts)}
    some = identify_texts(texts.sample(min(len(texts), _MOST_POSTS), seed=0))
    if "codes" in inherited and (tags := some._covering_tags()):
        claim["codes"] = sorted({*tags, *codes})
    return claim
