"""Count the terms of posts: words, phrases of adjacent words, and groups of letters."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, repeat

import numpy as np
import polars as pl
import Stemmer

from moodgraph.arrays import Floats, Ints
from moodgraph.errors import InputError
from moodgraph.text.tokens import Tokens, by_character, tokenise
from moodgraph.text.vocabulary import LONGEST_WORD

# A phrase is one int64: its words' numbers, from 1, as the digits of this base.
_BASE = 1 << 21
_LONGEST_PHRASE = 3
_CHUNK_BYTES = 2_000_000


@dataclass(frozen=True)
class TermRules:
    """What counts as a term."""

    stemmer: str = "none"  # or a Snowball language
    ngrams: int = 1  # words in the longest phrase
    letters: int = 0  # in the longest group; groups have at least two

    def __post_init__(self) -> None:
        if self.stemmer not in (known := ["none", *Stemmer.algorithms()]):
            raise InputError(f"There is no stemmer {self.stemmer!r}. Choose from {', '.join(known)}.")
        if not 1 <= self.ngrams <= _LONGEST_PHRASE:
            raise InputError(f"The setting ngrams cannot be {self.ngrams}. Give 1 to {_LONGEST_PHRASE}.")
        if self.letters == 1 or self.letters > 8:
            raise InputError(f"The setting letters cannot be {self.letters}. Give 2 to 8, or 0 for none.")

    def letter_groups(self, word: str) -> list[str]:
        marked = f"<{word[:LONGEST_WORD]}>"
        sizes = range(2, self.letters + 1)
        return [marked[start : start + size] for size in sizes for start in range(len(marked) - size + 1)]

    def stems(self, words: list[str]) -> list[str]:
        if self.stemmer == "none":
            return words
        stems = Stemmer.Stemmer(self.stemmer, 0).stemWords(words)  # a new one, since threads cannot share it
        return [stem or word for stem, word in zip(stems, words, strict=True)]

    def read(self, texts: pl.Series) -> Iterator["Reading"]:
        """In chunks, which bound the memory that counting takes."""
        chunk_numbers = np.fmax(texts.str.len_bytes().to_numpy(), 0).cumsum() // _CHUNK_BYTES
        cuts = (np.flatnonzero(np.diff(chunk_numbers)) + 1).tolist()
        for start, end in pairwise([0, *cuts, len(texts)]):
            words = by_character(tokenise(texts[start:end]))
            groups = words.respell(self.letter_groups) if self.letters else Tokens.from_lists([])
            yield Reading(Tokens(self.stems(words.words), words.ids, words.lengths), groups)


@dataclass(frozen=True)
class Reading:
    words: Tokens
    groups: Tokens


@dataclass(frozen=True)
class TermMatrix:
    """Sparse rows: post after post, its terms in rising order, each with a value."""

    terms: Ints
    values: Floats
    lengths: Ints

    def posts(self) -> Ints:
        return np.repeat(np.arange(len(self.lengths), dtype=np.int32), self.lengths)


def _commonest(chunks: Iterable[Tokens], min_count: int, most: int) -> list[str]:
    counts: Counter[str] = Counter()
    for tokens in chunks:
        for word, count in zip(tokens.words, np.bincount(tokens.ids).tolist(), strict=True):
            counts[word] += count * (len(word) <= LONGEST_WORD)
    least = max(min(min_count, max(counts.values(), default=0)), 1)
    kept = sorted((-count, word) for word, count in counts.items() if count >= least)
    return [word for _, word in kept[:most]]


def _numbers(tokens: Tokens, known: dict[str, int]) -> Ints:
    """Each token's number, or -1."""
    return np.fromiter(map(known.get, tokens.words, repeat(-1)), np.int32, len(tokens.words))[tokens.ids]


def _phrases(words: Ints, posts: Ints, longest: int) -> Iterator[tuple[Ints, Ints]]:
    """For each length from 2, the keys and posts of the phrases whose words are all known."""
    digits = words.astype(np.int64) + 1
    keys, whole = digits, digits > 0
    for shift in range(1, longest):
        keys = keys[:-1] * _BASE + digits[shift:]
        whole = whole[:-1] & (digits[shift:] > 0) & (posts[shift:] == posts[:-shift])
        yield keys[whole], posts[shift:][whole]


class Terms:
    """The known terms, numbered: words, then phrases, then groups of letters."""

    def __init__(self, rules: TermRules, words: list[str], phrases: Ints, groups: list[str]) -> None:
        self.rules, self.words, self.phrases, self.groups = rules, words, phrases, groups
        self.first_group = len(words) + len(phrases)
        self._word_numbers = {word: number for number, word in enumerate(words)}
        self._group_numbers = {group: number for number, group in enumerate(groups, self.first_group)}

    def __len__(self) -> int:
        return self.first_group + len(self.groups)

    @classmethod
    def choose(cls, rules: TermRules, chunks: Sequence[Reading], min_count: int, most: int) -> "Terms":
        """The `most` commonest of each kind."""
        words = _commonest((chunk.words for chunk in chunks), min_count, min(most, _BASE - 1))
        if not words:
            raise InputError(f"The posts hold no word of up to {LONGEST_WORD} letters. Check --text-column.")
        known = {word: number for number, word in enumerate(words)}
        found = [
            keys
            for chunk in chunks
            for keys, _ in _phrases(_numbers(chunk.words, known), chunk.words.posts(), rules.ngrams)
        ]
        keys, counts = np.unique(np.concatenate([np.empty(0, np.int64), *found]), return_counts=True)
        keys, counts = keys[counts >= min_count], counts[counts >= min_count]
        phrases = np.sort(keys[np.argsort(-counts, kind="stable")[:most]])
        return cls(rules, words, phrases, _commonest((chunk.groups for chunk in chunks), min_count, most))

    def count(self, chunk: Reading) -> TermMatrix:
        """How often each post uses each known term."""
        words, posts = _numbers(chunk.words, self._word_numbers), chunk.words.posts()
        found = [(words, posts), (_numbers(chunk.groups, self._group_numbers), chunk.groups.posts())]
        for keys, owners in _phrases(words, posts, self.rules.ngrams if len(self.phrases) else 1):
            places = np.searchsorted(self.phrases, keys).clip(max=len(self.phrases) - 1)
            found.append((np.where(self.phrases[places] == keys, places + len(self.words), -1), owners))
        cells = np.concatenate([(owners.astype(np.int64) << 32 | terms) for terms, owners in found])
        cells, counts = np.unique(cells[cells >= 0], return_counts=True)
        lengths = np.diff(np.searchsorted(cells, np.arange(len(chunk.words.lengths) + 1) << 32))
        return TermMatrix(cells.astype(np.int32), counts.astype(np.float32), lengths)

    def name(self, term: int) -> str:
        if term < len(self.words):
            return self.words[term]
        if term >= self.first_group:
            return f"[{self.groups[term - self.first_group]}]"
        key = int(self.phrases[term - len(self.words)])
        digits = [key // _BASE**place % _BASE for place in reversed(range(_LONGEST_PHRASE))]
        return " ".join(self.words[digit - 1] for digit in digits if digit)
