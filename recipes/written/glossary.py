"""The slang of glossary.toml."""

import re
from dataclasses import dataclass

from recipes.written.frames import SLOT, read

_LITERAL_FEELINGS = {"+": "positive", "-": "negative"}
_BEFORE_ADJECTIVE = r"(?:is|was|are|so|it['’]?s|that['’]?s|looks|kinda|pretty|straight) "
_EMOJI = "[😭💀☠🔥🐐🤡🧢🚩🗑🥹🫠🥲🤌💅🥀🫶💯]"


@dataclass(frozen=True)
class Entry:
    expression: str
    role: str
    feeling: str | None
    sentences: list[str]
    literal: list[tuple[str, str]]  # each sentence with its feeling


def _entry(line: str, role: str, feeling: str | None) -> Entry:
    expression, slang, literal, *_ = *re.split(r" \|(?= )", line), "", ""
    sentences, plain = ([part for part in field.strip().split(" / ") if part] for field in (slang, literal))
    labelled = [(part.lstrip("+-"), _LITERAL_FEELINGS.get(part[0], "neutral")) for part in plain]
    return Entry(expression, role, feeling, sentences, labelled)


def entries() -> list[Entry]:
    return [
        _entry(line, block["role"], block.get("feeling"))
        for block in read("glossary")["entries"]
        for line in block["lines"].splitlines()
    ]


def _pattern(entry: Entry) -> str:
    words = entry.expression if entry.literal else re.sub(r"^(?:is|I'm) (?=.{7})", "", entry.expression)
    pattern = SLOT.sub(r"(?:\1)", words.replace(".", r"\.").replace("'", "['’]?"))
    # Alone, a word such as "fire" or "dry" is mostly literal.
    return _BEFORE_ADJECTIVE + pattern if entry.role == "adjective" and entry.literal else pattern


def glossary_pattern() -> str:
    """A Polars pattern for posts that use an expression or emoji of the glossary, in any of its senses."""
    patterns = [
        _pattern(entry)
        for entry in entries()
        if entry.feeling and (entry.role == "adjective" or " " in entry.expression or not entry.literal)
    ]
    return rf"(?i)(?:^|[^a-z0-9])(?:{'|'.join(patterns)}|slaps|slay(?:s|ed)?)(?:$|[^a-z0-9])|{_EMOJI}"
