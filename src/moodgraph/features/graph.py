"""The heterogeneous graph of a post: keyword, hashtag and mention nodes, and eight relations.

Keywords lead to the next keyword (KK) and to the tags before that one (KH, KM). A tag leads to a keyword
directly after it (HK, MK). All tags are joined both ways (HH, MM, HM).
"""

import unicodedata
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from moodgraph.arrays import Flags, Ints
from moodgraph.text.normalise import LINK, MENTION

# Negators, intensifiers and "but" are absent on purpose: they carry sentiment.
_STOP_WORDS = frozenset(
    """a an the this that these those i me my we us our you your he him his she her it its they them their
    am is are was were be been being do does did have has had will shall 's 'm 're 've 'll 'd
    and or of to in on at by for from with as into about than then there here which who rt u im""".split()  # noqa: SIM905
) | {LINK}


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


@lru_cache(maxsize=1 << 16)
def kind_of(word: str) -> Kind:
    if word in _STOP_WORDS:
        return Kind.NONE
    if word[0].isalnum():
        return Kind.KEYWORD
    if word == MENTION:
        return Kind.MENTION
    if word[0] == "#":
        return Kind.NONE if word[1:2] in ":" else Kind.HASHTAG
    return Kind.KEYWORD if unicodedata.category(word[0]) in ("So", "Cn") else Kind.NONE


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
