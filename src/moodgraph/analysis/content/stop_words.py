"""The words that say nothing of what posts are about, in the languages that the posts have."""

import tomllib
from pathlib import Path

import polars as pl

from moodgraph.text.languages import identify_texts
from moodgraph.text.stop_words import stop_words

_SAMPLE = 1000
_MINOR, _MAJOR = 0.01, 0.15  # of the posts


def stop_words_of(texts: pl.Series) -> frozenset[str]:
    """A major language has its whole list. A minor one keeps the words that another needs, such as "die"."""
    found = identify_texts(texts.head(_SAMPLE).str.head(300)).codes().drop_nulls()
    parts = dict(found.rename("code").value_counts(normalize=True).rows())
    present = sorted({"en", *(code for code, part in parts.items() if part >= _MINOR)})
    fillers = tomllib.loads(Path(__file__).with_name("fillers.toml").read_text("utf-8"))
    return stop_words(*present).union(
        *(stop_words(code) for code, part in parts.items() if part >= _MAJOR),
        *(fillers.get(code, "").split() for code in present),
    )
