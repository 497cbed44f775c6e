"""Undo the ways in which the same post gets typed, escaped or exported differently."""

import re

import polars as pl

from moodgraph.reposts import REPOST_PREFIX
from moodgraph.text.characters import SPACED, UNSPACED
from moodgraph.text.repair import NEEDS_REPAIR, repaired

MENTION = "@user"
LINK = "http"
FEW_POSTS = 50  # below this, the fixed cost of a Polars call outweighs its speed

_QUOTES = dict.fromkeys("‘’‚‛ʼ´`′", "'") | dict.fromkeys("“”„«»", '"')
# Marks that change how a character is drawn but not what it says: joiners, direction marks,
# variation selectors, skin tones, flag tags, and Arabic vowel marks and stretching.
_UNSEEN = (
    r"[\xAD\u200B-\u200F\u202A-\u202E\u2060-\u206F\uFE00-\uFE0F\uFEFF\u20E3"
    r"\U0001F3FB-\U0001F3FF\U000E0020-\U000E007F\u0640\u064B-\u0652]+"
)
_PLAIN = pl.first().str.replace_all(_UNSEEN, "").str.replace_many(_QUOTES).str.normalize("NFKC")

_HOST = r"[A-Za-z0-9][A-Za-z0-9-]*"
_SURE_ENDING = r"(?:com|org|net|edu|gov|io|uk|br|nl|jp|fm|ly|xyz)(?-u:\b)"
# The others are also words, which may follow a full stop without a space: "horrible.de verdad".
_ENDING = rf"(?:{_SURE_ENDING}|(?:info|social|app|dev|co|de|fr|ca|au|eu|tv)(?-u:\b))"

# A name in a script with spaces ends where one without them begins. One without them has no visible end.
NAME_PATTERN = rf"(?:(?:[{SPACED}]*_)?[{UNSPACED}][{SPACED}{UNSPACED}-]{{0,19}}|[{SPACED}]+)"
# A name, then the server of a Mastodon handle, the domain of a Bluesky one or the rest of an Instagram one.
MENTION_PATTERN = (
    rf"@{NAME_PATTERN}(?:(?:[.-][{SPACED}]+)*@{_HOST}(?:\.{_HOST})+"
    rf"|(?:-[{SPACED}]+)*(?:(?:\.{_HOST})*\.{_ENDING}|(?:\.[a-z0-9][a-z0-9-]*){{2,}}|\.[a-z]+[0-9_][a-z0-9_]*))?"
)
# An emoji or a script without spaces ends a link, unless it starts a part of its path.
_PATH = rf"(?:[/=][{UNSPACED}]+|[^\s{UNSPACED}\u2600-\u27BF\u3001\u3002\U0001F000-\U0001FAFF])"
LINK_PATTERN = "|".join(
    [
        rf"(?:[hH][tT][tT][pP][sS]?://|(?-u:\b)www\.[A-Za-z0-9]){_PATH}*",
        rf"[A-Za-z0-9][A-Za-z0-9._+-]*@(?:{_HOST}\.)+(?:{_ENDING}|[a-z]{{2}}(?-u:\b))",
        # A bare domain needs a sign that it is one, since "late.again/still" is only short of a space.
        rf"(?:{_HOST}\.)+(?:(?:{_ENDING}|[a-z]{{2}})/{_PATH}+|[a-z]{{3,10}}/[a-z]*[A-Z0-9/?=_-]{_PATH}+"
        rf"|{_HOST}\.{_ENDING}/?|{_SURE_ENDING}/?|{_ENDING}/)",
    ]
)
# A Mastodon handle ends like an e-mail address, so handles that start a word go first.
ANONYMOUS = (
    pl.first()
    .str.replace_all(rf"(?-u:\B)(?:{MENTION_PATTERN})", MENTION)
    .str.replace_all(LINK_PATTERN, f" {LINK} ")
)
_GLUED_HANDLE = rf"@[{SPACED}]{{3,}}"  # a shorter one is a letter's stand-in, as in "amig@s"

_ODD = r"[^\x00-\x7F]|[`&\\<>\[]"  # a post without these is normal already
_IS_ODD = pl.first().str.contains(_ODD)
# Most damage is no more than these four, which so need no Python.
_UNESCAPED = pl.first().str.replace_many({"&amp;": "&", "&quot;": '"', "&lt;": "<", "&gt;": ">"})
_IS_DAMAGED = pl.first().str.contains(NEEDS_REPAIR)


def evaluate(expression: pl.Expr, texts: pl.Series) -> pl.Series:
    """An expression of `pl.first()` on a column."""
    return texts.to_frame().select_seq(expression).to_series()


def normalise(texts: pl.Series) -> pl.Series:
    """Posts as they were meant, in Unicode's compatibility form, with plain quotes. Null becomes empty."""
    if texts.has_nulls():
        texts = texts.fill_null("")
    if len(texts) < FEW_POSTS and not re.search(_ODD, "".join(texts.to_list())):
        return texts
    rows = evaluate(_IS_ODD, texts).to_numpy().nonzero()[0]
    if not len(rows):
        return texts
    odd = evaluate(_UNESCAPED, texts[rows])
    damaged = evaluate(_IS_DAMAGED, odd).to_numpy().nonzero()[0]
    if len(damaged):
        odd.scatter(damaged, pl.Series(list(map(repaired, odd[damaged].to_list()))))
    return texts.clone().scatter(rows, evaluate(_PLAIN, odd))


def anonymise(texts: pl.Series) -> pl.Series:
    """Normalised posts in which every handle is `MENTION` and every link is `LINK`."""
    return evaluate(ANONYMOUS.str.replace_all(_GLUED_HANDLE, MENTION), normalise(texts))


def duplicate_keys(texts: pl.Series) -> pl.Series:
    """Equal for posts that differ only in case, spacing, punctuation, handles, links or a repost prefix."""
    plain = anonymise(texts).str.replace(rf"(?:{REPOST_PREFIX}){MENTION}:?", "").str.to_lowercase()
    return plain.str.replace_all(rf"""{MENTION}|{LINK}|[\s.,!?'"]+""", "")
