"""The heterogeneous graph of a post: keyword, hashtag and mention nodes, and eight relations.

Keywords lead to the next keyword (KK) and to the tags before that one (KH, KM). A tag leads to a keyword
directly after it (HK, MK). All tags are joined both ways (HH, MM, HM).
"""

from collections.abc import Container, Sequence
from enum import IntEnum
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
    kinds: Ints = (begun & ~np.fromiter(map(left_out.__contains__, words), bool, len(words))).astype(np.int8)
    kinds[letters.hashtags()] = Kind.HASHTAG
    kinds[(firsts == ord("@")) & (letters.sizes > 1)] = Kind.MENTION
    return kinds


def _latest(flags: Flags) -> Ints:
    """For each place, the last one so far that is flagged, or else 0."""
    return np.maximum.accumulate(np.arange(len(flags)) * flags)


def _changes(values: Ints) -> Flags:
    flags = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=flags[1:])
    return flags


def _first_uses(keys: Ints) -> Ints:
    """For each key, the place of the first equal one. A sort of keys with places is quicker than argsort."""
    bits = len(keys).bit_length()
    packed = np.sort(keys << bits | np.arange(len(keys)))
    order, firsts = packed & ((1 << bits) - 1), np.empty_like(keys)
    firsts[order] = order.take(_latest(_changes(packed >> bits)))
    return firsts


def post_graphs(words: Ints, kinds: Ints) -> Graphs:
    """The graph of each line of word numbers.

    Repeats of a word share a node. Mentions never do, since models cannot tell one handle from another.
    """
    count, width = words.shape
    present = (kinds.ravel() > 0).nonzero()[0]
    line, word, kind, place = (
        present // width,
        words.take(present),
        kinds.take(present),
        np.arange(len(present)),
    )
    first_use = _first_uses(word.astype(np.int64) * count + line)
    first_use = np.where(kind == Kind.MENTION.value, place, first_use)
    opened, line_start = (first_use == place).cumsum(), _latest(_changes(line))
    node = opened.take(first_use) - opened.take(line_start)

    size = int(node.max(initial=0)) + 1
    node_words, node_kinds = np.zeros((count, size), words.dtype), np.zeros((count, size), kinds.dtype)
    slot = line * size + node
    node_words.put(slot, word)
    node_kinds.put(slot, kind)

    tags = node_kinds > Kind.KEYWORD.value
    edges = tags[:, :, None] & tags[:, None, :]
    # A token without one of these before it in its line leads to itself, and such edges are then removed.
    previous = np.maximum(place - 1, line_start)
    keyword = _latest(kind == Kind.KEYWORD.value).take(previous)
    keyword = np.where((keyword >= line_start) & (kind.take(keyword) == Kind.KEYWORD.value), keyword, place)
    for before in keyword, previous:
        edges.put(slot.take(before) * size + node, True)
    edges.reshape(count, size * size)[:, :: size + 1] = False
    return Graphs(node_words, node_kinds, edges)
