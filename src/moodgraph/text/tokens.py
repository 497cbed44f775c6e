"""Split a column of posts into tokens, doing the work on each distinct token once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import polars as pl

from moodgraph.arrays import Ints
from moodgraph.text.normalise import MENTION, anonymise, normalise
from moodgraph.text.spelling import EMOTICONS, spell, tag_part

# Scripts without spaces are read a character at a time.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTERS = rf"[\w--[{_UNSPACED}]]+"
_ANY_TOKEN = r"[^\s\x00-\x1F\x7F-\x9F]"
TOKEN_PATTERN = "|".join(
    [
        MENTION,
        r"#\w+",
        *EMOTICONS.values(),
        rf"{_LETTERS}(?:'{_LETTERS})?",
        r"[\x{1F1E6}-\x{1F1FF}]{2}|[!?]+|\.+|-+",
        _ANY_TOKEN,
    ]
)


@dataclass(frozen=True)
class Tokens:
    """Posts as one run of positions in `words`; `lengths` says how many belong to each post."""

    words: list[str]
    ids: Ints
    lengths: Ints

    def respell(self, spelling: Callable[[str], Sequence[str]]) -> "Tokens":
        """Replace every word by the words, perhaps none, that `spelling` gives for it."""
        spelt = list(map(spelling, self.words))
        flat = list(chain.from_iterable(spelt))
        number = {word: position for position, word in enumerate(dict.fromkeys(flat))}
        flat_ids = np.fromiter(map(number.__getitem__, flat), np.int32, len(flat))
        sizes = np.fromiter(map(len, spelt), np.int32, len(spelt))

        counts = sizes[self.ids]
        bounds = np.concatenate([[0], counts.cumsum()])
        shifts = (sizes.cumsum() - sizes)[self.ids] - bounds[:-1]
        ids = flat_ids[np.repeat(shifts, counts) + np.arange(bounds[-1])]
        return Tokens(list(number), ids, np.diff(bounds[self.lengths.cumsum()], prepend=0))

    def posts(self) -> Ints:
        """For each token, the number of its post."""
        return np.repeat(np.arange(len(self.lengths), dtype=np.int32), self.lengths)

    def to_lists(self) -> list[list[str]]:
        flat = np.array(self.words, dtype=object)[self.ids].tolist()
        ends = self.lengths.cumsum().tolist()
        return [flat[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def split(texts: pl.Series) -> Tokens:
    """Tokens as they were typed, apart from handles and links."""
    found = anonymise(texts).str.extract_all(TOKEN_PATTERN)
    flat = found.explode(empty_as_null=False)
    words = flat.unique(maintain_order=True)
    ids = flat.cast(pl.Enum(words)).to_physical().to_numpy().astype(np.int32)
    return Tokens(words.to_list(), ids, found.list.len().to_numpy().astype(np.int64))


def tokenise(texts: pl.Series) -> Tokens:
    """Normalised tokens. A hashtag is followed by its words, where its capitals show them."""
    return split(texts).respell(lambda typed: [tag_part(word) or word for word in spell(typed)])


def has_tokens(texts: pl.Series) -> pl.Series:
    """Which posts hold anything to read."""
    return normalise(texts).str.contains(_ANY_TOKEN)
