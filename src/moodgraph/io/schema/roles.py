"""Which column of a table of posts has which role, and how that is told to the user."""

from collections.abc import Mapping

import polars as pl

from moodgraph.io.formats.tables import without_columns
from moodgraph.io.notices import Notices
from moodgraph.io.options import ReadOptions
from moodgraph.io.schema import content
from moodgraph.io.schema.columns import candidates, find_column, listed, look_alikes, spelled
from moodgraph.io.schema.content import some_cells
from moodgraph.io.schema.names import is_usual_name, named_groups, plain
from moodgraph.io.schema.standard import LINKS_TO_POSTS

Roles = dict[str, str]

# In the order in which they take their columns. `clock` is a time of day that stands apart from the date.
_ROLES = ("id", "author", "created_at", "clock", "handle", "lang", "kind", "is_repost", *LINKS_TO_POSTS)
_SHARED_ROLES = ("community", "thread")  # A page is both the author and the community.
_FOUND_UNNAMED = ("id", "author", "created_at")
MIDNIGHT = r"[ T]00:00(:00[.0]*)?$"  # As a spreadsheet may add to a date.
_TOLD = {"text": "text", "id": "id", "author": "author", "created_at": "time"}


def first_filled(sample: pl.DataFrame, choices: str) -> str | None:
    """Of columns parted by "|", the first that holds anything, or else the first that is there."""
    there = [name for choice in choices.split("|") if (name := spelled(sample.columns, choice))]
    return next((name for name in there if len(some_cells(sample[name]))), there[0] if there else None)


def find_roles(sample: pl.DataFrame, text: str, options: ReadOptions, known: Mapping[str, str]) -> Roles:
    """The user's choice comes first, then what is `known` of the tool, and then names and content."""
    named = {
        "id": options.id_column,
        "author": options.author_column,
        "created_at": options.created_at_column,
    }
    roles = {"text": text} | {
        role: str(find_column(sample, role, name)) for role, name in named.items() if name is not None
    }
    for role in (*_ROLES, *_SHARED_ROLES):
        if role in roles or known.get(role) == "" or (role == "clock" and not _lacks_clock(sample, roles)):
            continue
        taken = {text} if role in _SHARED_ROLES else set(roles.values())
        if not (known.get(role) or role in _FOUND_UNNAMED or any(named_groups(sample.columns, role))):
            continue
        free = without_columns(sample, taken)
        if (found := first_filled(free, known.get(role, ""))) is None:
            found = None if role == "handle" and role in known else find_column(free, role, required=False)
        elif role == "id" and len(ids := some_cells(free[found])) and not content.could_be_ids(ids):
            found = None
        if found is not None and (role not in LINKS_TO_POSTS or _could_be_links(free[found])):
            roles[role] = found
    return roles


def _could_be_links(cells: pl.Series) -> bool:
    return not some_cells(cells).str.contains(r"(?i)\s|^(true|false)$|^[\[{@]").any()


def _lacks_clock(sample: pl.DataFrame, roles: Roles) -> bool:
    if "created_at" not in roles:
        return False
    days = some_cells(sample[roles["created_at"]]).str.replace(MIDNIGHT, "")
    return not days.str.contains(r":|\d{9}").any()


def tell_roles(sample: pl.DataFrame, roles: Roles, tool: str | None, zone: object, notices: Notices) -> None:
    """One line for the columns that were taken, and one for each kind of column that was passed over."""
    taken = {word: repr(roles[role][:60]) for role, word in _TOLD.items() if role in roles}
    if "clock" in roles:
        taken["time"] += f" and {roles['clock']!r}"
    if zone and "time" in taken:
        taken["time"] += f" (in {zone})" if isinstance(zone, str) else ""
    if tool or any(roles.get(role, role) != role for role in _TOLD):
        line = ", ".join(f"{word} {name}" for word, name in taken.items())
        is_plain = all(is_usual_name(roles[role]) for role in _TOLD if role in roles)
        (notices.inform if tool or is_plain else notices.add)(
            f"Columns taken{f' from this {tool} table' if tool else ''}: {line}."
        )
    rest = without_columns(sample, roles.values())
    for role, what in (("created_at", "a time"), ("author", "an author")):
        if role in roles and (tool or roles[role] == role):
            continue
        if unused := look_alikes(rest, role):
            (notices.inform if role in roles else notices.add)(
                f"{listed(unused, 4)} may hold {what}, and {'was' if len(unused) == 1 else 'were'} not used. "
                f"To choose a column, give --{role.replace('_', '-')}-column."
            )


def tell_other_texts(rest: pl.DataFrame, text: str, notices: Notices) -> None:
    named = [name for group in named_groups(rest.columns, "text") for name in group if is_usual_name(name)]
    named += [name for name in rest.columns if plain(name) == "title"]
    if others := [name for name in named if candidates(rest[[name]], "text") and len(some_cells(rest[name]))]:
        notices.add(
            f"The text is read from the column {text!r}, not {others[0]!r}. "
            f"Choose with --text-column, or give it both as '{others[0]},{text}'."
        )
