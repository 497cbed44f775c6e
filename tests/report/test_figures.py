import json
import subprocess
import sys
from datetime import date, datetime, timedelta

import pandas as pd
import polars as pl
import pytest

import moodgraph

NEG, NEU, POS = "negative", "neutral", "positive"


def groups(found, name):
    [rows] = [entry["rows"] for entry in found["breakdowns"] if entry["name"] == name]
    return {row["value"]: (row["posts"], row["share_negative"]) for row in rows}


def test_sections_without_data_are_left_out(scored, figures, tmp_path):
    found = figures(scored([NEG]), "-o", tmp_path / "page.html")
    assert list(found) == ["files", "labels", "counts", "shares", "examples", "quotes"]
    page = (tmp_path / "page.html").read_text()
    assert page.count("<section") == 3
    assert "These shares are the model’s" in page
    assert "does not say by which model" in page


def test_a_scored_file_gives_the_report_of_its_posts(cli, figures, examples, tmp_path):
    fresh = figures(examples, "--by", "topic")
    assert any(token["effect"] for post in fresh["examples"] for token in post["tokens"])
    for name in "scored.csv", "scored.parquet":
        cli("score", examples, "-o", tmp_path / name)
        assert figures(tmp_path / name, "--by", "topic") == fresh | {"files": [name]}


def test_the_order_of_rows_changes_nothing(figures, examples, tmp_path):
    pl.read_csv(examples).reverse().write_csv(tmp_path / "posts.csv")
    assert figures(tmp_path / "posts.csv") == figures(examples)


def test_a_named_model_wins_over_stored_results(scored, figures):
    path = scored([NEG], text=["I love it, wonderful"])
    assert figures(path)["shares"][0]["model"] == figures(path, "--model", "fast")["shares"][2]["model"] == 1


def test_a_scored_file_that_a_spreadsheet_saved(figures, tmp_path):
    path = tmp_path / "scored.csv"
    path.write_text(
        "text;p_value;prediction;confidence;p_a;p_b;note\n"
        "one;0,5;A ;0,9;0,9;0,1;\ntwo;1;b;0,6;0,4;0,6;\n;1;;;;;no text\n"
    )
    found = figures(path)
    assert [(share["label"], share["posts"]) for share in found["shares"]] == [("a", 1), ("b", 1)]
    assert found["counts"]["unscored"] == {"no text": 1}


def test_unsound_scored_files_are_refused(scored, refusal, examples, tmp_path):
    assert "Some of these posts are scored" in refusal("report", scored([NEG]), examples)
    assert "Some of these posts are scored" in refusal("report", examples, scored([NEG]))
    (tmp_path / "odd.csv").write_text("text,prediction,p_a,p_b\nhello there,a,0.9,0.9\n")
    assert "add up to 1" in refusal("report", tmp_path / "odd.csv")


def test_groups(scored, figures):
    path = scored(
        [NEG, NEG, POS, POS],
        text=["#Rain #rain @Ann #1", "#Rain ann@example.com", "#sun #RAIN @ann", "see https://a.org/#top/@x"],
        Shop=["North", "north ", "North", None],
        language=["en", "en", "de", "en"],
        username=["a", "a", "b", "b"],
    )
    found = figures(path, "--by", "shop", "--by", "username")
    assert groups(found, "shop") == {"North": (3, pytest.approx(2 / 3, abs=1e-6)), "(blank)": (1, 0)}
    assert groups(found, "username") == {"a": (2, 1), "b": (2, 0)}
    assert groups(found, "hashtag") == {"#Rain": (3, pytest.approx(2 / 3, abs=1e-6)), "#sun": (1, 0)}
    assert list(groups(found, "language")) == ["en", "de"]
    network = found["hashtag_network"]
    assert [node["polarity"] for node in network["nodes"]] == pytest.approx([-0.7 / 3, 0.7], abs=1e-6)
    assert network["links"] == [{"source": 0, "target": 1, "weight": 1}]


