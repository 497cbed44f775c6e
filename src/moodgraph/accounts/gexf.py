"""The network as GEXF 1.2, which Gephi opens."""

from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl

from moodgraph.accounts.study import Study

_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
_NOT_XML = r"[\x00-\x08\x0B\x0C\x0E-\x1F\x{FFFE}\x{FFFF}]"
_BATCH = 200_000


def _escaped(texts: pl.Series) -> pl.Series:
    return texts.cast(pl.String).str.replace_many(_ESCAPES).str.replace_all(_NOT_XML, "\ufffd")


def _write_lines(file: BinaryIO, rows: pl.DataFrame, line: pl.Expr) -> None:
    for batch in rows.iter_slices(_BATCH):
        file.write(batch.select((line + "\n").str.join()).item().encode())


def _attributes(scored: pl.DataFrame) -> list[pl.Series]:
    """One column for each figure of each target. Every target lists the accounts in the same order."""
    parts = scored.partition_by("target", maintain_order=True)
    columns = [parts[0]["posts"], parts[0]["neighbours"]]
    for part in parts:
        prefix = f"{part['target'][0]}: " if len(parts) > 1 else ""
        own = part.drop("account", "target", "posts", "neighbours")
        columns += [cells.alias(prefix + cells.name) for cells in own if cells.null_count() < len(cells)]
    return columns


def _edges(study: Study, ids: pl.Series) -> pl.DataFrame:
    parts = [
        pl.DataFrame(
            schema={"source": pl.String, "target": pl.String, "weight": pl.Float64, "kind": pl.String}
        )
    ]
    for name, edges in study.evidence.relations.items():
        cells = edges.tocoo()
        ends = {"source": ids.gather(cells.row), "target": ids.gather(cells.col)}
        counts = pl.Series(np.expm1(cells.data.astype(np.float64))).round_sig_figs(5)
        parts.append(
            pl.DataFrame(ends).with_columns(weight=counts, kind=pl.lit(_escaped(pl.Series([name]))[0]))
        )
    return pl.concat(parts).sort("source", "target", "kind").with_row_index("id")


def write_gexf(study: Study, scored: pl.DataFrame, path: Path) -> None:
    """`scored` is the table of every account. Two relations between two accounts are two edges."""
    columns = _attributes(scored)
    kinds = {pl.String: "string", pl.Int64: "long", pl.Float64: "double"}
    titles = _escaped(pl.Series([cells.name for cells in columns]))
    declared = "".join(
        f'<attribute id="{number}" title="{title}" type="{kinds[cells.dtype.base_type()]}"/>\n'
        for number, (title, cells) in enumerate(zip(titles, columns, strict=True))
    )
    nodes = pl.DataFrame(
        {"id": _escaped(scored["account"].head(len(columns[0])))}
        | {str(number): _escaped(cells) for number, cells in enumerate(columns)}
    )
    values = pl.concat_str(
        (pl.format(f'<attvalue for="{name}" value="{{}}"/>', name) for name in nodes.columns[1:]),
        ignore_nulls=True,
    )
    node = pl.format('<node id="{}" label="{}"><attvalues>{}</attvalues></node>', "id", "id", values)
    edge = pl.format(
        '<edge id="{}" source="{}" target="{}" weight="{}" kind="{}">'
        '<attvalues><attvalue for="relation" value="{}"/></attvalues></edge>',
        *["id", "source", "target", "weight", "kind", "kind"],
    )
    with path.open("wb") as file:
        file.write(
            '<?xml version="1.0" encoding="UTF-8"?>\n'
            '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">\n'
            '<graph mode="static" defaultedgetype="directed">\n'
            f'<attributes class="node">\n{declared}</attributes>\n'
            '<attributes class="edge">\n'
            '<attribute id="relation" title="relation" type="string"/>\n</attributes>\n'
            "<nodes>\n".encode()
        )
        _write_lines(file, nodes, node)
        file.write(b"</nodes>\n<edges>\n")
        _write_lines(file, _edges(study, _escaped(study.names)), edge)
        file.write(b"</edges>\n</graph>\n</gexf>\n")
