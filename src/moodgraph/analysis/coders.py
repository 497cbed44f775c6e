"""Labels that several coders gave, in columns or in rows."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations

import polars as pl

from moodgraph.analysis.marks import marks_column, read_marks
from moodgraph.analysis.predictions import stored_results
from moodgraph.analysis.repeats import text_keys
from moodgraph.inputs import as_strings
from moodgraph.io import find_column
from moodgraph.io.schema.columns import is_usual_name, plain
from moodgraph.labels import clean_labels, is_filled, joined_labels, label_key

LabelColumns = str | Sequence[str] | None

_CODER = "coder|annotator|rater|labell?er|judge|worker"
_NUMBERED = re.compile(rf"(labels?|{_CODER})[\W_]*(\d+|[\W_][a-z])|({_CODER})[\W_]+\w+")
_WHO = re.compile(rf"({_CODER})(id|name)?")
_NAMED = re.compile(r"labels?[\W_]+\w+|\w+[\W_]+labels?")
_NOT_A_CODER = re.compile(
    r"(^|[\W_])(input|text|name|id|confidence|score|notes?|comments?|time|date|source|pred\w*|model|llm|gold)($|[\W_])"
)
_MOST_CLASSES = 100


def without_results(table: pl.DataFrame) -> pl.DataFrame:
    """The user's own columns: no marks of a sheet, and no results of a model."""
    stored = stored_results(table)
    ours = [*(stored.names if stored else ()), marks_column(table)]
    return table[[name for name in table.columns if name not in ours]]


def _alike(columns: list[pl.Series]) -> list[str]:
    """Those that mostly use the labels of another."""
    keys = {}
    for cells in columns:
        labels = clean_labels(joined_labels(cells)).drop_nulls()
        if 0 < len(kinds := labels.unique()) <= _MOST_CLASSES:
            keys[cells.name] = labels.replace_strict(kinds, [label_key(kind) for kind in kinds])
    pairs = (
        (first, second)
        for first, second in combinations(keys, 2)
        if 2 * keys[first].is_in(keys[second].unique().implode()).sum() > len(keys[first])
    )
    found = {name for pair in pairs for name in pair}
    return [name for name in keys if name in found]


def label_columns(table: pl.DataFrame, named: LabelColumns = None, any_name: bool = False) -> list[str]:
    """One column of labels, or one for each coder. With `any_name`, their content may tell them."""
    if named is not None:
        names = [named] if isinstance(named, str | int) else list(named)
        if len(names) == 1 and names[0] not in table.columns:
            names = str(names[0]).split(",")
        return list(dict.fromkeys(str(find_column(table, "label", str(name).strip())) for name in names))
    table = without_results(table)
    own = [cells for cells in table if plain(cells.name) == "label" and is_filled(joined_labels(cells)).any()]
    others = [cells for cells in table if not _NOT_A_CODER.search(cells.name.lower())]
    patterns = [_NUMBERED] if own else [_NUMBERED, _NAMED]
    coders = [cells for cells in others if any(each.fullmatch(cells.name.lower()) for each in patterns)]
    found = _alike(own + coders) if len(own + coders) > 1 else []
    if any_name and not found and not coder_column(table):
        unusual = [cells for cells in others if not is_usual_name(cells.name) and not cells.dtype.is_nested()]
        found = [] if own else _alike(unusual)
    return found or [str(find_column(table, "label"))]


def coder_column(table: pl.DataFrame) -> str | None:
    """The column that says who gave each row's label."""
    return next((name for name in table.columns if _WHO.fullmatch(plain(name))), None)


def is_coder_name(name: str) -> bool:
    """Whether a column of that name would be taken for a coder's labels, or for the coders' names."""
    is_named = any(pattern.fullmatch(name.lower()) for pattern in (_NUMBERED, _NAMED))
    return bool(_WHO.fullmatch(plain(name))) or (is_named and not _NOT_A_CODER.search(name.lower()))


def id_column(table: pl.DataFrame, named: str | None = None) -> str | None:
    items = (name for name in table.columns if re.fullmatch("(item|unit|doc|document)(id)?", plain(name)))
    return find_column(table, "id", named, required=False) or next(items, None)


def label_cells(table: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
    """`row`, `coder` and `cell`, for every cell of the label columns. A lone coder's name is null."""
    who = coder_column(table) if len(columns) == 1 else None
    coders = pl.lit(as_strings(table[who]).str.strip_chars()) if who else pl.lit(None, pl.String)
    return pl.concat(
        joined_labels(table[name])
        .to_frame("cell")
        .select(pl.row_index("row"), (pl.lit(name) if len(columns) > 1 else coders).alias("coder"), "cell")
        for name in columns
    )


def item_numbers(table: pl.DataFrame, texts: pl.Series | None, coders: pl.Series) -> pl.Series:
    """Equal for the rows in which different `coders` labelled one post. Mark, id and text tell a post."""
    if not (marks := read_marks(table)["mark"]).has_nulls() and marks.is_duplicated().any():
        return (
            marks.to_frame().with_row_index("row").select(item=pl.col("row").min().over("mark")).to_series()
        )
    if coders.n_unique() < 2:
        return pl.int_range(len(table), dtype=pl.UInt32, eager=True).alias("item")
    identity = pl.DataFrame({"coder": coders, "post": 0})
    ids = id_column(table)
    if ids and (cells := as_strings(table[ids]).str.strip_chars()).drop_nulls().is_duplicated().any():
        identity = identity.with_columns(id=cells)
    if texts is not None:
        identity = identity.with_columns(post=text_keys(texts)["key"])
    if target := next((name for name in table.columns if plain(name) == "target"), None):
        identity = identity.with_columns(target=as_strings(table[target]))
    # One coder's two rows with the same text are two posts.
    identity = identity.with_columns(copy=pl.int_range(pl.len()).over(identity.columns))
    first_row = pl.col("row").min().over(identity.drop("coder").columns)
    return identity.with_row_index("row").select(item=first_row).to_series()


def coded_labels(
    table: pl.DataFrame,
    label_column: LabelColumns = None,
    label_map: Mapping[str, str] | None = None,
    texts: pl.Series | None = None,
) -> pl.DataFrame:
    """A row for each label given: its `row` in the table, `item`, `coder`, `label` and `weight`.

    An item is one post, and its labels' weights add up to 1, so that each of its coders counts equally.
    """
    columns = label_columns(table, label_column)
    cells = label_cells(table, columns)
    if texts is None and (name := find_column(without_results(table), "text", required=False)):
        texts = as_strings(table[name])
    items = item_numbers(table, texts, cells["coder"].head(len(table)))
    cells = cells.with_columns(items.gather(cells["row"]), label=clean_labels(cells["cell"], label_map))
    given = cells.drop_nulls("label").sort("row", maintain_order=True)
    return given.select("row", "item", "coder", "label", weight=1 / pl.len().over("item"))
