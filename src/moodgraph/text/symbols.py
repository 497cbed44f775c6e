"""Names for emoji and other symbols, the same under every version of Python."""

import unicodedata
from functools import cache

import numpy as np
import polars as pl

from moodgraph.text.letters import text_of

_EMOJI_BLOCKS = range(0x1F000, 0x1FC00)


@cache
def _older_symbols() -> frozenset[str]:
    """Those of Unicode 14, which every supported Python knows. Unicode never changes a character's name."""
    every = text_of(np.r_[0xA0:0x3400, 0x4DC0:0x4E00, 0xA490:0xAB00, 0xFD40:0x12000, 0x1CF00:0x1FC00])
    return frozenset("".join(pl.Series([every]).str.extract_all(r"[\p{So}&&\p{Age=14.0}]+")[0].to_list()))


def _symbol_name(symbol: str) -> str:
    if symbol in _older_symbols():
        return unicodedata.name(symbol).lower()
    if ord(symbol) not in _EMOJI_BLOCKS:
        return symbol
    from emoji import demojize

    return demojize(symbol, delimiters=("", "")).replace("_", " ")


def spoken(word: str) -> str:
    """A word as letters: an emoji's name, so that a rare one is read like its relatives."""
    return _symbol_name(word) if len(word) == 1 and not word.isascii() else word.lstrip("#:") or word
