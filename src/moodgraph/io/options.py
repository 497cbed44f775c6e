"""What a user can say about how their files are read."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class ReadOptions:
    """The first four choose posts. The rest settle what a file leaves unclear; None means "work it out"."""

    text_column: str | None = None
    since: str | date | None = None
    until: str | date | None = None
    match: str | None = None
    id_column: str | None = None
    author_column: str | None = None
    created_at_column: str | None = None
    separator: str | None = None
    encoding: str | None = None
    header: bool | None = None
    sheet: str | None = None
    day_first: bool | None = None
