"""What a platform's module provides, and what it may ask of the run that reads it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, NamedTuple, Protocol

from moodgraph.io.notices import Notices
from moodgraph.io.options import ReadOptions
from moodgraph.io.platforms.items import Item, Json

Reader = Callable[[Json], Iterable[Item]]
Paths = set[PurePosixPath]


class Format(NamedTuple):
    """One shape of JSON record."""

    matches: Callable[[Json], bool]
    read: Reader
    # For a record that is simply a row, the only keys that the two functions look at. The rest go unparsed.
    row_keys: frozenset[str] = frozenset()


@dataclass(frozen=True)
class TableFormat:
    """One tool's table, as lists of column names. Letter case, spaces and underscores do not matter."""

    signs: str  # Any one of these sets of columns, joined by "+", tells the format.
    # What `read` finds in a row, the text first. `name=a|b` is the first of a and b that the table has.
    columns: str
    read: Reader
    unless: str = ""  # Columns that show the table to be of the user's own making.
    dropped: str = ""  # Columns that are not carried over.
    has_loose_ids: bool = False  # People make it by hand, so `id` may not be each row's own.
    has_private: bool = False  # Then no option may turn it into a plain table.
    confirms: Callable[[Json], bool] | None = (
        None  # Where names leave a doubt, one of the first rows must pass.
    )

    def find(self, header: Iterable[str]) -> dict[str, str]:
        """The table's own name for each of `columns` that it has. Empty if it is not in this format."""
        spelled = {_folded(name): name for name in header}
        has_sign = any(spelled.keys() >= set(_folded(sign).split("+")) for sign in self.signs.split())
        if not has_sign or not spelled.keys().isdisjoint(map(_folded, self.unless.split())):
            return {}
        found = {}
        for column in self.columns.split():
            name, _, spellings = column.partition("=")
            if own := next(filter(None, map(spelled.get, _folded(spellings or name).split("|"))), None):
                found[name] = own
        return found


def _folded(name: str) -> str:
    return re.sub(r"[\s_]", "", name).lower()


class LargeObject(NamedTuple):
    """A file that is one JSON object of any size, which is read an item at a time."""

    opening: re.Pattern[bytes]
    arrays: Sequence[str]  # The dotted paths of the arrays that hold the items.


class Neighbour(NamedTuple):
    name: str
    is_given: bool  # As against only lying in the same folder.
    records: Iterator[Any]


class Run(Protocol):
    """All the input of one command. What a record means can depend on records in other files."""

    options: ReadOptions

    def records(self, read: Reader, containing: bytes = b"") -> Iterator[Any]:
        """Every record of the files in `read`'s format. Those without `containing` may be passed over."""

    def beside(self, file_name: str, pattern: re.Pattern[str]) -> list[Neighbour]:
        """The files in the same folder whose names match."""


class Platform(Protocol):
    """One platform's formats. An instance lasts for one run, and overrides what it needs."""

    name: str
    formats: Sequence[Format] = ()
    tables: Sequence[TableFormat] = ()
    large_objects: Sequence[LargeObject] = ()
    has_private_chats: bool = False

    def __init__(self, run: Run) -> None: ...

    @staticmethod
    def personal_archive(names: Sequence[PurePosixPath]) -> tuple[Paths, Paths]:
        """Among these files, the ones that hold posts, and the folders in which no other may be opened."""
        return set(), set()

    def is_closed(self, file_name: str) -> bool:
        """Whether a file is too personal to open even when it is named, as by a wildcard."""
        return False

    def open_script(self, file_name: str, head: bytes, notices: Notices) -> Reader | None:
        """The reader for a file that is known by its first bytes, and not by its records."""
        return None
