"""Split a column of posts into tokens, doing the work on each distinct token once."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain, count, repeat

import numpy as np
import polars as pl

from moodgraph.arrays import Ints, first_uses, run_sums, runs
from moodgraph.text.characters import BLANK, CLUSTER, JAMO, SPACED, UNSPACED
from moodgraph.text.normalise import ANONYMOUS, FEW_POSTS, NAME_PATTERN, anonymise, normalise
from moodgraph.text.spelling import EMOTICONS, TAG_PART, spell_all

_ANY_TOKEN = f"[^{BLANK}]"  # Chinese and Japanese among them, which are read a character at a time
_TOKEN = "|".join(
    [
        f"@{NAME_PATTERN}",  # also a handle that is glued to the word before it
        f"#[{SPACED}{JAMO}{UNSPACED}]+",
        *EMOTICONS.values(),
        f"[{SPACED}]+(?:'[{SPACED}]+)?",
        f"[{JAMO}]+",
        CLUSTER,
        r"[\x{1F1E6}-\x{1F1FF}]{2}|[!?]+|\.+|-+",
        _ANY_TOKEN,
    ]
)
# Given as a column, a pattern keeps its automaton between calls. As one text it starts afresh in each.
_FOUND = ANONYMOUS.str.extract_all(pl.nth(1))
_PATTERN = pl.Series([_TOKEN])
ANY_CLUSTER = re.compile(CLUSTER)
_FEW_WORDS = 1500  # below this, a dictionary is quicker than new categories

Words = list[str] | pl.Series


def as_column(words: Words) -> pl.Series:
    return words if isinstance(words, pl.Series) else pl.Series(words, dtype=pl.String)


class Numbering:
    """Gives each distinct word a lasting number, from 0, without Python's lock. Threads may share it."""

    def __init__(self) -> None:
        self._type = pl.Categorical(pl.Categories.random())
        self._keeper = pl.Series(dtype=self._type)  # categories are forgotten with their last column

    def numbers(self, words: pl.Series) -> Ints:
        return words.cast(self._type).to_physical().to_numpy().astype(np.intp)

    def words(self, numbers: Ints) -> pl.Series:
        return pl.Series(numbers.astype(np.uint32)).cat.to(self._type).cast(pl.String)


class Tokens:
    """Posts as one run of positions in `words`; `lengths` says how many belong to each post.

    `column` holds the same words as `words`. Scoring uses only that, which makes no Python strings.
    """

    def __init__(self, words: Words, ids: Ints, lengths: Ints) -> None:
        self.column, self.ids, self.lengths = as_column(words), ids, lengths

    @cached_property
    def words(self) -> list[str]:
        return self.column.to_list()

    @classmethod
    def from_run(cls, run: Words, lengths: Ints) -> "Tokens":
        """From the words of all posts, end to end."""
        if isinstance(run, list) and len(run) < _FEW_WORDS:
            number = dict(zip(dict.fromkeys(run), count()))
            return cls(list(number), np.fromiter(map(number.__getitem__, run), np.int32), lengths)
        run = as_column(run)
        firsts, ids = first_uses(Numbering().numbers(run))
        return cls(run[firsts], ids, lengths)

    @classmethod
    def from_lists(cls, posts: Sequence[Sequence[str]]) -> "Tokens":
        lengths = np.fromiter(map(len, posts), np.int64, len(posts))
        return cls.from_run(list(chain.from_iterable(posts)), lengths)

    def replaced(self, spelt: "Tokens") -> "Tokens":
        """Every word replaced by others, perhaps none. `spelt` has a post for each of `words`."""
        counts = spelt.lengths.take(self.ids)
        places = runs((spelt.lengths.cumsum() - spelt.lengths).take(self.ids), counts)
        return Tokens(spelt.column, spelt.ids.take(places), run_sums(counts, self.lengths))

    def respell(self, spelling: Callable[[str], Sequence[str]]) -> "Tokens":
        """Every word replaced by those that `spelling` gives for it."""
        return self.replaced(Tokens.from_lists(list(map(spelling, self.words))))

    def posts(self) -> Ints:
        """For each token, the number of its post."""
        return np.repeat(np.arange(len(self.lengths), dtype=np.int32), self.lengths)

    def to_lists(self) -> list[list[str]]:
        flat = np.array(self.words, dtype=object)[self.ids].tolist()
        ends = self.lengths.cumsum().tolist()
        return [flat[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def words_of(lines: Sequence[str]) -> tuple[list[str], Ints]:
    """The words of lines, end to end, and how many each line has. No line is empty."""
    lengths = np.fromiter(map(str.count, lines, repeat(" ")), np.int64, len(lines)) + 1
    return " ".join(lines).split(" ") if lines else [], lengths


def split(texts: pl.Series) -> Tokens:
    """Tokens as they were typed, apart from handles and links."""
    columns = {"text": normalise(texts), "pattern": _PATTERN.new_from_index(0, len(texts))}
    found = pl.DataFrame(columns).select_seq(_FOUND).to_series()
    if len(found) < FEW_POSTS:
        return Tokens.from_lists(found.to_list())
    return Tokens.from_run(found.explode(empty_as_null=False), found.list.len().to_numpy().astype(np.int64))


def tokenise(texts: pl.Series) -> Tokens:
    """Normalised tokens. A hashtag is followed by its words, where its capitals show them."""
    typed = split(texts)
    words, lengths = words_of(spell_all(typed.words))
    return typed.replaced(Tokens.from_run(as_column(words).str.strip_prefix(TAG_PART), lengths))


def by_character(tokens: Tokens) -> Tokens:
    """With Thai and Lao clusters taken apart, for the methods that put characters together themselves."""
    if not ANY_CLUSTER.search("".join(tokens.words)):
        return tokens
    return tokens.respell(lambda word: word if ANY_CLUSTER.match(word) else [word])


def locate(text: str) -> tuple[str, list[tuple[int, int]]]:
    """A post as models read it, with single spaces, and where each of its typed tokens starts and ends."""
    read = anonymise(pl.Series([text], dtype=pl.String)).str.replace_all(f"[{BLANK}]+", " ").str.strip_chars()
    # Only a space can lie between two tokens, so with it they add up to the text.
    found = read.str.extract_all(f" ?(?:{_TOKEN})")[0]
    ends = found.str.len_chars().cum_sum()
    return read[0], list(zip(ends - found.str.strip_prefix(" ").str.len_chars(), ends, strict=True))


def has_tokens(texts: pl.Series) -> pl.Series:
    """Which posts hold anything to read."""
    return normalise(texts).str.contains(_ANY_TOKEN)
