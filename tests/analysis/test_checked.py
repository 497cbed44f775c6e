"""From `sample`, through labelling, to corrected shares."""

import json

import numpy as np
import pandas
import polars as pl
import pytest
from openpyxl import load_workbook

import moodgraph
from moodgraph import InputError
from moodgraph.io import read_table, write_table

pytestmark = pytest.mark.filterwarnings("ignore")


def labelled(posts, n=200, **options):
    return moodgraph.sample(posts, n, **options).with_columns(label="truth")


def negative(shares):
    return shares.filter(label="negative").select("share", "low", "high").rows()


@pytest.fixture(scope="module")
def sheet(table):
    return labelled(table)


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx", "sheet.jsonl"])
def test_shares_are_corrected(cli, posts, tmp_path, name):
    cli("sample", posts, "-n", 200, "-o", tmp_path / name)
    write_table(read_table(tmp_path / name).with_columns(label="truth"), tmp_path / name)
    found = json.loads(cli("evaluate", posts, "--checked", tmp_path / name, "--json").out)
    share = found["shares"][0]
    assert share["model"] < 0.4 < share["corrected_low"] < 0.6 < share["corrected_high"]
    width, plain = (share[f"{kind}_high"] - share[f"{kind}_low"] for kind in ("corrected", "labelled"))
    assert width < 0.85 * plain
    assert (found["posts"], found["drawn_by_sample"]) == (200, True)
    assert negative(moodgraph.shares(posts, checked=tmp_path / name))[0][0] == pytest.approx(
        share["corrected"], abs=1e-6
    )
    assert moodgraph.evaluate(tmp_path / name)["shares"][0]["labelled_low"] == share["labelled_low"]


def test_the_report_has_the_same_shares(cli, posts, sheet, tmp_path):
    write_table(sheet, tmp_path / "sheet.csv")
    report, evaluation = (
        cli(name, posts, "--checked", tmp_path / "sheet.csv", "--json") for name in ("report", "evaluate")
    )
    shown, expected = (pl.DataFrame(json.loads(run.out)["shares"]) for run in (report, evaluation))
    assert shown.select(expected.columns).equals(expected)


def test_groups_and_the_whole_from_a_stratified_sheet(table):
    sheet = labelled(table, 160, by="brand")
    found = moodgraph.shares(table, "brand", sheet)
    assert found.columns == ["brand", "label", "posts", "share", "low", "high"]
    whole = moodgraph.shares(table, checked=sheet)
    for (share, low, high), truth in zip(negative(found) + negative(whole), [0.65, 0.15, 0.6], strict=True):
        assert low < truth < high
        assert share == pytest.approx(truth, abs=0.04)
    gaps = moodgraph.differences(table, "brand", sheet)
    assert gaps.columns == ["first", "second", "label", "difference", "low", "high"]
    first, second, label, _, low, high = gaps.row(0)
    assert (first, second, label) == ("a", "b", "negative")
    assert 0.3 < low < 0.5 < high
    assert moodgraph.evaluate(table, checked=sheet)["accuracy"] == pytest.approx(0.76, abs=0.09)


def test_a_stratified_sheet_that_lost_its_marks(table):
    sheet = labelled(table, 160, by="brand")
    marked, bare = (moodgraph.shares(table, "brand", each) for each in (sheet, sheet.select("text", "label")))
    assert bare.equals(marked)


def test_sheets_of_different_designs_add_up(table):
    first = labelled(table, 100, by="brand")
    [(_, *one)], [(_, *both)] = (
        negative(moodgraph.shares(table, checked=sheets))
        for sheets in (first, [first, labelled(table, exclude=first)])
    )
    assert both[0] < 0.6 < both[1]
    assert np.ptp(both) < np.ptp(one)


def test_pandas_gives_pandas_and_periods(table):
    posts = table.to_pandas()
    sheet = moodgraph.sample(posts, 200)
    sheet["label"] = sheet["truth"]
    found = moodgraph.shares(posts, checked=sheet, period="week")
    assert isinstance(found, pandas.DataFrame)
    assert found.groupby("period")["posts"].sum().tolist() == [700, 300]
    assert isinstance(moodgraph.differences(posts, "brand"), pandas.DataFrame)


@pytest.mark.parametrize(
    "edit",
    [
        lambda sheet: sheet.with_columns(label=" " + pl.col("label").str.to_uppercase() + ".").reverse(),
        lambda sheet: sheet.with_columns(id=pl.lit("9.00E+18"), created_at=pl.lit("1/2/24")),
        lambda sheet: sheet.with_columns(text=pl.lit("mangled")),
        lambda sheet: sheet.select("id", "label"),
        lambda sheet: sheet.select(Tweet="text", Sentiment="label"),
        lambda sheet: pl.concat([sheet, sheet.head(100)]),
        lambda sheet: sheet.with_columns(label_ann="label", label_bo="label", label=None),
    ],
    ids=[
        "typed labels",
        "rounded ids",
        "mangled texts",
        "ids alone",
        "own columns",
        "repeated rows",
        "two coders",
    ],
)
def test_sheets_as_people_return_them(table, sheet, edit):
    assert moodgraph.shares(table, checked=edit(sheet)).equals(moodgraph.shares(table, checked=sheet))


def test_two_labels_for_a_post_weigh_the_same_in_any_order(table, sheet):
    other = sheet.with_columns(label=pl.lit("neutral"))
    ways = (
        pl.concat([sheet, other]),
        pl.concat([other, sheet]),
        [sheet, other],
        sheet.with_columns(label2=other["label"]),
    )
    found = [
        negative(moodgraph.shares(table, checked=way, label_column=names))[0][0]
        for way, names in zip(ways, [None] * 3 + ["label,label2"], strict=True)
    ]
    assert found == pytest.approx([negative(moodgraph.shares(table, checked=sheet))[0][0] / 2] * 4, abs=1e-5)


