"""What a report claims, and what it must not."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

import moodgraph

LABELS = np.array(["negative", "neutral", "positive"])


def posts(*cells):
    """Each cell is a day, a shop, its number of posts and how many of them are negative."""
    rows = [
        {"date": date(2024, 5, day), "shop": shop, "mood": "negative" if row < negative else "positive"}
        for day, shop, count, negative in cells
        for row in range(count)
    ]
    return pl.DataFrame(rows).with_columns(text=pl.format("note {}", pl.row_index()))


def report(table, **options):
    return moodgraph.report_figures(table, prediction_column="mood", **options)


def test_chance_alone_seldom_makes_a_claim():
    chance, trials, claims = np.random.default_rng(0), 40, 0
    for trial in range(trials):
        size = [150, 600][trial % 2]
        table = pl.DataFrame(
            {
                "text": [f"note {row} #tag{tag}" for row, tag in enumerate(chance.integers(0, 4, size))],
                "mood": chance.choice(LABELS, size, p=[0.5, 0.3, 0.2]),
                "shop": chance.integers(0, 5, size),
                "date": [date(2024, 5, 1) + timedelta(int(day)) for day in chance.integers(0, 12, size)],
            }
        )
        found = report(table, by="shop", quotes=False)
        tested = [*found["time"]["peaks"], *found.get("terms", [])]
        claims += bool(
            found.get("differences") or found["time"]["shifts"] or any(row["significant"] for row in tested)
        )
    assert claims <= 0.05 * trials


def test_a_newcomer_explains_a_shift(words_of, tmp_path):
    table = posts(
        *((day, "old", 50, 10) for day in range(1, 9)), *((day, "new", 50, 40) for day in range(5, 9))
    )
    found = report(table, by="shop")
    [shift] = found["time"]["shifts"]
    assert (shift["start"], shift["before"], shift["after"]) == (
        "2024-05-05",
        pytest.approx(0.2),
        pytest.approx(0.5),
    )
    assert shift["composition"] == {"name": "shop", "value": "new", "before": 0, "after": 0.5, "explained": 1}
    lines = {
        line["value"]: [row["share_negative"] for row in line["periods"]]
        for line in found["breakdowns"][0]["over_time"]
    }
    assert lines == {"old": [0.2] * 8, "new": [None] * 4 + [0.8] * 4}
    moodgraph.write_report(found, tmp_path / "page.html")
    words = words_of(tmp_path / "page.html")
    assert "new went from 0% to 50% of the posts" in words
    assert "share is higher for" in words


def test_a_change_of_mind_is_not_put_down_to_who_posts():
    sizes = {"a": (80, 30), "b": (20, 70)}
    cells = [
        (day, shop, sizes[shop][day > 4], sizes[shop][day > 4] // (2 if day > 4 else 10))
        for day in range(1, 9)
        for shop in sizes
    ]
    [shift] = report(posts(*cells), by="shop")["time"]["shifts"]
    assert shift["composition"] is None


def test_peaks_in_counts_and_in_shares():
    table = posts(*((day, "a", 50, 10) for day in (1, 2, 4, 6)), (3, "a", 500, 100), (5, "a", 40, 32))
    negative, positive = report(table)["time"]["peaks"]
    assert (negative["most_start"], negative["most_posts"]) == ("2024-05-03", 100)
    assert (negative["highest_start"], negative["highest_share"], negative["significant"]) == (
        "2024-05-05",
        0.8,
        True,
    )
    assert not positive["significant"]


def test_phrases_and_words_by_group_and_period():
    table = posts(*((day, shop, 40, 20) for day in (1, 2, 3) for shop in "ab"))
    said = (
        pl.when(mood="positive").then(pl.lit("lovely"))
        .when(date=date(2024, 5, 2)).then(pl.lit("power cut"))
        .when(shop="a").then(pl.lit("long queue"))
        .otherwise(pl.lit("rude"))
    )  # fmt: skip
    found = report(table.with_columns(text=pl.format("{}, {}", said, "text")), by="shop", period="day")
    assert {row["term"] for row in found["terms"] if row["kind"] == "phrase"} == {"power cut", "long queue"}
    assert [(row["value"], row["term"]) for row in found["breakdowns"][0]["terms"]] == [
        ("a", "long queue"),
        ("b", "rude"),
    ]
    [cut] = [row for row in found["time"]["terms"] if row["significant"]]
    assert (cut["value"], cut["label"], cut["term"]) == ("2024-05-02", "negative", "power cut")
    assert all(found["quotes"][place]["text"].startswith("power cut") for place in cut["quotes"])


@pytest.mark.parametrize("moods", [["calm"], ["calm;glad", "calm", "glad;sad"]])
def test_one_label_and_several_labels_to_a_post(words_of, tmp_path, moods):
    table = posts((1, "a", 15, 0), (2, "b", 15, 0)).with_columns(mood=pl.Series(moods * (30 // len(moods))))
    found = report(table, by="shop")
    assert found["breakdowns"][0]["rows"][0]["share_calm"] == pytest.approx(2 / 3 if moods[1:] else 1)
    moodgraph.write_report(found, tmp_path / "page.html")
    assert ("do not add up" in words_of(tmp_path / "page.html")) == (len(moods) > 1)


def test_groups_and_periods_are_at_the_corrected_level():
    table = posts(*((day, shop, 100, 30) for day in (1, 2) for shop in "ab"))
    sheet = moodgraph.sample(table, 200, prediction_column="mood").select("text").join(table, on="text")
    sheet = sheet.select(
        "text", label=pl.when(pl.row_index() % 2 == 0).then(pl.lit("negative")).otherwise("mood")
    )
    found = report(table, by="shop", checked=sheet)
    level = found["shares"][0]["corrected"]
    assert level > 0.55
    for rows in found["breakdowns"][0]["rows"], found["time"]["periods"]:
        assert np.mean([row["share_negative"] for row in rows]) == pytest.approx(level, abs=0.02)


def test_the_head_names_filters_and_every_row_is_accounted_for(words_of, tmp_path):
    table = posts((1, "a", 5, 2), (2, "a", 4, 2), (2, "b", 3, 1))
    found = report(table, since="2024-05-02", where={"shop": "a"})
    counts = found["counts"]
    assert (counts["rows"], counts["counted"], sum(counts["left_out"].values())) == (12, 4, 8)
    moodgraph.write_report(found, tmp_path / "page.html")
    head = words_of(tmp_path / "page.html").partition("Shares")[0]
    assert "only posts from 2024-05-02 (UTC), whose shop is “a”" in head


def test_the_head_names_unscored_languages(words_of, tmp_path):
    texts = ["I love this", *(f"ეს ძალიან კარგი დღეა და ყველაფერი მომწონს {row}" for row in range(3))]
    moodgraph.write_report(pl.DataFrame({"text": texts}), tmp_path / "page.html")
    head = words_of(tmp_path / "page.html").partition("Shares")[0]
    assert all(words in head for words in ("3 posts went unscored", "Georgian 3", "accurate reads none"))


def test_advice_about_commands_stays_in_the_terminal(cli, scored, words_of, tmp_path):
    path = scored(["negative"] * 2, created_at=["01/02/2024", "01/03/2024"])
    run = cli("report", path, "--month-first", "-o", tmp_path / "page.html")
    assert "moodgraph sample" in run.err
    assert not any(mark in words_of(tmp_path / "page.html") for mark in ("--", "`", "moodgraph sample"))
