"""The network as GEXF 1.3, laid out and coloured, so that Gephi opens it ready to read."""

from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from moodgraph.accounts.data.dataset import Dataset
from moodgraph.accounts.export.layout import force_layout
from moodgraph.accounts.prediction import Prediction, accounts_table
from moodgraph.analysis.palette import colours

_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
_NOT_XML = r"[\x00-\x08\x0B\x0C\x0E-\x1F\x{FFFE}\x{FFFF}]"
_BATCH = 200_000


def _escaped(texts: pl.Series) -> pl.Series:
    return texts.cast(pl.String).str.replace_many(_ESCAPES).str.replace_all(_NOT_XML, "\ufffd")


def _write_lines(file: BinaryIO, rows: pl.DataFrame, line: pl.Expr) -> None:
    for batch in rows.iter_slices(_BATCH):
        file.write(batch.select((line + "\n").str.join()).item().encode())


def _attributes(parts: list[pl.DataFrame]) -> list[pl.Series]:
    """One column for each figure of each target."""
    columns = [parts[0]["posts"], parts[0]["neighbours"]]
    for part in parts:
        prefix = f"{part['target'][0]}: " if len(parts) > 1 else ""
        own = part.drop("account", "target", "posts", "neighbours")
        columns += [cells.alias(prefix + cells.name) for cells in own if cells.null_count() < len(cells)]
    return columns


def _looks(dataset: Dataset, scored: pl.DataFrame) -> pl.DataFrame:
    """The label, colour, size and place of each of the accounts `scored`, which are sorted by name."""
    graph, order = dataset.graph, dataset.names.arg_sort().to_numpy()
    # Laid out in that order, since the order of the real names would give pseudonyms away.
    links = graph.links({name: name != "block" for name in graph.relations})[order][:, order]
    places = force_layout(links.sorted_indices()).round(1)
    stances, counts = scored["prediction"].value_counts().sort("prediction")
    channels = {
        stance: 'r="{}" g="{}" b="{}"'.format(*bytes.fromhex(colour[1:]))
        for stance, colour in colours(stances.to_list(), counts.to_list()).items()
    }
    return pl.DataFrame(
        {
            "label": _escaped(dataset.handles.gather(order)),
            "colour": scored["prediction"].replace_strict(channels),
            "size": (2 + scored["neighbours"] ** 0.4).round(1),
            "x": places[:, 0],
            "y": places[:, 1],
        }
    )


def _edges(dataset: Dataset) -> pl.DataFrame:
    """The ends are places among the sorted names."""
    rank, names = dataset.names.rank("ordinal") - 1, pl.Series(list(dataset.graph.relations), dtype=pl.String)
    parts = [
        pl.DataFrame(
            schema={"source": rank.dtype, "target": rank.dtype, "weight": pl.Float64, "kind": pl.String}
        )
    ]
    for kind, edges in zip(_escaped(names), dataset.graph.relations.values(), strict=True):
        cells = edges.tocoo()
        counts = pl.Series(np.expm1(cells.data.astype(np.float64))).round_sig_figs(5)
        ends = pl.DataFrame({"source": rank.gather(cells.row), "target": rank.gather(cells.col)})
        parts.append(ends.with_columns(weight=counts, kind=pl.lit(kind)))
    return pl.concat(parts).sort("source", "target", maintain_order=True).with_row_index("id")


def write_gexf(dataset: Dataset, predictions: list[Prediction], path: Path) -> None:
    """Every account, in the colour of its stance on the first target. Each relation has edges of its own."""
    parts = [accounts_table(dataset, [one], everyone=True).sort("account") for one in predictions]
    columns, ids = _attributes(parts), _escaped(parts[0]["account"])
    kinds = {pl.String: "string", pl.Int64: "long", pl.Float64: "double"}
    titles = _escaped(pl.Series([cells.name for cells in columns]))
    declared = "".join(
        f'<attribute id="{number}" title="{title}" type="{kinds[cells.dtype.base_type()]}"/>\n'
        for number, (title, cells) in enumerate(zip(titles, columns, strict=True))
    )
    figures = {str(number): _escaped(cells) for number, cells in enumerate(columns)}
    values = pl.concat_str(
        (pl.format(f'<attvalue for="{name}" value="{{}}"/>', name) for name in figures), ignore_nulls=True
    )
    node = pl.format(
        '<node id="{}" label="{}"><attvalues>{}</attvalues>'
        '<viz:color {}/><viz:size value="{}"/><viz:position x="{}" y="{}" z="0.0"/></node>',
        *("id", "label", values, "colour", "size", "x", "y"),
    )
    source, target = (pl.lit(ids).gather(pl.col(end)) for end in ("source", "target"))
    edge = pl.format(
        '<edge id="{}" source="{}" target="{}" weight="{}" kind="{}">'
        '<attvalues><attvalue for="relation" value="{}"/></attvalues></edge>',
        *("id", source, target, "weight", "kind", "kind"),
    )
    with path.open("wb") as file:
        file.write(
            '<?xml version="1.0" encoding="UTF-8"?>\n'
            '<gexf xmlns="http://gexf.net/1.3" xmlns:viz="http://gexf.net/1.3/viz" version="1.3">\n'
            '<graph mode="static" defaultedgetype="directed">\n'
            f'<attributes class="node">\n{declared}</attributes>\n'
            '<attributes class="edge">\n'
            '<attribute id="relation" title="relation" type="string"/>\n</attributes>\n'
            "<nodes>\n".encode()
        )
        _write_lines(file, _looks(dataset, parts[0]).with_columns(id=ids, **figures), node)
        file.write(b"</nodes>\n<edges>\n")
        _write_lines(file, _edges(dataset), edge)
        file.write(b"</edges>\n</graph>\n</gexf>\n")