def test_equal_short_texts_keep_their_own_groups(with_results):
    truth = ["negative", "positive"] * 300
    posts = with_results(["neutral"] * 600, text=["ok"] * 600, brand=["a", "b"] * 300, truth=truth)
    sheet = labelled(posts, 100)
    assert [row[0] for row in negative(moodgraph.shares(posts, "brand", sheet))] == [1, 0]
    assert negative(moodgraph.shares(posts, checked=sheet, where="brand=a"))[0][0] == 1


def test_stopping_early_and_a_part_of_the_posts(table, sheet):
    half = sheet.with_columns(label=pl.when(pl.row_index() < 120).then("label")).sort("text")
    found = moodgraph.evaluate(table, checked=half, since="2024-01-06")
    assert (found["unlabelled"], found["skipped"], found["posts"] + found["unmatched"]) == (80, 0, 120)
    assert 40 < found["posts"] < 80


@pytest.mark.parametrize("blank", [None, "n/a"])
def test_scattered_blanks_widen_the_intervals(table, sheet, blank):
    gappy = sheet.with_columns(pl.col("label").replace("neutral", blank)).sort("label", nulls_last=True)
    for low, high in (
        moodgraph.shares(table, checked=gappy).row(1)[-2:],
        [moodgraph.evaluate(gappy)["shares"][1][f"labelled_{end}"] for end in ("low", "high")],
    ):
        assert low == 0
        assert high > 0.2


def test_a_group_that_nobody_labelled_is_unknown(table):
    sheet = labelled(table, 100, by="brand").with_columns(label=pl.when(brand="a").then("label"))
    assert negative(moodgraph.shares(table, "brand", sheet))[1][1:] == pytest.approx((0, 1), abs=0.01)


def test_labels_from_elsewhere_are_corrected(table):
    posts = table.select(
        "text", "truth", llm=pl.col("prediction").replace("neutral", "positive").str.to_uppercase()
    )
    sheet = labelled(posts, 400, prediction_column="llm")
    assert "llm" not in sheet.columns
    found = moodgraph.shares(posts, checked=sheet, prediction_column="llm")
    assert found["label"].to_list() == ["NEGATIVE", "POSITIVE", "neutral"]
    assert found["share"].to_list() == pytest.approx([0.6, 0.2, 0.2], abs=0.05)


def test_every_task_and_target(with_results):
    angry = np.arange(600) % 3 == 0
    posts = with_results(
        ["negative", "positive"] * 300, topic=["a"] * 600, target=["Acme", "Zeta"] * 300
    ).drop("note")
    posts = posts.with_columns(
        emotion=np.where(angry, "anger", ""), emotion_anger=0.1 + 0.6 * angry, emotion_joy=0.2, note=None
    )
    sheet = moodgraph.sample(posts, 200)
    assert sheet.columns[:5] == ["text", "target", "label", "emotion", "sample"]
    is_angry = pl.col("text").str.extract(r"(\d+)").cast(int) % 3 == 0
    sheet = sheet.with_columns(
        label=pl.col("target").replace({"Acme": "neutral", "Zeta": "positive"}),
        emotion=pl.when(is_angry).then(pl.lit("anger; joy")).otherwise(pl.lit("none")),
    )
    found = moodgraph.shares(posts, checked=sheet, tasks="all")
    shares = {tuple(row[:3]): row[4] for row in found.rows()}
    assert found.columns[:3] == ["task", "target", "label"]
    assert shares["sentiment", "Acme", "neutral"] == pytest.approx(1, abs=0.01)
    assert shares["emotion", "Zeta", "joy"] == pytest.approx(1 / 3, abs=0.01)
    assert moodgraph.differences(posts, "target", sheet).row(1)[:3] == ("Acme", "Zeta", "neutral")


def test_the_sheet_option_picks_the_labelled_tab(cli, posts, sheet, refusal, tmp_path):
    write_table(sheet, path := tmp_path / "book.xlsx")
    book = load_workbook(path)
    book.copy_worksheet(book.active).title = "final"
    book.active.delete_rows(52, 150)
    book.save(path)
    assert "--sheet" in refusal("evaluate", posts, "--checked", path)
    assert (
        json.loads(cli("evaluate", posts, "--checked", path, "--sheet", "final", "--json").out)["posts"]
        == 200
    )


def test_unfit_sheets_are_refused(table, sheet):
    hard = labelled(table, uncertain=True)
    assert set(hard["truth"]) == {"negative"}
    lost = pl.when(pl.row_index() < 150).then("text").otherwise(pl.lit("lost"))
    typo = pl.when(pl.row_index() == 7).then(pl.lit("negativ")).otherwise("label")
    for cause, unfit in {
        "--uncertain": hard,
        "no random sample": hard.drop("sample"),
        "drawn from 500 posts": labelled(table, since="2024-01-06"),
        "drawn from 900 posts": labelled(table, by="brand").filter(brand="a"),
        "drawn with a target": labelled(table, target_column="brand"),
        "0 labelled posts": sheet.with_columns(label=None),
        "Row 9 of the table has the label 'negativ'": sheet.with_columns(label=typo),
        "Only 150 of the 200": sheet.with_columns(text=lost).drop("id"),
    }.items():
        with pytest.raises(InputError, match=cause):
            moodgraph.shares(table, checked=unfit)
