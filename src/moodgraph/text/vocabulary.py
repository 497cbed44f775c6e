"""The words that a model knows, and how it reads the ones that it does not."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from moodgraph.text.spelling import spell, tag_part
from moodgraph.text.tokens import Tokens

LONGEST_WORD = 40
_DOUBLED = re.compile(r"([^\W\d])\1")


class Vocabulary:
    """Words by falling frequency. Row 0 stands for no word, so a word's row is its rank."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self.rows = dict(zip(self.words, range(1, len(self.words) + 1), strict=True))
        self.read = lru_cache(maxsize=1 << 16)(self._read)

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
        words: list[str] = []
        for word in spell(typed):
            if part := tag_part(word):
                words += [f"#:{piece}" for piece in self.unjoin(part)]
            else:
                words.append(self.mend(word))
        return tuple(words)

    def mend(self, word: str) -> str:
        """The known word that differs by doubled letters, as "happy" does from "haappy"."""
        if word in self.rows or len(word) > LONGEST_WORD:
            return word
        guesses = [word[: pair.start()] + word[pair.start() + 1 :] for pair in _DOUBLED.finditer(word)]
        if len(guesses) > 1:
            guesses.append(_DOUBLED.sub(r"\1", word))
        return min(filter(self.rows.__contains__, guesses), key=self.rows.__getitem__, default=word)

    def unjoin(self, joined: str) -> list[str]:
        """The likeliest known words behind "worstairlineever", by Zipf's law."""
        joined = self.mend(joined)
        if joined in self.rows or not 6 <= len(joined) <= LONGEST_WORD:
            return [joined]
        best: dict[int, tuple[float, list[str]]] = {0: (0.0, [])}
        for start in range(len(joined)):
            if start not in best:
                continue
            cost, words = best[start]
            for end in range(start + 1, min(start + 16, len(joined)) + 1):
                if rank := self.rows.get(joined[start:end]):
                    total = cost + math.log(10 * rank)
                    if end not in best or total < best[end][0]:
                        best[end] = total, [*words, joined[start:end]]
        cost, words = best.get(len(joined), (math.inf, []))
        # Any string falls into single letters; real words cost little for their length.
        if cost > 2.5 * len(joined):
            return [joined]
        return [plain for word in words for plain in spell(word)]
