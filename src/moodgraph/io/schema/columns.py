"""Finding a column by its job, from its name and its content together."""

import re
from collections.abc import Callable, Iterable

import polars as pl

from moodgraph.errors import InputError
from moodgraph.io.schema import content, names
from moodgraph.io.schema.content import LABEL_WORDS, some_cells
from moodgraph.io.schema.dates import could_be_times, looks_like_dates
from moodgraph.io.schema.names import is_usual_name as is_usual_name
from moodgraph.io.schema.names import plain as plain

_Check = Callable[[pl.Series], bool]

# What a column with a fitting name has to hold.
_AGREES: dict[str, _Check] = {
    "label": content.could_be_labels,
    "id": content.could_be_ids,
    "author": content.could_be_accounts,
    "handle": content.could_be_accounts,
    "created_at": could_be_times,
    "clock": content.is_clock,
    "lang": content.could_be_languages,
    "kind": content.is_kind,
    "is_repost": content.is_flag,
}
# What a column with no name has to hold.
_SHOWS: dict[str, _Check] = {
    "author": content.is_handle,
    "label": content.is_label,
    "id": content.is_serial_number,
    "created_at": looks_like_dates,
}
# Between two such columns the user chooses. For other roles, the one with more distinct values is the post's.
_NEVER_GUESSED = ("text", "label", "account", "source", "target", "relation", "weight")
_UNNAMED = re.compile(r"column_\d+")
_POST_BYTES = 25  # Shorter cells, on average, are no reason to pass over a column that is named for text.


def is_text_name(name: str) -> bool:
    return is_usual_name(name, "text")


def is_label_name(name: str) -> bool:
    return any(names.named_groups([name], "label"))


def unnamed(count: int) -> list[str]:
    return [f"column_{place + 1}" for place in range(count)]


def listed(names: Iterable[str], most: int = 20) -> str:
    shown = [repr(name[:40]) for name in names]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")


def spelled(columns: Iterable[str], name: str) -> str | None:
    """The one column of this name, in any case and with any punctuation."""
    found = [each for each in columns if each == name or plain(each) == plain(name) != ""]
    return name if name in found else found[0] if len(found) == 1 else None


def find_column(
    frame: pl.DataFrame, role: str, named: str | None = None, required: bool = True
) -> str | None:
    """The name of the column that plays `role`. `named` is the user's own choice, by name or number."""
    option = f"`{role}_column`"
    if named is not None:
        numbers = {str(place): name for place, name in enumerate(frame.columns, 1)}
        if (name := spelled(frame.columns, named) or numbers.get(named)) is None:
            raise InputError(f"There is no column {named!r}. Give {option} one of: {listed(frame.columns)}.")
        return name
    found = candidates(frame, role)
    if len(found) == 1 or (found and role not in _NEVER_GUESSED):
        return found[0]
    if not required:
        return None
    if found:
        raise InputError(f"The {role} column could be any of {listed(found)}. Choose one with {option}.")
    raise InputError(f"No {role} column among {listed(frame.columns)}. Name it with {option}.")


def candidates(frame: pl.DataFrame, role: str) -> list[str]:
    """The columns that fit `role` best."""
    if role == "text":
        return _texts(frame)
    columns = _without_results(frame) if role == "label" else frame.columns
    last_resort: list[str] = []
    for group in names.named_groups(columns, role):
        filled = [cells for name in group if len(cells := some_cells(frame[name]))]
        if agreeing := [cells for cells in filled if _agrees(cells, role)]:
            return [cells.name for cells in sorted(agreeing, key=lambda cells: -cells.n_unique())]
        # A usual name may hold repeated ids or odd labels, or nothing yet.
        is_excused = not filled or role in ("id", "label") or (group == [role] and role != "kind")
        if is_excused and not last_resort and (is_usual_name(group[0], role) or role not in _AGREES):
            last_resort = group
    if role == "label" and not last_resort:
        last_resort = next(names.named_groups(columns, role), [])
    return last_resort or _by_content(frame, role)


def look_alikes(frame: pl.DataFrame, role: str) -> list[str]:
    """Every column that is named for `role`, or that holds dates if that is a time."""
    named = [name for group in names.named_groups(frame.columns, role) for name in group]
    if role == "created_at":
        dated = [cells.name for cells in frame if looks_like_dates(cells)]
        return list(dict.fromkeys(dated + [name for name in named if is_usual_name(name, role)]))
    return [name for name in named if len(cells := some_cells(frame[name])) and _agrees(cells, role)]