def test_only_accounts_that_several_posts_mention_are_named(scored, figures):
    texts = [f"@Shop @friend{row % 2} ann@example.com see https://a.org/@x {row}" for row in range(6)]
    assert groups(figures(scored([NEG] * 3 + [POS] * 3, text=texts)), "mention") == {"@Shop": (6, 0.5)}


def test_a_column_of_lists_puts_a_post_in_each_group(figures, tmp_path):
    pl.DataFrame({"text": ["good day", "bad day"], "tags": [["a", "b"], ["a"]]}).write_parquet(
        tmp_path / "p.parquet"
    )
    found = groups(figures(tmp_path / "p.parquet", "--by", "tags"), "tags")
    assert {tag: posts for tag, (posts, _) in found.items()} == {"a": 2, "b": 1}


def test_words_that_set_classes_apart(scored, figures):
    texts = [f"the queue isn't short, Queue #late bus {n}" for n in range(20)]
    texts += [f"the sunny 😀 bus {n + 20}" for n in range(20)]
    terms = figures(scored([NEG] * 20 + [POS] * 20, text=texts))["terms"]
    assert {(term["label"], term["term"], term["posts"]) for term in terms} == {
        *((NEG, term, 20) for term in ("queue", "short", "#late", "queue isn't short")),
        *((POS, term, 20) for term in ("sunny", "😀")),
    }


def test_the_time_zone_sets_the_days(scored, figures):
    path = scored([NEG, POS], created_at=["2024-03-09T23:30:00Z", "2024-03-10T03:30:00Z"])

    def days(*options):
        return {row["day"]: row["posts"] for row in figures(path, *options)["time"]["days"]}

    assert days() == {"2024-03-09": 1, "2024-03-10": 1}
    assert days("--timezone", "america/new_york") == {"2024-03-09": 2}
    assert days("--timezone", "Asia/Tokyo") == {"2024-03-10": 2}


def test_bare_dates_stay_on_their_day(scored, figures):
    path = scored([NEG, POS], created_at=["2024-03-09", "2024-03-10"])
    time = figures(path, "--timezone", "America/Los_Angeles")["time"]
    assert [row["start"] for row in time["periods"]] == ["2024-03-09", "2024-03-10"]


@pytest.mark.parametrize(
    ("posts", "days", "period"),
    [(2000, 0.02, "minute"), (2000, 1, "hour"), (2000, 30, "day"), (60, 42, "week"), (2000, 1500, "month")],
)
def test_periods_follow_the_posts(scored, figures, posts, days, period):
    times = [datetime(2024, 1, 1, 0, 1) + timedelta(days) * row / posts for row in range(posts)]
    time = figures(scored([NEG] * posts, created_at=times))["time"]
    assert (time["period"], sum(row["posts"] for row in time["periods"])) == (period, posts)


def test_a_shift_a_gap_and_stray_dates(scored, figures):
    days = [date(2024, 1, day) for day in (1, 2, 3, 4, 6, 7, 8, 9) for _ in range(50)] + [
        date(1970, 1, 2),
        None,
    ]
    time = figures(scored([POS, NEU] * 100 + [NEG, NEG, POS, NEU] * 50 + [NEG] * 2, created_at=days))["time"]
    assert (time["undated"], time["outlying"], len(time["periods"])) == (1, 1, 9)
    assert (time["periods"][4]["posts"], time["periods"][4]["share_negative"]) == (0, None)
    shift = {"start": "2024-01-06", "label": NEG, "before": 0, "after": 0.5, "composition": None}
    assert time["shifts"] == [shift | {"posts_before": 200, "posts_after": 200}]


