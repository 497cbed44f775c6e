"""Text that is safe to show: no part of a handle, link, e-mail address or telephone number."""

import polars as pl

from moodgraph.text.normalise import LINK, LINK_PATTERN, MENTION, normalise

NUMBER = "[number]"
# Wider than what a model takes for a handle: here it is better to lose a word than to show half a name.
_HANDLE = r"@\w+(?:[.·+@‐-]+\w+|'\w{3,})*"
_REPLACEMENTS = [
    (r"(?i)https?://\S+", f" {LINK} "),
    (rf"(^|[^\w.+-]){_HANDLE}", f"${{1}}{MENTION}"),
    (r"\w[\w.+'-]*@[\w-]+(?:\.[\w-]+)+", f" {LINK} "),
    (_HANDLE, MENTION),
    (LINK_PATTERN, f" {LINK} "),
    (r"(^|\W)/?[uU]/[\w-]+", f"${{1}}{MENTION}"),
    (r"[+(]*\d(?:[\s()./·‐-―−-]{0,3}\d){6,}", NUMBER),
    (r"\s+", " "),
]


def masked(texts: pl.Series) -> pl.Series:
    """Handles become `MENTION`, links and addresses `LINK`, and seven digits or more `NUMBER`."""
    texts = normalise(texts)
    for pattern, replacement in _REPLACEMENTS:
        texts = texts.str.replace_all(pattern, replacement)
    return texts.str.strip_chars()
