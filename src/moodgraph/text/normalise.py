"""Undo the ways in which the same post gets typed, escaped or exported differently."""

import html
import re

import polars as pl

MENTION = "@user"
LINK = "http"

_ESCAPE = r"&(?:amp;)*(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]{2,8});|(?:\\u[0-9a-fA-F]{4})+|\\n"
_ESCAPES = re.compile(_ESCAPE)

_QUOTES = dict.fromkeys("‘’‚‛ʼ´`′", "'") | dict.fromkeys("“”„«»", '"')
# Marks that change how a character is drawn but not what it says: joiners, direction marks,
# variation selectors, skin tones, flag tags, and Arabic vowel marks and stretching.
_UNSEEN = (
    r"[\x{AD}\x{200B}-\x{200F}\x{202A}-\x{202E}\x{2060}-\x{206F}\x{FE00}-\x{FE0F}\x{FEFF}\x{20E3}"
    r"\x{1F3FB}-\x{1F3FF}\x{E0020}-\x{E007F}\x{640}\x{64B}-\x{652}]"
)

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


def normalise(texts: pl.Series) -> pl.Series:
    """Posts without escapes, in Unicode's compatibility form, with plain quotes. Null becomes empty."""
    texts = texts.fill_null("")
    escaped = texts.str.contains(_ESCAPE).arg_true()
    if len(escaped):
        plain = [_ESCAPES.sub(_unescape, text) for text in texts.gather(escaped)]
        texts = texts.clone().scatter(escaped, plain)
    return texts.str.replace_many(_QUOTES).str.normalize("NFKC").str.replace_all(_UNSEEN, "")


def anonymise(texts: pl.Series) -> pl.Series:
    """Normalised posts in which every handle is `MENTION` and every link is `LINK`."""
    # A Mastodon handle ends like an e-mail address, so handles that start a word go first.
    return (
        normalise(texts)
        .str.replace_all(rf"(?-u:\B)(?:{MENTION_PATTERN})", MENTION)
        .str.replace_all(LINK_PATTERN, f" {LINK} ")
    )


def duplicate_keys(texts: pl.Series) -> pl.Series:
    """Equal for posts that differ only in case, spacing, punctuation, handles, links or a repost prefix."""
    plain = anonymise(texts).str.to_lowercase().str.replace(rf"^\s*rt {MENTION}", "")
    return plain.str.replace_all(rf"""{MENTION}|{LINK}|[\s.,!?'"]+""", "")