def test_stances_hide_names_unless_asked(scored, figures, tmp_path):
    texts = [
        "@zora_b hello",
        "RT @zora_a: hello there",
        "alone",
        *(f"@zora_a hi @outsider {n}" for n in range(5)),
    ]
    posts = scored([NEG] * 8, text=texts, author=["zora_a", "zora_b", "zora_d", *["zora_c"] * 5])
    (tmp_path / "accounts.csv").write_text(
        "account,target,prediction,given_label\n"
        "@Zora_A,tram,for,\nzora_b,tram,against,for\nzora_c,tram,against,\nzora_d,tram,for,\nzora_a,tax,for,\n"
    )
    options = posts, "--accounts", tmp_path / "accounts.csv", "-o", tmp_path / "page.html"
    found = figures(*options, "--tables", tmp_path / "tables")
    tram, tax = found["stances"]
    assert [(row["label"], row["share"], row["given"]) for row in tram["shares"]] == [
        ("against", 0.25, 0),
        ("for", 0.75, 1),
    ]
    assert (len(tram["network"]["nodes"]), len(tram["network"]["links"]), tram["network"]["alike"]) == (
        3,
        2,
        0.5,
    )
    assert (tax["target"], tax["network"]) == ("tax", None)
    assert list(groups(found, "mention")) == ["@outsider"]
    written = [tmp_path / "page.html", *(tmp_path / "tables").iterdir()]
    assert not any("zora" in text.lower() for text in [str(found), *(file.read_text() for file in written)])
    figures(*options, "--show-names")
    assert "Zora_A" in (tmp_path / "page.html").read_text()


def test_faults_are_named(scored, refusal, tmp_path):
    path = scored([NEG, POS], created_at=["2024-01-01 10:00", "2024-03-01 10:00"], name="shares.csv")
    before = path.read_bytes()
    assert "no column 'shop'" in refusal("report", path, "--by", "shop")
    assert "no time zone 'Mars/Base'" in refusal("report", path, "--timezone", "Mars/Base")
    assert "longer --period" in refusal("report", path, "--period", "minute")
    assert "End its name in .html" in refusal("report", path, "-o", path)
    assert "also an input" in refusal("report", path, "--tables", tmp_path)
    assert "no folder" in refusal("report", path, "-o", tmp_path / "nowhere" / "page.html")
    assert "`moodgraph accounts` wrote" in refusal("report", path, "--accounts", path)
    assert "No post is left" in refusal("report", path, "--match", "absent")
    assert "reposts: 1" in refusal("report", scored([NEG], text=["RT @ann: hello"]))
    assert path.read_bytes() == before


def test_options_without_effect_are_refused(scored, refusal):
    path = scored([NEG, POS], shop=[None, None])
    for flag, *value in [
        ["--title", "Spring"],
        ["--show-names"],
        ["--edges", path],
        ["--label-column", "mood"],
        ["--label-map", "0=negative"],
        ["--period", "day"],
        ["--timezone", "Asia/Tokyo"],
        ["--by", "shop"],
    ]:
        assert flag in refusal("report", path, flag, *value)


def test_tables_in_memory_give_the_figures_of_their_file(figures, examples):
    expected = figures(examples, "--by", "topic")
    del expected["files"]
    for table in pl.read_csv(examples), pd.read_csv(examples):
        found = moodgraph.report_figures(table, by="topic")
        assert json.loads(json.dumps(found)) == expected
    assert "negative" in repr(found) and "<table" in found._repr_html_()


def test_the_base_install_is_enough(examples, tmp_path):
    (tmp_path / "accounts.csv").write_text("account,prediction\nuser_04,for\nuser_05,for\n")
    script = """
import sys
class Absent:
    def find_spec(self, name, *_):
        if name in ("pandas", "scipy", "sklearn", "torch", "pyarrow"):
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Absent())
from moodgraph.cli.main import main
main(sys.argv[1:])
"""
    options = (
        "report",
        examples,
        "--topics",
        "3",
        "--accounts",
        tmp_path / "accounts.csv",
        "-o",
        tmp_path / "page.html",
    )
    run = subprocess.run([sys.executable, "-c", script, *options], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
