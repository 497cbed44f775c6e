import io
import json
import sys

import polars as pl
import pytest


@pytest.fixture
def posts(toy, tmp_path):
    texts, labels = toy(60)
    path = tmp_path / "posts.csv"
    pl.DataFrame({"text": texts, "label": labels, "City": ["Oslo", "\x1b[31mRome"] * 30}).write_csv(path)
    return path


def test_the_default_methods_as_json_with_a_table_and_a_page(cli, posts, tmp_path):
    table, page = tmp_path / "out.csv", tmp_path / "out.html"
    run = cli("compare", posts, "--folds", 2, "--epochs", 1, "--json", "-o", table, "--page", page)
    methods = json.loads(run.out)["methods"]
    assert list(methods) == ["logistic", "cnn", "cnn+dgcnn", "entropy-pca"]
    assert len(methods["cnn"]["history"]) == 1 and methods["entropy-pca"]["details"]["explained_variance"]
    saved = pl.read_csv(table).filter(slice="all")
    assert saved["macro_f1"].to_list() == pytest.approx(
        [m["metrics"]["macro_f1"] for m in methods.values()], abs=1e-6
    )
    assert "entropy-pca" in page.read_text()


def test_a_pipe_gets_csv_with_a_row_for_each_slice(cli, posts):
    run = cli("compare", posts, "--methods", "logistic,knn", "--folds", 2, "--slice", "city")
    rows = pl.read_csv(io.StringIO(run.out))
    assert rows.filter(slice="all")["method", "posts", "can_be_saved"].rows() == [
        ("logistic", 60, True),
        ("knn", 60, False),
    ]
    assert rows.filter(slice="City = Oslo")["posts"].to_list() == [30, 30]
    assert "no model can be saved: knn" in run.err


def test_a_terminal_gets_tables(cli, posts, toy, tmp_path, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    test = tmp_path / "test.csv"
    pl.DataFrame(toy(21, seed=1), ["text", "label"], orient="col").write_csv(test)
    out = cli("compare", posts, "--methods", "logistic,knn", "--test", test).out
    assert "21 test posts" in out and "F1 against best" in out
    out = cli("compare", posts, "--methods", "knn", "--folds", 2, "--slice", "City").out
    assert "Rome: 30" in out and "\x1b[31m" not in out
    assert "90%" in cli("compare", posts, "--methods", "knn", "--sweep").out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-o", "POSTS"], "also an input"),
        (["--page", "out.txt"], "End its name in .html"),
        (["--slice", "town"], "no column 'town'"),
        (["--test", "POSTS", "--folds", "3"], "exclude each other"),
    ],
)
def test_faults_end_in_one_line(cli, posts, options, cause):
    run = cli("compare", posts, *(posts if option == "POSTS" else option for option in options))
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert cause in run.err
