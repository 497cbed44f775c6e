"""What a column holds, judged from some of its cells."""

import polars as pl

from moodgraph.io.formats.tables import as_text
from moodgraph.io.schema.dates import looks_like_dates

LABEL_WORDS = "pos(itive)?|neg(ative)?|neu(tral)?|for|against|favou?r|pro|anti|none"
MISSING = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NaT", "NULL", "null", "None", "<NA>", "-"]
KINDS = {
    **{kind: kind for kind in ("post", "reply", "quote", "repost")},
    **dict.fromkeys(["tweet", "original", "submission", "social post"], "post"),
    **dict.fromkeys(["replied_to", "replies", "comment"], "reply"),
    **dict.fromkeys(["quoted", "quote tweet"], "quote"),
    **dict.fromkeys(["retweet", "retweeted", "rt", "reblog", "boost"], "repost"),
}
# An object or a list, as JSON or Python writes it.
NESTED = r"""(?s)^(\[\s*)?\{\s*["'][^"'\n]*["']\s*:.*[\]}]\s*$|^\[\s*["'].*["'}]\s*\]\s*$"""

_COUNT = r"(?i)^[-+]?\d[\d\s.,]*([km%]|e[-+]?\d+)?( (comments?|likes?|repl(y|ies)|reviews?|shares?|views?))?$"
_LINK_OR_FLAG = r"(?i)^(https?://\S+|true|false)$"
_SAMPLE_CELLS = 300


def some_cells(cells: pl.Series, spread: bool = False) -> pl.Series:
    """The first filled cells, as trimmed text. `spread` suits a file that may be sorted by this column."""
    filled = cells.drop_nulls()
    filled = filled.gather_every(1 + len(filled) // _SAMPLE_CELLS) if spread else filled.head(_SAMPLE_CELLS)
    texts = as_text(filled).str.strip_chars()
    return texts.filter(~texts.is_in(MISSING))


def _mostly(cells: pl.Series, pattern: str) -> bool:
    return cells.str.contains(pattern).sum() * 2 > len(cells)


def not_text(cells: pl.Series) -> str | None:
    """What the cells hold, if it is beyond doubt that they are no posts."""
    if _mostly(cells, NESTED):
        return "lists or objects"
    return "numbers" if cells.n_unique() > 2 and cells.str.contains(_COUNT).all() else None


def could_be_text(cells: pl.Series) -> bool:
    return not _mostly(cells, f"(?:{_COUNT})|(?:{_LINK_OR_FLAG})|(?:{NESTED})") and not looks_like_dates(
        cells
    )


def is_prose(cells: pl.Series) -> bool:
    """Mostly several words, or a script that needs no spaces."""
    wordy = cells.str.contains(r"\pL\S*\s+\S|[\p{Han}\p{Thai}\p{Hiragana}]{4}").sum() * 2 >= len(cells)
    return wordy and could_be_text(cells)


def is_category(cells: pl.Series) -> bool:
    """A few single words, over and over, such as `photo` and `video`."""
    return cells.n_unique() * 2 <= min(len(cells), 20) and cells.str.contains(r"^[A-Za-z_/-]+$").all()


def is_label(cells: pl.Series) -> bool:
    short = cells.str.contains(r"^(-?\d{1,2}(\.0)?|[\pL_-]{1,20}( \pL+)?)$").all()
    return short and cells.n_unique() <= min(20, max(3, len(cells) // 2))


def could_be_labels(cells: pl.Series) -> bool:
    return not _mostly(cells, r"^-?\d*[.,]\d*[1-9]")


def could_be_ids(cells: pl.Series) -> bool:
    return cells.n_unique() * 2 > len(cells) and not _mostly(cells, r"\s")


def is_serial_number(cells: pl.Series) -> bool:
    digits = cells.str.contains(r"^\d+$").all()
    return digits and could_be_ids(cells) and (not is_label(cells) or cells.is_unique().all())


def could_be_accounts(cells: pl.Series) -> bool:
    return not _mostly(cells, rf"(?i)^(true|false)$|(\s\S+){{7}}|{NESTED}") and not looks_like_dates(cells)


def could_be_names(cells: pl.Series) -> bool:
    return could_be_accounts(cells) and _mostly(cells, r"\pL") and not _mostly(cells, r"(?i)^(yes|no)$|^http")


def is_handle(cells: pl.Series) -> bool:
    shaped = cells.str.contains(r"^@?[\w.]{1,30}$").all()
    return shaped and cells.str.contains(r"\pL").any() and not is_label(cells)


def could_be_languages(cells: pl.Series) -> bool:
    return _mostly(cells, r"^\pL[^\n]{1,29}$")


def is_kind(cells: pl.Series) -> bool:
    """A media type, such as `photo` or `TEXT`, is not a kind."""
    kinds = cells.str.to_lowercase().replace_strict(KINDS, default=None)
    return kinds.count() * 2 > len(cells) or kinds.is_in(["repost", "reply"]).any()


def is_flag(cells: pl.Series) -> bool:
    return cells.str.contains(r"(?i)^(true|false|[01](\.0)?|yes|no)$").all()


def is_clock(cells: pl.Series) -> bool:
    return cells.str.contains(r"^\d\d?:\d\d[^/]{0,14}$").all()
