"""The words that a model knows, and how it reads the ones that it does not."""

import math
import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from moodgraph.text.spelling import NEGATIONS, folded, spell, tag_part
from moodgraph.text.tokens import Tokens

LONGEST_WORD = 40
_DOUBLED = re.compile(r"([^\W\d])\1")
_REPEAT = re.compile(r"(.)\1")  # the same for a word of letters, and quicker
# Any string falls into single letters. Real words are likely enough for their length, all along the way.
_UNLIKELY = [math.exp(2.5 * size) for size in range(LONGEST_WORD + 1)]
_UNLIKELY_START = [odds * math.exp(4) for odds in _UNLIKELY]


class Vocabulary:
    """Words by falling frequency. Row 0 stands for no word, so a word's row is its rank."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self.rows = dict(zip(self.words, range(1, len(self.words) + 1), strict=True))
        self.read = lru_cache(maxsize=1 << 17)(self._read)
        self.segment_hashtag = lru_cache(maxsize=1 << 16)(self._segment_hashtag)

    @classmethod
    def count(cls, tokens: Tokens, min_count: int, most: int) -> "Vocabulary":
        counts = np.bincount(tokens.ids, minlength=len(tokens.words))
        kept = [
            (-count, word)
            for word, count in zip(tokens.words, counts.tolist(), strict=True)
            if count >= min_count and len(word) <= LONGEST_WORD
        ]
        return cls([word for _, word in sorted(kept)[:most]])

    def _read(self, typed: str) -> tuple[str, ...]:
        """`spell`, then with the known words' help: mend doubled letters and split joined hashtags."""
        word = folded(typed)
        if word.isalpha() and word not in NEGATIONS and (word in self.rows or not _REPEAT.search(word)):
            return (word,)
        words: list[str] = []
        for word in spell(typed):
            if part := tag_part(word):
                words += [f"#:{piece}" for piece in self.segment_hashtag(part)]
            else:
                words.append(self.mend(word))
        return tuple(words)

    def mend(self, word: str) -> str:
        """The known word that differs by doubled letters, as "happy" does from "haappy"."""
        if word in self.rows or len(word) > LONGEST_WORD or not _DOUBLED.search(word):
            return word
        guesses = [word[: pair.start()] + word[pair.start() + 1 :] for pair in _DOUBLED.finditer(word)]
        if len(guesses) > 1:
            guesses.append(_DOUBLED.sub(r"\1", word))
        return min(filter(self.rows.__contains__, guesses), key=self.rows.__getitem__, default=word)

    @cached_property
    def _longest(self) -> dict[str, int]:
        """For four first letters, the length of the longest word that may be part of a hashtag."""
        return {word[:4]: len(word) for word in sorted(self.words, key=len) if 4 <= len(word) <= 16}

    def _segment_hashtag(self, joined: str) -> list[str]:
        """The likeliest known words behind "worstairlineever", by Zipf's law."""
        joined = self.mend(joined)
        if joined in self.rows or not 6 <= len(joined) <= LONGEST_WORD:
            return [joined]
        size, rank_of, longest = len(joined), self.rows.get, self._longest.get
        odds, starts = [1.0, *_UNLIKELY_START[1:size], _UNLIKELY[size]], [0] * (size + 1)
        for start in range(size):
            if odds[start] < _UNLIKELY_START[start]:
                so_far = odds[start] * 10
                for end in range(start + 1, min(start + longest(joined[start : start + 4], 3), size) + 1):
                    if (rank := rank_of(joined[start:end])) and so_far * rank < odds[end]:
                        odds[end], starts[end] = so_far * rank, start
        if odds[size] >= _UNLIKELY[size]:
            return [joined]
        words: list[str] = []
        while size:
            word, size = joined[starts[size] : size], starts[size]
            words[:0] = NEGATIONS.get(word) or [word]
        return words
