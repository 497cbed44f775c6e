"""Find the known words behind "worstairlineever", for many hashtags at once."""

from itertools import pairwise

import numpy as np

from moodgraph.arrays import Ints, runs
from moodgraph.text.letters import Letters, WordIndex, text_of

_LONGEST_PART = 16
_WORD_ODDS = 10  # by Zipf's law, the odds against a word are about this times its rank
# Any string falls into single letters. Real words are likely enough for their length, all along the way.
_LOG_ODDS_PER_LETTER, _ALLOWANCE = 2.5, 4
_BLOCK = 1024  # hashtags


def _known_parts(letters: Letters, left: Ints, index: WordIndex) -> tuple[Ints, Ints, Ints]:
    """The start, end and rank of every stretch that is a known word. `left` counts to each word's end."""
    places, counts = np.arange(len(left)), np.minimum(left, _LONGEST_PART)
    starts, ends = places.repeat(counts), runs(places + 1, counts)
    ranks = index.rows(letters.hashes(starts, ends))
    known = (ranks > 0).nonzero()[0]
    return starts[known], ends[known], ranks[known]


def _segment(letters: Letters, index: WordIndex) -> list[str]:
    """Viterbi's algorithm, a letter at a time."""
    depth = runs(np.zeros_like(letters.sizes), letters.sizes + 1)
    left = letters.sizes.repeat(letters.sizes + 1) - depth
    limits = np.exp(_LOG_ODDS_PER_LETTER * depth + _ALLOWANCE * (left > 0))
    odds, before = np.where(depth > 0, limits, 1), np.zeros_like(depth)

    parts = _known_parts(letters, left, index)
    depths = depth[parts[0]].astype(np.uint8)
    order = depths.argsort(kind="stable")
    starts, ends, ranks = (array[order] for array in parts)
    for first, last in pairwise([0, *np.bincount(depths).cumsum().tolist()]):
        start, end = starts[first:last], ends[first:last]
        so_far = odds[start]
        offered = so_far * _WORD_ODDS * ranks[first:last]
        better = ((offered < odds[end]) & (so_far < limits[start])).nonzero()[0]
        end = end[better]
        odds[end], before[end] = offered[better], start[better]

    cuts = [letters.ends[odds[letters.ends] < limits[letters.ends]]]
    while len(cuts[-1]):
        earlier = before[cuts[-1]]
        cuts.append(earlier[depth[earlier] > 0])
    spaces = np.concatenate([cuts[-1], *cuts[1:]])
    return text_of(np.insert(letters.codes, spaces, ord(" "))).split("\n")[:-1]


def segment(joined: Letters, index: WordIndex) -> list[str]:
    """Each string with spaces between its likeliest words, or as it is where no reading is likely."""
    blocks = np.split(joined.codes, joined.starts[_BLOCK::_BLOCK])
    return [line for block in blocks for line in _segment(Letters(block), index)]
