import polars as pl
import pytest


@pytest.fixture
def posts(scored):
    days = ["2024-01-01"] * 3
    return scored(["negative", "positive", "positive"], created_at=days, **{"../shop": ["=1+1", "b", "b"]})


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_tables(posts, figures, tmp_path):
    found = figures(posts, "--by", "../shop", "--tables", tmp_path / "new" / "tables")
    tables = {file.stem: pl.read_csv(file) for file in (tmp_path / "new" / "tables").glob("*.csv")}
    assert {"shares", "counts", "timeline", "days", "by__shop", "differences_by__shop", "examples"} == set(
        tables
    )
    assert tables["shares"]["model"].to_list() == [share["model"] for share in found["shares"]]
    assert tables["by__shop"].select("value", "posts").rows() == [("b", 2), ("'=1+1", 1)]


def test_an_earlier_reports_tables_go_and_nothing_else(posts, figures, tmp_path):
    folder = tmp_path / "tables"
    figures(posts, "--by", "../shop", "--tables", folder)
    own = {"by_hand.csv": b"a,b\n", "by__shop_copy.csv": (folder / "by__shop.csv").read_bytes()}
    for name, content in own.items():
        (folder / name).write_bytes(content)
    for place in folder, tmp_path / "fresh":
        figures(posts, "--no-quotes", "--tables", place)
    assert contents(folder) == contents(tmp_path / "fresh") | own


@pytest.mark.parametrize("name", ["shares.csv", "by__shop.csv"])
def test_an_edited_table_is_not_lost(posts, figures, refusal, tmp_path, name):
    folder = tmp_path / "tables"
    figures(posts, "--by", "../shop", "--tables", folder)
    (folder / name).write_bytes((folder / name).read_bytes() + b"my note\n")
    before = contents(folder)
    assert f"{name} was edited" in refusal("report", posts, "--tables", folder)
    assert contents(folder) == before


def test_a_users_file_with_a_tables_name_is_not_lost(posts, refusal, tmp_path):
    (tmp_path / "days.csv").write_text("day,rain\nMonday,4\n")
    before = contents(tmp_path)
    assert "days.csv is not a report's table" in refusal("report", posts, "--tables", tmp_path)
    assert contents(tmp_path) == before
