import csv
import json
import os
from datetime import UTC, datetime
from decimal import Decimal

import polars as pl
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from moodgraph import InputError
from moodgraph.io import (
    Notices,
    ReadOptions,
    TableWriter,
    atomic_output,
    read_table,
    stream_posts,
    write_table,
)

FORMATS = ["csv", "tsv", "jsonl", "parquet", "xlsx"]
ONE = pl.DataFrame({"text": ["hello"]})
TRAPS = [
    "'",
    "=",
    "-",
    "+1",
    "@",
    '"',
    ",",
    ";",
    "\t",
    "\n",
    "\r",
    " ",
    "\0",
    "\ufeff",
    "_x0041_",
    "<r>",
    "</r>",
    "NA",
]
CELLS = st.one_of(st.text(), st.lists(st.sampled_from(TRAPS), max_size=5).map("".join), st.none())


@pytest.mark.parametrize("extension", FORMATS)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(rows=st.lists(st.tuples(CELLS, CELLS), max_size=8))
@example(
    rows=[("<r>x</r>", "_x005F_x0041_"), ("'-5", "''=1"), ("_x0000\x1f", "\uffff\r\n"), ("a\tb\nc\td", '"')]
)
def test_any_text_survives(extension, rows, tmp_path):
    frame = pl.DataFrame(rows, dict.fromkeys(["text", "=other"], pl.String), orient="row")
    frame = frame.with_columns(id=pl.lit("007"))
    write_table(frame, path := tmp_path / f"out.{extension}")
    back = pl.concat(stream_posts(path, None, Notices()))
    if extension == "xlsx":  # A sheet has no empty string.
        frame = frame.with_columns(pl.all().replace("", None))
    assert back.rows() == frame.rows()
    assert back.columns == frame.columns or not rows


@pytest.mark.parametrize("extension", ["csv", "tsv"])
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(texts=st.lists(CELLS.filter(lambda cell: cell not in (None, "text")), max_size=6))
@example(texts=["0,", "0,", "\0\0\0"])
def test_one_column_survives(extension, texts, tmp_path):
    write_table(pl.DataFrame({"text": texts}, {"text": pl.String}), path := tmp_path / f"out.{extension}")
    assert read_table(path, ReadOptions(), Notices())["text"].to_list() == texts


def test_formulas_are_guarded_and_numbers_are_not(tmp_path):
    texts = ["=1+1", "@SUM(1)", "-so", "@a|b!c", "\t=1", "-5", "+1.5e3", "a=b", "@ann hi", "@zoë"]
    frame = pl.DataFrame({"=name": texts, "kind": pl.Series(texts, dtype=pl.Categorical)})
    for raw_text in (False, True):
        write_table(frame, tmp_path / "out.csv", raw_text=raw_text)
        with (tmp_path / "out.csv").open(newline="") as file:
            names, kinds = zip(*csv.reader(file), strict=True)
        expected = (
            ["=name", *texts] if raw_text else ["'=name", *(f"'{text}" for text in texts[:5]), *texts[5:]]
        )
        assert list(names) == expected
        assert list(kinds[1:]) == expected[1:]


TYPED = pl.DataFrame(
    {
        "text": ["=1+1", None],
        "id": [1542657904481796105, None],
        "at": [datetime(2024, 1, 31, 14, 30, tzinfo=UTC), None],
        "p": pl.Series([0.1, float("nan")], dtype=pl.Float32),
        "tags": [["a", '"'], None],
        "blob": [{"raw": b"\xff"}, None],
        "price": [Decimal("1.50"), None],
        "ok": [True, False],
    }
)


def test_parquet_is_exact_over_several_frames(tmp_path):
    with TableWriter(tmp_path / "out.parquet") as writer:
        writer.write(TYPED[:1])
        writer.write(TYPED[1:])
    assert read_table(tmp_path / "out.parquet").equals(TYPED)


@pytest.mark.parametrize("extension", ["csv", "xlsx"])
def test_other_types_become_faithful_text(extension, tmp_path):
    write_table(TYPED, path := tmp_path / f"out.{extension}")
    row = read_table(path).row(0, named=True)
    assert (row["text"], row["id"], row["p"], row["price"]) == ("=1+1", "1542657904481796105", "0.1", "1.50")
    assert (json.loads(row["tags"]), row["blob"]) == (["a", '"'], '{"raw":"ff"}')
    assert datetime.fromisoformat(row["at"]).replace(tzinfo=UTC) == TYPED["at"][0]


def test_a_date_that_a_sheet_cannot_hold_is_written_as_text(tmp_path):
    write_table(
        pl.DataFrame({"text": ["a"], "day": pl.Series([-719_528], dtype=pl.Date)}), tmp_path / "out.xlsx"
    )
    assert read_table(tmp_path / "out.xlsx")["day"].item() == "0000-01-01"


def test_json_lines_keep_their_types(tmp_path):
    write_table(TYPED, tmp_path / "out.jsonl")
    first = json.loads((tmp_path / "out.jsonl").read_text().split("\n")[0])
    assert (first["text"], first["id"], first["tags"], first["ok"]) == (
        "=1+1",
        1542657904481796105,
        ["a", '"'],
        True,
    )


@pytest.mark.parametrize("extension", FORMATS)
def test_an_error_leaves_the_old_file_and_nothing_else(extension, tmp_path):
    (path := tmp_path / f"out.{extension}").write_text("old")
    with pytest.raises(KeyboardInterrupt), TableWriter(path) as writer:
        writer.write(ONE)
        raise KeyboardInterrupt
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]


@pytest.mark.parametrize("link", [os.link, os.symlink, None])
def test_never_over_an_input(link, save, tmp_path):
    output = source = save("text\nhi\n", "in/posts.csv")
    if link:
        link(source, output := tmp_path / "out.csv")
    for inputs in ([source], [source.parent]):
        with pytest.raises(InputError, match="also an input"):
            TableWriter(output, inputs)


@pytest.mark.parametrize(
    ("name", "cause"), [("out.pdf", "format"), ("no/out.csv", "no folder"), ("", "is a folder")]
)
def test_a_bad_path_is_refused_at_once(name, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        TableWriter(tmp_path / name)


def test_a_replaced_file_keeps_its_permissions_and_links(tmp_path):
    (real := tmp_path / "real.html").touch(0o600)
    (link := tmp_path / "link.html").symlink_to(real)
    with atomic_output(link) as temporary:
        temporary.write_text("new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "new", 0o600)
