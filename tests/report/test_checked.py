"""From `sample`, through labelling, to corrected shares."""

import json
import random
from collections import Counter

import polars as pl
import pytest

from moodgraph.analysis.sampling import draw_sample
from moodgraph.io import read_posts, read_table, write_table

LABELS = ["negative", "neutral", "positive"]


@pytest.fixture
def posts(scored):
    """1,000 posts, 60% of them truly negative. The model calls many of those positive, unsurely."""
    chance = random.Random(0)
    truth = chance.sample(LABELS, 1000, counts=[600, 200, 200])
    wrong = [label == "negative" and chance.random() < 0.4 for label in truth]
    return scored(
        ["positive" if errs else label for label, errs in zip(truth, wrong, strict=True)],
        sure=[0.4 if errs else chance.uniform(0.6, 0.95) for errs in wrong],
        id=[f"9{row:018}" for row in range(1000)],
        created_at=[f"2024-01-{1 + row // 100:02}" for row in range(1000)],
        truth=truth,
    )


@pytest.fixture
def labelled(cli, posts, tmp_path):
    def draw(*options, name="sheet.csv", edit=lambda sheet: sheet):
        assert cli("sample", posts, "-n", 200, "-o", tmp_path / name, *options).status == 0
        write_table(edit(read_table(tmp_path / name).with_columns(label="truth")), tmp_path / name)
        return tmp_path / name

    return draw


def test_the_sheet_is_blind_and_repeatable(cli, posts):
    first, again, other = (cli("sample", posts, "-n", 20, "--seed", seed).out for seed in (1, 1, 2))
    assert first == again != other
    sheet = pl.read_csv(first.encode(), infer_schema=False)
    assert sheet.columns == ["text", "label", "sample", "id", "created_at", "kind", "truth"]
    assert (sheet["text"].n_unique(), sheet["label"].null_count()) == (20, 20)


def test_only_opinions_are_drawn_and_old_labels_are_kept_aside(cli, tmp_path):
    (tmp_path / "posts.csv").write_text("text,Label\nGood day,a\ngood day!,a\nRT @ann: hi,b\n,c\nBad day,d\n")
    run = cli("sample", tmp_path / "posts.csv", "-n", 50)
    assert sorted(pl.read_csv(run.out.encode()).select("text", "input_Label").rows()) == [
        ("Bad day", "d"),
        ("Good day", "a"),
    ]
    assert "2 of 2" in run.err


def test_every_text_is_as_likely_however_often_it_repeats(scored):
    posts = read_posts(scored(["neutral"] * 49, text=["often"] * 40 + list("abcdefghi")))
    sheets = (draw_sample(posts.iter_slices(45), 5, seed).sheet for seed in range(100))
    drawn = Counter(text for sheet in sheets for text in sheet["text"])
    assert len(drawn) == 10
    assert 33 <= min(drawn.values()) <= max(drawn.values()) <= 67


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx", "sheet.jsonl"])
def test_shares_are_corrected(posts, labelled, figures, name):
    found = figures(posts, "--checked", labelled(name=name))
    negative = found["shares"][0]
    assert negative["model"] < 0.4
    assert negative["corrected"] == pytest.approx(0.6, abs=0.05)
    assert negative["corrected_low"] < 0.6 < negative["corrected_high"]
    width, plain = (negative[f"{kind}_high"] - negative[f"{kind}_low"] for kind in ("corrected", "labelled"))
    assert width < 0.85 * plain
    assert (found["checked"]["posts"], found["checked"]["drawn_by_sample"]) == (200, True)


def test_evaluate_agrees_with_the_report(cli, posts, labelled, figures, tmp_path):
    sheet = labelled()
    found = json.loads(cli("evaluate", posts, "--checked", sheet, "--json").out)
    assert found["shares"] == figures(posts, "--checked", sheet, "-o", tmp_path / "page.html")["shares"]
    assert "corrected with 200 checked posts" in (tmp_path / "page.html").read_text()
    assert "corrected (95% interval)" in cli("evaluate", posts, "--checked", sheet).out
    alone = cli("evaluate", sheet, "--json")
    assert json.loads(alone.out)["shares"][0]["labelled_low"] == found["shares"][0]["labelled_low"]
    assert "--checked" in alone.err


@pytest.mark.parametrize(
    "edit",
    [
        lambda sheet: sheet.with_columns(label=" " + pl.col("label").str.to_uppercase()).reverse(),
        lambda sheet: sheet.with_columns(id=pl.lit("9.00E+18")),
        lambda sheet: sheet.with_columns(text=pl.lit("mangled")),
        lambda sheet: sheet.select("id", "label"),
        lambda sheet: sheet.select(Tweet="text", Sentiment="label"),
        lambda sheet: pl.concat([sheet, sheet.head(100)]),
    ],
    ids=["typed labels", "rounded ids", "mangled texts", "ids alone", "own columns", "repeated rows"],
)
def test_sheets_as_people_return_them(posts, labelled, figures, edit):
    clean, edited = (
        pl.DataFrame(figures(posts, "--checked", sheet)["shares"])["corrected_low"].to_list()
        for sheet in (labelled(), labelled(name="edited.csv", edit=edit))
    )
    assert edited == pytest.approx(clean)


def test_a_half_labelled_sheet_and_a_part_of_the_posts(posts, labelled, figures):
    sheet = labelled(edit=lambda sheet: sheet.with_columns(label=pl.when(pl.row_index() < 120).then("label")))
    checked = figures(posts, "--checked", sheet, "--since", "2024-01-06")["checked"]
    assert (checked["unlabelled"], checked["posts"] + checked["unmatched"]) == (80, 120)
    assert 40 < checked["posts"] < 80


def test_uncertain_samples_hold_the_closest_calls_and_correct_nothing(posts, labelled, refusal):
    sheet = labelled("--uncertain")
    assert set(read_table(sheet)["truth"]) == {"negative"}
    for command in "report", "evaluate":
        assert "--uncertain" in refusal(command, posts, "--checked", sheet)
    unmarked = labelled("--uncertain", name="unmarked.csv", edit=lambda sheet: sheet.drop("sample"))
    assert "no random sample" in refusal("report", posts, "--checked", unmarked)


def test_unfit_sheets_are_refused(posts, labelled, refusal):
    def refused(name, *options, edit=lambda sheet: sheet):
        return refusal("report", posts, "--checked", labelled(*options, name=f"{name}.csv", edit=edit))

    assert "drawn from 500 posts" in refused("part", "--since", "2024-01-06")
    assert "0 labelled posts" in refused("blank", edit=lambda sheet: sheet.with_columns(label=None))
    assert "'negativ'" in refused("typo", edit=lambda sheet: sheet.with_columns(label=pl.lit("negativ")))
    lost = pl.when(pl.row_index() < 150).then("text").otherwise(pl.lit("lost"))
    assert "Only 150 of the 200" in refused(
        "lost", edit=lambda sheet: sheet.with_columns(text=lost).drop("id")
    )


def test_a_labelled_sheet_is_never_drawn_over(posts, labelled, refusal):
    sheet = labelled()
    before = sheet.read_bytes()
    assert "already holds labels" in refusal("sample", posts, "-o", sheet)
    assert sheet.read_bytes() == before
