"""From a token as it was typed to the words that a model sees."""

import re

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
_EMOTICON = re.compile("|".join(f"({re.sub(r'[(][?]-u:..[)]', '', face)})" for face in EMOTICONS.values()))
_EMOJI = list(EMOTICONS)

_NEGATED = {"can": "can", "won": "will", "shan": "shall", "ain": "is"} | {
    f"{verb}n": verb
    for verb in "do does did is are was were has have had could would should must need".split()  # noqa: SIM905
}
NEGATIONS = {"cannot": ("can", "not")} | {
    stem + ending: (verb, "not") for stem, verb in _NEGATED.items() for ending in ("'t", "t")
}
_CLITICS = {"s", "m", "re", "ve", "ll", "d"}
_ELONGATED = re.compile(r"([^\d])\1{2,}")
_LONG_NUMBER = re.compile(r"\d{3,}")
_CAMEL_CASE = re.compile(r"_+|(?<=[a-zà-ÿ])(?=[A-ZÀ-Þ\d])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=\d)(?=[A-Z])")


def folded(typed: str) -> str:
    """Lower case, and one form of the Arabic alef."""
    word = typed.lower()
    return word if word.isascii() else word.replace("أ", "ا").replace("إ", "ا").replace("آ", "ا")


def _word(typed: str) -> str:
    word = folded(typed)
    if _ELONGATED.search(word):
        word = _ELONGATED.sub(lambda run: run[0][:2], word)
    if not word.isalpha():
        # Years, prices and telephone numbers say nothing by their digits, and may be private.
        word = _LONG_NUMBER.sub("000", word)
    return word


def _words(typed: str) -> tuple[str, ...]:
    word = _word(typed)
    if word in NEGATIONS:
        return NEGATIONS[word]
    head, apostrophe, tail = word.partition("'")
    if not apostrophe:
        return (word,)
    return (head, f"'{tail}") if tail in _CLITICS else (f"{head}'", tail)


def spell(typed: str) -> tuple[str, ...]:
    """Lower case, no elongation, "not" spelt out; a hashtag is followed by the words that it shows."""
    if len(typed) == 1:
        return (_word(typed),)
    if typed[0] == "#":
        parts = [word for part in _CAMEL_CASE.split(typed[1:]) if part for word in _words(part)]
        return (f"#{_word(typed[1:])}", *(f"#:{word}" for word in parts))
    if typed[0] == "@":
        return (MENTION,)
    if typed[0] in "!?":
        return ("?!" if "!" in typed and "?" in typed else typed[:2],)
    if not typed.isalnum() and (face := _EMOTICON.fullmatch(typed)):
        return (_EMOJI[(face.lastindex or 1) - 1],)
    return _words(typed)


def tag_part(word: str) -> str | None:
    """The plain word behind one that `spell` took out of a hashtag."""
    return word[2:] if word.startswith("#:") else None
