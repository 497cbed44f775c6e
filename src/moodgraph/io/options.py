"""What a user can say about how their files are read."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from datetime import date
from pathlib import PurePath
from typing import Any

from moodgraph.errors import InputError

JOINED = " + "  # Between the names of columns whose texts are joined.


def several(given: Any) -> list[Any]:
    """The values of an option that may be given once, several times or not at all."""
    if given is None:
        return []
    return list(given) if isinstance(given, list | tuple | set) else [given]


@dataclass(frozen=True)
class ReadOptions:
    """Which posts are read, and what settles an unclear file. None means "work it out"."""

    text_column: str | None = None
    since: str | date | None = None
    until: str | date | None = None
    match: str | Sequence[str] | None = None
    id_column: str | None = None
    author_column: str | None = None
    created_at_column: str | None = None
    separator: str | None = None
    encoding: str | None = None
    header: bool | None = None
    sheet: str | None = None
    day_first: bool | None = None
    timezone: str | None = None
    where: str | Sequence[str] | Mapping[str, Any] | None = None
    join: Any = None
    private_chats: bool | None = None
    times_in: str | None = None
    skip_bad_rows: bool | None = None

    def __post_init__(self) -> None:
        if self.text_column is not None:  # It may be a list, or a pandas column's number.
            object.__setattr__(self, "text_column", JOINED.join(map(str, several(self.text_column))) or None)

    @classmethod
    def of(cls, reading: "ReadOptions | None" = None, **options: Any) -> "ReadOptions":
        """`reading`, changed by the keywords that are not None. An unknown keyword is refused."""
        known = [field.name for field in fields(cls)]
        if unknown := options.keys() - known:
            raise InputError(
                f"There is no reading option {min(unknown)!r}. The options are {', '.join(known)}."
            )
        return replace(
            reading or cls(), **{name: value for name, value in options.items() if value is not None}
        )

    def check_timezone_is_used(self) -> None:
        if self.timezone is not None and self.since is None and self.until is None:
            raise InputError(
                "`timezone` has no effect without `since` or `until`. For a file's times, give `times_in`."
            )

    def conditions(self) -> dict[str, list[str]]:
        """`where`, as the values that each column may have."""
        if isinstance(self.where, Mapping):
            return {str(name): [str(each) for each in several(values)] for name, values in self.where.items()}
        wanted: dict[str, list[str]] = {}
        for condition in several(self.where):
            name, sign, value = str(condition).partition("=")
            if not sign or not name.strip() or name.endswith(("!", "<", ">")):
                raise InputError(f"`where` {condition!r} is not COLUMN=VALUE. Write it as lang=en.")
            wanted.setdefault(name.strip(), []).append(value.removeprefix("="))
        return wanted

    def filters(self) -> list[str]:
        """A phrase for each active filter, which reads on from "Only posts"."""
        zone = f" ({self.timezone or 'UTC'})"
        span = [f"{word} {time}" for word, time in (("from", self.since), ("up to", self.until)) if time]
        phrases = [" ".join(span) + zone] if span else []
        if patterns := several(self.match):
            phrases.append("that match " + " or ".join(f"“{pattern}”" for pattern in patterns))
        for name, values in self.conditions().items():
            phrases.append(f"whose {name} is " + " or ".join(f"“{v}”" if v else "empty" for v in values))
        return phrases

    def other_inputs(self) -> list[PurePath]:
        """The files that the options themselves name, which no output may replace."""
        return [PurePath(each) for each in several(self.join) if isinstance(each, str | os.PathLike)]
