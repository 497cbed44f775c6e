"""From tokens as they were typed to the words that a model sees.

Many tokens are spelt at once, as the lines of one text, so that Python runs only where a rule applies.
"""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from moodgraph.text.characters import CLUSTER, IS_DIGIT, JAMO, UNSPACED
from moodgraph.text.letters import code_points, text_of
from moodgraph.text.normalise import MENTION

# Each emoticon is read as an emoji, so that the two share what a model learns. Letters must end a word.
EMOTICONS = {
    "😢": r"[:;=]'-?\(+|T_T|;_;",
    "🙁": r"[:;=]-?[(\[]+",
    "😉": r";-?[)D]+(?-u:\b)|;-?\)+",
    "🙂": r"[:=]'?[-^]?[)\]]+|\(-?:(?-u:\B)|\^_*\^",
    "😃": r"[:=]-?D+(?-u:\b)",
    "😛": r"[:;=]-?[Pp]+(?-u:\b)",
    "😮": r":-?[Oo]+(?-u:\b)",
    "😕": r"[:=]-?[/\\]+|:-?[Ss](?-u:\b)",
    "😑": r":-?\||-_+-|>[._]<",
    "😘": r":-?\*",
    "💔": r"</3+",
    "❤": r"<3+(?-u:\b)",
}
_FACES = "|".join(f"({re.sub(r'[(][?]-u:..[)]', '', face)})" for face in EMOTICONS.values())
_SIGN = re.compile(rf"\n(?=[-:;=(^T<>@!?])(?:{_FACES}|@.+|[!?]{{2,}})(?=\n)")
_EMOJI = list(EMOTICONS)

_NEGATED = {"can": "can", "won": "will", "shan": "shall", "ain": "is"} | {
    f"{verb}n": verb
    for verb in "do does did is are was were has have had could would should must need".split()  # noqa: SIM905
}
_VERBS = {"cannot": "can"} | {stem + end: verb for stem, verb in _NEGATED.items() for end in ("'t", "t")}
_NEGATION = re.compile(rf"([\n :])((?:{'|'.join(_NEGATED)})'?t|cannot)(?=[ \n])")
_CLITIC = re.compile(r"'(?<!\n')(?=(?:s|m|re|ve|ll|d)\n)")
_ELISION = re.compile(r"'(?<![ \n]')")

_TAG = re.compile(r"\n#(.+)")
_SMALL, _CAPITAL = "a-zà-ÿа-џ", "A-ZÀ-ÞЀ-Я"
_CAMEL_CASE = re.compile(
    rf"(?=[{_CAPITAL}0-9])(?:(?<=[{_SMALL}])|(?<=[A-Z])(?=[A-Z][a-z]{{2}})|(?<=[0-9])(?=[A-Z]))"
)
_UNSPACED_PART = rf"({CLUSTER}|[{UNSPACED}]|[{JAMO}]+)"  # slow to compile, so that waits for its first use
_GAP = re.compile(" +")
_ONE_FORM = {"أ": "ا", "إ": "ا", "آ": "ا", "i\u0307": "i"}
TAG_PART = "#:"


def folded(typed: str) -> str:
    """Lower case, with one form of the Arabic alef and of the Turkish dotted i. Best called on many lines."""
    if typed.isascii():
        return typed.lower()
    text: str = pl.Series([typed]).str.to_lowercase()[0]  # Python's own cases change with its version
    for form, plain in _ONE_FORM.items():
        text = text.replace(form, plain)
    return text


def _sign(match: re.Match[str]) -> str:
    sign = match[0][1:]
    if match.lastindex:
        return f"\n{_EMOJI[match.lastindex - 1]}"
    return "\n" + (MENTION if sign[0] == "@" else "?!" if "!" in sign and "?" in sign else sign[:2])


def _negation(match: re.Match[str]) -> str:
    return f"{match[1]}{_VERBS[match[2]]} {TAG_PART * (match[1] == ':')}not"


def with_negators(lines: str) -> str:
    """ "is not" for "isn't". Every line, the first too, stands between line ends."""
    return _NEGATION.sub(_negation, lines)


def _with_tag_parts(lines: str) -> str:
    pieces = _TAG.split(lines)
    if not (tags := pieces[1::2]):
        return lines
    parts = _CAMEL_CASE.sub(" ", " " + "\n ".join(tags) + "\n").replace("_", " ")
    if not parts.isascii():
        parts = " ".join(re.split(_UNSPACED_PART, parts))
    parts = _GAP.sub(" ", parts).replace(" \n", "\n").replace(" ", f" {TAG_PART}")
    pieces[1::2] = map("\n#{}{}".format, tags, parts.split("\n"))
    return "".join(pieces)


def _shortened(lines: str) -> str:
    """Three or more of a character become two, and a number of three or more digits becomes 000.

    Years, prices and telephone numbers say nothing by their digits, and may be private.
    """
    codes = code_points(lines).copy()
    digits, dropped = IS_DIGIT.take(codes, mode="clip"), np.zeros(len(codes), bool)
    dropped[2:] = (codes[2:] == codes[1:-1]) & (codes[2:] == codes[:-2]) & ~digits[2:]
    long = (digits[:-2] & digits[1:-1] & digits[2:]).nonzero()[0]
    codes[long[:, None] + np.arange(3)] = ord("0")
    dropped[long + 2] = digits[long - 1]
    return text_of(codes[~dropped])


def spell_all(typed: Sequence[str]) -> list[str]:
    """Each token's words, between spaces: in lower case, without elongation, with "not" spelt out.

    A hashtag is followed by the words that it shows, each after `TAG_PART`.
    """
    lines = folded(_with_tag_parts(_SIGN.sub(_sign, "\n".join(["", *typed, ""]))))
    return _ELISION.sub("' ", _CLITIC.sub(" '", with_negators(_shortened(lines)))).split("\n")[1:-1]


def tag_part(word: str) -> str | None:
    """The plain word behind one that `spell_all` took out of a hashtag."""
    return word[2:] if word.startswith(TAG_PART) else None
