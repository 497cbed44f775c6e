import json
import subprocess
import sys

import polars as pl
import pytest

PAGE = {
    "data": [
        {"id": "11", "text": "@bob hi", "author_id": "1", "entities": {"mentions": [{"username": "bob"}]}},
        {"id": "12", "text": "a &amp; b", "author_id": "2", "created_at": "2024-01-31T14:30:00.000Z"},
    ],
    "includes": {"users": [{"id": "2", "username": "Bob"}]},
}


@pytest.fixture
def export(tmp_path):
    (tmp_path / "pages.jsonl").write_text(f'{json.dumps(PAGE)}\n{json.dumps(PAGE)}\n{{"data":[{{"id')
    return tmp_path / "pages.jsonl"


def test_both_tables_and_a_summary(cli, export, tmp_path):
    run = cli("convert", export, "-o", tmp_path / "posts.parquet", "--edges", tmp_path / "edges.csv")
    assert (run.status, run.out) == (0, "")
    posts = pl.read_parquet(tmp_path / "posts.parquet")
    assert posts.columns[:6] == ["id", "text", "author", "created_at", "lang", "kind"]
    assert posts["text"].to_list() == ["@bob hi", "a & b"]
    assert (tmp_path / "edges.csv").read_text() == "source,target,relation,weight\n1,2,mention,1\n"
    assert all(
        part in run.err
        for part in ("line 3", "Repeated ids left out: 2", "Wrote 2 of 5 posts", "Edges written: 1")
    )


def test_to_standard_output_with_options(cli, export):
    assert cli("convert", export, "--match", "HI").out.splitlines()[1].startswith("11,@bob hi,1,")
    assert (
        cli("convert", export, "--match", "HI", "--raw-text").out.splitlines()[1].startswith("11,@bob hi,1,")
    )
    assert cli("convert", export, "--since", "2024-01-31").out.splitlines()[1].startswith("12,")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-o", "pages.jsonl"], "also an input"),
        (["-o", "a.csv", "--edges", "./a.csv"], "its own file"),
        (["-o", "a.csv", "--edges", "b.doc"], "format"),
        (["-o", "a.csv", "--since", "soon"], "not a date"),
    ],
)
def test_a_refusal_is_one_line_and_writes_nothing(options, cause, cli, export, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = cli("convert", export, *options)
    assert (run.status, run.err.count("\n")) == (2, 1)
    assert cause in run.err
    assert list(tmp_path.iterdir()) == [export]


def test_a_closed_pipe_is_quiet_and_no_heavy_library_loads(tmp_path):
    (tmp_path / "many.csv").write_text("id,text\n" + "1,hello there\n" * 50_000)
    command = [sys.executable, "-X", "importtime", "-m", "moodgraph", "convert", tmp_path / "many.csv"]
    with (
        (tmp_path / "err").open("w") as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors) as run,
    ):
        assert run.stdout.readline().startswith(b"id,text")
        run.stdout.close()
    lines = (tmp_path / "err").read_text().splitlines()
    assert all(line.startswith("import time") for line in lines)
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert imported.isdisjoint({"pandas", "pyarrow", "torch", "chardet", "xlsxwriter", "python_calamine"})


def test_all_the_real_exports_at_once(cli, data, tmp_path):
    assert cli("convert", data / "exports", "-o", tmp_path / "all.parquet").status == 0
    posts = pl.read_parquet(tmp_path / "all.parquet")
    assert set(posts["platform"].drop_nulls()) == {"x", "bluesky", "mastodon"}
    assert posts["created_at"].min().year >= 2006