def _agrees(cells: pl.Series, role: str) -> bool:
    if not is_usual_name(cells.name, role):  # A loose name needs more support.
        ending = names.words(cells.name).removesuffix(" str")
        if role == "handle" or (role == "author" and not ending.endswith(("id", "pk"))):
            return content.could_be_names(cells)
        if role == "id":
            return content.could_be_ids(cells) and cells.n_unique() >= 0.9 * len(cells)
        if role == "created_at" and "date" not in ending and cells.str.contains(r"^\d{1,8}([.,]\d+)?$").all():
            return False  # A duration, and not a spreadsheet's serial days.
    return role not in _AGREES or _AGREES[role](cells)


def result_columns(columns: list[str]) -> set[str]:
    """A model's results in a scored table. A task beside the first has the columns `T` and `T_label`."""
    if "note" not in columns and not {"prediction", "confidence"} <= set(columns):
        return set()
    starts = (
        {"p", "prediction", "confidence", "polarity"}
        if {"prediction", "confidence"} <= set(columns)
        else set()
    )
    for name, *following in zip(columns, columns[1:], columns[2:], strict=False):
        if all(other.startswith(f"{name}_") for other in following):
            starts.add(name)
    return {name for name in columns if name.partition("_")[0] in starts}


def _without_results(frame: pl.DataFrame) -> list[str]:
    results = result_columns(frame.columns)
    if results and "target" in frame.columns:  # What the posts were scored toward, unless it holds classes.
        is_classes = some_cells(frame["target"]).str.contains(rf"(?i)^(-?\d|{LABEL_WORDS})$").all()
        results |= set() if is_classes else {"target"}
    return [name for name in frame.columns if name not in results]


def _texts(frame: pl.DataFrame) -> list[str]:
    columns = [name for name, dtype in frame.schema.items() if _holds_text(dtype) or plain(name) == "text"]
    doubtful: list[str] = []
    for group in names.named_groups(columns, "text"):
        samples = [some_cells(frame[name], spread=True) for name in group]
        possible = [cells for cells in samples if content.could_be_text(cells)]
        sure = [c for c in possible if len(c) and (plain(c.name) == "text" or not content.is_category(c))]
        if sure and is_text_name(group[0]):
            return [cells.name for cells in ([c for c in sure if content.is_prose(c)] or sure)]
        if prose := [cells for cells in sure if content.is_prose(cells)]:
            return _longest(prose)
        doubtful = (
            doubtful or [c.name for c in samples if plain(c.name) == "text"] or [c.name for c in possible]
        )
    free = [name for name in columns if not is_usual_name(name) and not names.is_about_a_person(name)]
    samples = [some_cells(frame[name], spread=True) for name in (columns if frame.width == 1 else free)]
    if frame.width == 1:
        return doubtful or [cells.name for cells in samples if content.could_be_text(cells)]
    prose = [cells for cells in samples if len(cells) and content.is_prose(cells)]
    prose = [
        cells for cells in prose if not doubtful or cells.str.len_bytes().sum() > _POST_BYTES * len(cells)
    ]
    found = _longest([c for c in prose if names.is_about_the_post(c.name, "text")] or prose)
    return [name for name in found if plain(name) != "title"] or found or doubtful


def _longest(samples: list[pl.Series]) -> list[str]:
    """Names, places and ticked answers have spaces too, but have much less to say than posts."""
    sizes = {cells.name: cells.unique().str.head(500).str.len_bytes().sum() for cells in samples}
    return [name for name, size in sizes.items() if size * 3 > max(sizes.values())]


def _holds_text(dtype: pl.DataType) -> bool:
    return dtype in (pl.String, pl.Categorical, pl.Enum, pl.Null)


def _by_content(frame: pl.DataFrame, role: str) -> list[str]:
    has_header = not all(_UNNAMED.fullmatch(name) for name in frame.columns)
    if role not in _SHOWS or (has_header and role != "created_at"):
        return []
    columns = [name for name in frame.columns if names.is_about_the_post(name, role)]
    samples = [some_cells(frame[name], spread=True) for name in columns]
    found = [cells for cells in samples if len(cells) and _SHOWS[role](cells)]
    if role == "label":
        found = [cells for cells in found if cells.n_unique() > 1] or found
        found = [cells for cells in found if cells.str.contains(f"(?i)^({LABEL_WORDS})$").all()] or found
    return [cells.name for cells in found] if len(found) == 1 or role == "label" else []
