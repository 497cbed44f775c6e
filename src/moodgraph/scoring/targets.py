"""Whom or what a feeling is toward, and finding that in posts by name, alias or handle."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import polars as pl

from moodgraph.errors import InputError
from moodgraph.text.normalise import normalise

# `Name`, `Name=alias,@handle`, several of those, or names with their aliases.
TargetOption = str | Iterable[str] | Mapping[str, str | Iterable[str]]

LONGEST_NAME = 200  # characters
MOST_NAMES = 500  # targets and aliases together
# Scripts without spaces, and Korean, whose particles join the name: these have no word ends to look for.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7ff"
_LETTER = rf"(?:[^\W{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])"
_HIDDEN_OR_TAG = (
    r"(?P<link>(?:https?://|\bwww\.)\S+|(?<![\w.@-])[\w-]+(?:\.[\w-]+)+/\S*)"
    r"|(?P<handle>(?<!\w)@\w+(?:(?:\.[\w-]+)*@[\w-]+(?:\.[\w-]+)+|(?:\.[\w-]+){2,})?)"
    r"|(?P<tag>#\w+)"
)
_WORD_ENDS = re.compile(r"_|(?<=[a-z])(?=[A-Z0-9])|(?<=[0-9])(?=[A-Za-z])|(?<=[A-Z])(?=[0-9]|[A-Z][a-z])")


def plain_names(names: pl.Series) -> pl.Series:
    """Names as a normalised post would spell them, or null for what names nothing."""
    plain = normalise(names).str.replace_all(r"\s+", " ").str.strip_chars().str.strip_chars_start("@# ")
    return plain.set(plain == "", None)


def target_names(cells: pl.Series) -> pl.Series:
    """A column of targets, as a network is told them."""
    return plain_names(cells.str.slice(0, LONGEST_NAME))


def _as_pattern(name: str) -> str:
    """A name of several words is also found run together, as in a hashtag."""
    start = f"(?<!{_LETTER})" * bool(re.match(_LETTER, name))
    end = f"(?!{_LETTER})" * bool(re.match(_LETTER, name[-1]))
    return start + r"[\s_-]*".join(map(re.escape, name.split())) + end


@dataclass(frozen=True)
class Target:
    name: str
    aliases: tuple[str, ...] = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        name, _, aliases = text.partition("=")
        return cls(name.strip(), tuple(filter(None, map(str.strip, aliases.split(",")))))

    @cached_property
    def spellings(self) -> list[str]:
        """Its name first."""
        typed = [self.name, *self.aliases]
        found: list[str] = plain_names(pl.Series(typed, dtype=pl.String)).to_list()
        if None in found:
            raise InputError(
                "A target or its alias is empty. Give `target` a name, as in Acme=@acme,AcmeCorp."
            )
        if max(map(len, found)) > LONGEST_NAME:
            raise InputError(f"A target is over {LONGEST_NAME} characters long. Give `target` a name.")
        return found

    @cached_property
    def _names(self) -> re.Pattern[str]:
        names = "|".join(map(_as_pattern, sorted(self.spellings, key=len, reverse=True)))
        return re.compile(names, re.IGNORECASE)

    @cached_property
    def _mentions(self) -> re.Pattern[str]:
        return re.compile(f"{_HIDDEN_OR_TAG}|{self._names.pattern}", re.IGNORECASE)

    def named_in(self, texts: pl.Series) -> pl.Series:
        """Each post with the target's name wherever it stands for the target; null if it nowhere does."""
        plain = normalise(texts)
        words = [spelling.lower().split()[0] for spelling in self.spellings]
        rows = plain.str.to_lowercase().str.contains_any(words).arg_true()
        named = pl.Series(map(self._renamed, plain[rows]), dtype=pl.String)
        return plain.clear(len(plain)).scatter(rows, named)

    def _renamed(self, text: str) -> str | None:
        name, found = self.spellings[0], False

        def renamed(match: re.Match[str]) -> str:
            nonlocal found
            typed = match[0]
            if match["handle"]:  # it counts whole, with or without its server
                forms = typed[1:], re.split("[.@]", typed[1:])[0]
                if not any(map(self._names.fullmatch, forms)):
                    return typed
            elif match["link"] and not self._names.fullmatch(typed):
                return typed
            elif match["tag"] and not self._names.fullmatch(typed[1:]):
                # A tag of several words, such as #AcmeFail, is written out if one of them is the target.
                words, count = self._names.subn(lambda _: name, _WORD_ENDS.sub(" ", typed[1:]))
                found |= count > 0
                return words if count else typed
            found = True
            # Its own name stays as it was typed, since capitals carry feeling.
            return typed if typed.lstrip("#").lower() == name.lower() else name

        text = self._mentions.sub(renamed, text)
        return text if found else None


def parse_targets(option: TargetOption) -> tuple[Target, ...]:
    if isinstance(option, Mapping):
        listed = {
            name: [aliases] if isinstance(aliases, str) else aliases for name, aliases in option.items()
        }
        targets = [Target(str(name).strip(), tuple(map(str, aliases))) for name, aliases in listed.items()]
    else:
        several = isinstance(option, Iterable) and not isinstance(option, str)
        typed: list[object] = list(option) if several else [option]
        if not all(isinstance(text, str) for text in typed):
            raise InputError("A target is not a text. Give `target` a name, or a list of names.")
        targets = [Target.parse(str(text)) for text in typed]
    if not targets:
        raise InputError("The list of targets is empty. Give `target` a name, or leave it out.")
    if sum(1 + len(target.aliases) for target in targets) > MOST_NAMES:
        raise InputError(
            f"There are over {MOST_NAMES} targets and aliases. Give fewer, or use `target_column`."
        )
    names = [target.spellings[0].lower() for target in targets]
    if twice := [target.name for place, target in enumerate(targets) if names[place] in names[:place]]:
        raise InputError(f"The target {twice[0]!r} is given twice. Give it once, with all its aliases.")
    return tuple(targets)
