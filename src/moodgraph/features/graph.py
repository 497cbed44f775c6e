"""The heterogeneous graph of a post: keyword, hashtag and mention nodes, and eight relations.

Keywords lead to the next keyword (KK) and to the tags before that one (KH, KM). A tag leads to a keyword
directly after it (HK, MK). All tags are joined both ways (HH, MM, HM).
"""

from collections.abc import Container, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl

from moodgraph.arrays import Flags, Ints
from moodgraph.text.letters import Letters, text_of
from moodgraph.text.normalise import LINK
from moodgraph.text.stop_words import stop_words

_BEGINS_KEYWORD = np.array([chr(code).isalnum() for code in range(128)])


class Kind(IntEnum):
    NONE = 0  # padding, stop words, punctuation, links, and the words inside a hashtag
    KEYWORD = 1
    HASHTAG = 2
    MENTION = 3


class Graphs(NamedTuple):
    """Padded graphs. Nodes stand in order of first appearance; `edges[g, i, j]` says that i leads to j."""

    words: Ints
    kinds: Ints
    edges: Flags


def graph_stop_words(*languages: str) -> frozenset[str]:
    """The words that are no nodes, in some languages or by default in all."""
    return stop_words(*languages) | {LINK}


def kinds_of(words: Sequence[str], left_out: Container[str]) -> Ints:
    """Each word's `Kind`. `left_out` holds the stop words."""
    letters = Letters.of(words)
    firsts = letters.codes[letters.starts]
    begun = _BEGINS_KEYWORD.take(firsts, mode="clip")
    if len(others := (firsts >= len(_BEGINS_KEYWORD)).nonzero()[0]):
        # A letter, number or symbol. What is not yet a character may be next year's emoji.
        column = pl.Series(list(text_of(firsts[others])))
        begun[others] = column.str.contains(r"[\pL\pN\p{So}\p{Cn}]").to_numpy()
    kinds = (begun & ~np.fromiter(map(left_out.__contains__, words), bool, len(words))).astype(np.int8)
    kinds[letters.hashtags()] = Kind.HASHTAG
    kinds[(firsts == ord("@")) & (letters.sizes > 1)] = Kind.MENTION
    return kinds


@lru_cache(maxsize=1 << 16)
def kind_of(word: str) -> Kind:
    return Kind(kinds_of([word], graph_stop_words("en"))[0])


def _last_before(wanted: Flags) -> Ints:
    """For each position, the nearest earlier one that is wanted, or -1."""
    last = np.full(wanted.shape, -1)
    marked = np.where(wanted[:, :-1], np.arange(wanted.shape[1] - 1), -1)
    np.maximum.accumulate(marked, axis=1, out=last[:, 1:])
    return last


def post_graphs(words: Ints, kinds: Ints) -> Graphs:
    """The graph of each line of word numbers.

    Repeats of a word share a node. Mentions never do, since models cannot tell one handle from another.
    """
    present, position = kinds > 0, np.arange(words.shape[1])
    first_use = (words[:, :, None] == words[:, None, :]).argmax(axis=2)
    first_use = np.where(kinds == Kind.MENTION.value, position, first_use)
    opens = present & (first_use == position)
    node = np.take_along_axis(opens.cumsum(axis=1) - 1, first_use, axis=1)

    shape = len(words), max(int(node.max(initial=0)) + 1, 1)
    node_words, node_kinds = np.zeros(shape, words.dtype), np.zeros(shape, kinds.dtype)
    slots = opens.nonzero()[0], node[opens]
    node_words[slots], node_kinds[slots] = words[opens], kinds[opens]

    tags = node_kinds > Kind.KEYWORD.value
    edges = tags[:, :, None] & tags[:, None, :]
    for before in _last_before(kinds == Kind.KEYWORD.value), _last_before(present):
        graph, token = (present & (before >= 0)).nonzero()
        edges[graph, node[graph, before[graph, token]], node[graph, token]] = True
    edges[:, np.arange(shape[1]), np.arange(shape[1])] = False
    return Graphs(node_words, node_kinds, edges)
