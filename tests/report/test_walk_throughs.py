"""The walk-throughs run as they are written, and find what they say."""

import re
import runpy
import shlex
from pathlib import Path

import polars as pl
import pytest

from moodgraph.io import read_table, write_table


@pytest.fixture
def follow(cli, pytestconfig, tmp_path, monkeypatch):
    def run(name):
        monkeypatch.chdir(tmp_path)
        page, names = pytestconfig.rootpath / "docs" / "walk-throughs" / name, {}
        text = page.read_text("utf-8")
        for language, code in re.findall(r"^```(sh|python)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
            if language == "python":
                exec(code, names)
                continue
            for program, *arguments in map(shlex.split, code.splitlines()):
                if program == "python":
                    runpy.run_path(pytestconfig.rootpath / arguments[0])
                    continue
                done = cli(*arguments)
                assert done.status == 0, done.err
                if arguments[0] == "sample":
                    write_table(read_table("sheet.xlsx").with_columns(label="intended"), "sheet.xlsx")
        return names

    return run


def test_links(pytestconfig):
    for page in (pytestconfig.rootpath / "docs" / "walk-throughs").iterdir():
        links = re.findall(r"\]\(([^)#]+)", page.read_text("utf-8"))
        assert [link for link in links if not (page.parent / link).exists()] == []


def negative_gap(gaps, pair):
    [gap] = gaps.filter(
        pl.col("first").is_in(pair), pl.col("second").is_in(pair), label="negative"
    ).to_dicts()
    return gap


@pytest.mark.filterwarnings("ignore:Posts left out")
def test_comparing_brands(follow, words_of):
    names = follow("brands.md")
    gap = negative_gap(names["gaps"], ["Whirrl", "Pedalwick"])
    assert gap["low"] * gap["high"] > 0
    assert re.search("By brand, the .* higher for [^.]*Whirrl", words_of("brands.html"))
    [shift] = pl.read_csv("tables/shifts.csv").to_dicts()
    assert (shift["start"], shift["composition_value"]) == ("2025-03-10", "Whirrl")
    assert shift["composition_explained"] > 0.7
    assert "<blockquote" not in Path("client.html").read_text("utf-8")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_two_parties_and_a_target(follow, words_of):
    gap = negative_gap(follow("parties.md")["gaps"], ["Harbour", "Uplands"])
    assert gap["low"] * gap["high"] > 0
    assert "their feeling toward tram" in words_of("tram.html")
    assert "By party, toward tram" in words_of("both.html")
    assert "By party, toward budget" not in words_of("both.html")


def test_a_language_models_bias_is_corrected(follow):
    names, posts = follow("language-model-labels.md"), pl.read_csv("riders.csv")
    truth = (posts["intended"] == "price").mean()
    [counted], [corrected] = (
        names[name].filter(label="price").to_dicts() for name in ("counted", "corrected")
    )
    assert counted["high"] < corrected["low"] < truth < corrected["high"]
