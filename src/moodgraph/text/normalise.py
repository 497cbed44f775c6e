"""Undo the ways in which the same post gets typed, escaped or exported differently."""

import html
import re
import unicodedata

import polars as pl

MENTION = "@user"
LINK = "http"
FEW_POSTS = 100  # below this, the fixed cost of a Polars call outweighs its speed

_ESCAPE = r"&(?:amp;)*(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]{2,8});|(?:\\u[0-9a-fA-F]{4})+|\\n"
_ESCAPES = re.compile(_ESCAPE)

_QUOTES = dict.fromkeys("‘’‚‛ʼ´`′", "'") | dict.fromkeys("“”„«»", '"')
# Marks that change how a character is drawn but not what it says: joiners, direction marks,
# variation selectors, skin tones, flag tags, and Arabic vowel marks and stretching.
_UNSEEN = (
    r"\xAD\u200B-\u200F\u202A-\u202E\u2060-\u206F\uFE00-\uFE0F\uFEFF\u20E3"
    r"\U0001F3FB-\U0001F3FF\U000E0020-\U000E007F\u0640\u064B-\u0652"
)
_MARKS = re.compile(f"[{''.join(_QUOTES)}{_UNSEEN}]")

_NAME = r"[A-Za-z0-9_À-ɏ]"
_HOST = r"[A-Za-z0-9][A-Za-z0-9-]*"
_ENDING = r"(?:com|org|net|edu|gov|info|social|app|dev|io|co|uk|de|fr|br|nl|ca|au|eu|jp|tv|fm|ly|xyz)(?-u:\b)"
# An X handle, then the server of a Mastodon one or the domain of a Bluesky one.
MENTION_PATTERN = (
    rf"@{_NAME}+(?:(?:[.-]{_NAME}+)*@{_HOST}(?:\.{_HOST})+"
    rf"|(?:-{_NAME}+)*(?:(?:\.{_HOST})*\.{_ENDING}|(?:\.{_HOST}){{2,}}))?"
)
# With a scheme; a bare domain with a path or a usual ending; an e-mail address.
LINK_PATTERN = (
    rf"(?:[hH][tT][tT][pP][sS]?://|(?-u:\b)www\.[A-Za-z0-9])\S*"
    rf"|(?:[A-Za-z0-9][A-Za-z0-9._+-]*@)?(?:{_HOST}\.)+(?:[a-z]{{2,10}}/\S+|{_ENDING}/?)"
)


def _unescape(match: re.Match[str]) -> str:
    escape = match[0]
    if escape == "\\n":
        return " "
    if escape[0] == "&":
        return html.unescape(re.sub("^&(?:amp;)+(?=.)", "&", escape))
    return bytes.fromhex(escape.replace("\\u", "")).decode("utf-16-be", "ignore")


def _plain(text: str) -> str:
    if "&" in text or "\\" in text:
        text = _ESCAPES.sub(_unescape, text)
    return unicodedata.normalize("NFKC", _MARKS.sub(lambda mark: _QUOTES.get(mark[0], ""), text))


def normalise(texts: pl.Series) -> pl.Series:
    """Posts without escapes, in Unicode's compatibility form, with plain quotes. Null becomes empty."""
    if texts.has_nulls():
        texts = texts.fill_null("")
    if len(texts) < FEW_POSTS:
        return pl.Series(texts.name, list(map(_plain, texts.to_list())), pl.String)
    odd = texts.str.contains(rf"[^\x00-\x5F\x61-\x7F]|{_ESCAPE}").arg_true()
    return texts.clone().scatter(odd, list(map(_plain, texts[odd].to_list()))) if len(odd) else texts


# A Mastodon handle ends like an e-mail address, so handles that start a word go first.
ANONYMOUS = (
    pl.first()
    .str.replace_all(rf"(?-u:\B)(?:{MENTION_PATTERN})", MENTION)
    .str.replace_all(LINK_PATTERN, f" {LINK} ")
)


def anonymise(texts: pl.Series) -> pl.Series:
    """Normalised posts in which every handle is `MENTION` and every link is `LINK`."""
    return normalise(texts).to_frame().select_seq(ANONYMOUS).to_series()


def duplicate_keys(texts: pl.Series) -> pl.Series:
    """Equal for posts that differ only in case, spacing, punctuation, handles, links or a repost prefix."""
    plain = anonymise(texts).str.to_lowercase().str.replace(rf"^\s*rt {MENTION}:?", "")
    return plain.str.replace_all(rf"""{MENTION}|{LINK}|[\s.,!?'"]+""", "")
