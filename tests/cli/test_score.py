import io
import json
import os
import pty
import subprocess
import sys

import polars as pl
import pytest

import moodgraph

POSTS = 'id,text,note\n1542657904481796105,"=love it, truly",a\n,"awful\nservice",\n007,,c\n'


@pytest.fixture
def posts(tmp_path):
    path = tmp_path / "posts.csv"
    path.write_text(POSTS)
    return path


def table(csv):
    return pl.read_csv(io.StringIO(csv), infer_schema=False)


def test_every_row_and_column_comes_out_with_a_summary(cli, posts):
    run = cli("score", posts)
    scored = table(run.out)
    assert scored.columns[:4] == ["id", "text", "input_note", "prediction"]
    assert scored["id"].to_list() == ["1542657904481796105", None, "007"]
    assert scored["prediction"].to_list() == ["positive", "negative", None]
    assert "Scored 2 of 3 posts: negative 50.0%, neutral 0.0%, positive 50.0%." in run.err
    assert "Unscored, no text: 1" in run.err
    assert "'input_note'" in run.err


@pytest.mark.parametrize("extension", ["csv", "tsv", "jsonl", "parquet", "xlsx"])
def test_each_format_gives_pythons_results_and_reads_back(cli, posts, extension):
    output = posts.with_name(f"scored.{extension}")
    assert cli("score", posts, "-o", output).status == 0
    back = moodgraph.read_posts(output)
    assert back["text"][:2].to_list() == ["=love it, truly", "awful\nservice"]
    assert back["id"].to_list() == ["1542657904481796105", None, "007"]
    assert back["polarity"].cast(float).to_list() == pytest.approx(
        moodgraph.score(back["text"])["polarity"].to_list(), abs=2e-6
    )


def test_formulas_are_guarded_unless_raw_text_is_asked_for(cli, posts):
    guarded = table(cli("score", posts).out)
    assert guarded["text"][0] == "'=love it, truly"
    assert float(guarded["polarity"][1]) < 0
    assert table(cli("score", posts, "--raw-text").out)["text"][0] == "=love it, truly"


def test_keep_columns(cli, posts):
    assert table(cli("score", posts, "--keep-columns", "note, ID").out).columns[:3] == [
        "input_note",
        "id",
        "prediction",
    ]


def test_a_torn_line_is_named_and_the_rest_is_scored(cli, tmp_path):
    path = tmp_path / "posts.jsonl"
    path.write_text('{"id":"1","text":"good"}\n{"id":"2","text":"bad"}\n{"id":"3","te')
    run = cli("score", path)
    assert (run.status, table(run.out)["id"].to_list()) == (0, ["1", "2"])
    assert "line 3" in run.err.lower()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.csv"], "missing.csv"),
        (["unclear.csv"], "--text-column"),
        (["posts.csv", "--model", "."], "model.json"),
        (["posts.csv", "--keep-columns", "nope"], "--keep-columns"),
        (["posts.csv", "--set", "buckets=2"], "no setting"),
        (["posts.csv", "--device", "abacus"], "--device"),
        (["posts.csv", "-o", "posts.csv"], "also an input"),
        ([], "--text"),
    ],
)
def test_a_fault_gives_one_line_and_no_output(cli, posts, monkeypatch, arguments, cause):
    monkeypatch.chdir(posts.parent)
    posts.with_name("unclear.csv").write_text("comment,review\nnice day out,bad food here\n")
    run = cli("score", "-o", "out.csv", *arguments)
    assert (run.status, run.err.count("\n")) == (2, 1)
    assert cause in run.err
    assert sorted(os.listdir()) == ["posts.csv", "unclear.csv"]  # noqa: PTH208
    assert posts.read_text() == POSTS


def test_plain_lines_on_standard_input():
    command = [sys.executable, "-m", "moodgraph", "score", "-"]
    run = subprocess.run(command, input="I love it\nI hate it\n", capture_output=True, text=True)
    assert table(run.stdout)["prediction"].to_list() == ["positive", "negative"]


def test_a_terminal_gets_a_table_in_which_text_stays_text():
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "moodgraph", "score", "--text", "[bold]so good\x1b]0;title\x07"]
    subprocess.run(command, stdout=terminal, stderr=terminal, check=True, env=os.environ | {"COLUMNS": "100"})
    shown = os.read(screen, 10_000).decode()
    assert "[bold]so good ]0;title" in shown
    assert "prediction" in shown
    assert "p_neutral" not in shown


def test_evaluate(cli, tmp_path):
    path = tmp_path / "labelled.csv"
    path.write_text("Sentiment,Text\n4,I love it\n0,I hate it\n0,I love this\n,unlabelled one\n4,\n")
    assert "--label-map" in cli("evaluate", path).err
    figures = json.loads(cli("evaluate", path, "--json", "--label-map", "0=Negative,4=positive").out)
    assert figures["confusion"] == [[1, 0, 1], [0, 0, 0], [0, 0, 1]]
    assert (figures["macro_recall"], figures["unlabelled"], figures["unscored"]) == (0.75, 1, 1)
    assert "75.0%" in cli("evaluate", path, "--label-map", "0=negative,4=positive").out


def test_the_airline_file(cli, data, tmp_path):
    source = data / "tables" / "airline_Tweets.csv"
    cli("score", source, "-o", tmp_path / "scored.parquet")
    scored, given = pl.read_parquet(tmp_path / "scored.parquet"), pl.read_csv(source, infer_schema=False)
    assert scored.select("tweet_id", "text").equals(given.select("tweet_id", "text"))
    assert (scored["prediction"] == scored["airline_sentiment"]).mean() > 0.6
