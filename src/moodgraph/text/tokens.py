"""Split a column of posts into tokens, doing the work on each distinct token once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import polars as pl

from moodgraph.arrays import Ints
from moodgraph.text.normalise import ANONYMOUS, FEW_POSTS, normalise
from moodgraph.text.spelling import EMOTICONS, spell, tag_part

# Whole blocks instead of \w: a tenth of the set-up per call, and the same under every Unicode version.
_SPACED = (
    r"0-9A-Za-z_\xC0-\xD6\xD8-\xF6\xF8-\x{5FF}\x{620}-\x{669}\x{66E}-\x{6D3}\x{6D5}-\x{963}\x{966}-\x{DFF}"
    r"\x{10A0}-\x{135F}\x{1E00}-\x{1FFF}\x{AC00}-\x{D7FF}"
)
# Thai, Chinese and other scripts without spaces are read a character at a time, except in hashtags.
_UNSPACED = r"\x{E00}-\x{109F}\x{3040}-\x{9FFF}"
_ANY_TOKEN = r"[^\s\x00-\x1F\x7F-\x9F]"
TOKEN_PATTERN = "|".join(
    [
        "@[0-9A-Za-z_]+",  # also a handle that is glued to the word before it
        f"#[{_SPACED}{_UNSPACED}]+",
        *EMOTICONS.values(),
        f"[{_SPACED}]+(?:'[{_SPACED}]+)?",
        r"[\x{1F1E6}-\x{1F1FF}]{2}|[!?]+|\.+|-+",
        _ANY_TOKEN,
    ]
)
_FOUND = ANONYMOUS.str.extract_all(TOKEN_PATTERN)


@dataclass(frozen=True)
class Tokens:
    """Posts as one run of positions in `words`; `lengths` says how many belong to each post."""

    words: list[str]
    ids: Ints
    lengths: Ints

    @classmethod
    def from_lists(cls, posts: Sequence[Sequence[str]]) -> "Tokens":
        flat = list(chain.from_iterable(posts))
        number = {word: position for position, word in enumerate(dict.fromkeys(flat))}
        ids = np.fromiter(map(number.__getitem__, flat), np.int32, len(flat))
        return cls(list(number), ids, np.fromiter(map(len, posts), np.int64, len(posts)))

    def respell(self, spelling: Callable[[str], Sequence[str]]) -> "Tokens":
        """Replace every word by the words, perhaps none, that `spelling` gives for it."""
        spelt = Tokens.from_lists(list(map(spelling, self.words)))
        sizes = spelt.lengths
        counts = sizes[self.ids]
        bounds = np.concatenate([[0], counts.cumsum()])
        shifts = (sizes.cumsum() - sizes)[self.ids] - bounds[:-1]
        ids = spelt.ids[np.repeat(shifts, counts) + np.arange(bounds[-1])]
        return Tokens(spelt.words, ids, np.diff(bounds[self.lengths.cumsum()], prepend=0))

    def posts(self) -> Ints:
        """For each token, the number of its post."""
        return np.repeat(np.arange(len(self.lengths), dtype=np.int32), self.lengths)

    def to_lists(self) -> list[list[str]]:
        flat = np.array(self.words, dtype=object)[self.ids].tolist()
        ends = self.lengths.cumsum().tolist()
        return [flat[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def split(texts: pl.Series) -> Tokens:
    """Tokens as they were typed, apart from handles and links."""
    found = normalise(texts).to_frame().select_seq(_FOUND).to_series()
    if len(found) < FEW_POSTS:
        return Tokens.from_lists(found.to_list())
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
