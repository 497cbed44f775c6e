import json

import polars as pl
import pytest

import moodgraph
from moodgraph.analysis.content.masking import masked


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("ask @lena.varga or @karl-heinz!", "ask @user or @user!"),
        ("شكرا @سارة_حسن و @ирина, ＠田中", "شكرا @user و @user, @user"),
        ("धन्यवाद @प्रिया_शर्मा", "धन्यवाद @user"),
        ("cc:@otto_k hey@mira_z .@d'arcy @ivo's", "cc:@user hey@user .@user @user's"),
        ("@noor@social.example and /u/tam-lin", "@user and @user"),
        ("mail zoë.lind@büro.example or https://a.example/@zoe", "mail http or http"),
        ("ring +1 (202) 555-0143, 020.7946.0958 or ٠٥٠١٢٣٤٥٦٧", "ring [number], [number] or [number]"),
        ("flight 1234 at 10:45 cost $1,200,000 @ noon", "flight 1234 at 10:45 cost $1,200,000 @ noon"),
    ],
)
def test_masking(text, shown):
    assert masked(pl.Series([text])).to_list() == [shown]


def written(folder):
    return " ".join(file.read_text("utf-8") for file in folder.rglob("*") if file.is_file()).lower()


def test_no_part_of_a_handle_or_number_reaches_any_output(scored, figures, tmp_path):
    texts = [
        f"rude staff, tell @lena.{row}varga or @karl-heinzel{row % 9} on 0161 496 0{row:03}"
        for row in range(24)
    ]
    texts += [
        f"@سارة_حسن{row} a long and lovely note that many people copied out, 0161 496 0999"
        for row in range(6)
    ]
    path = scored(["negative"] * 24 + ["positive"] * 6, text=texts, author=[f"a{row}" for row in range(30)])
    (out := tmp_path / "out").mkdir()
    found = figures(path, "--topics", 2, "-o", out / "page.html", "--tables", out)
    assert found["campaigns"] and found["quotes"] and found["topics"]["rows"][0]["typical"]
    everything = written(out) + json.dumps(found, ensure_ascii=False)
    assert [part for part in ("varga", "heinzel", "سارة", "0161 496") if part in everything] == []


def test_no_quotes(scored, figures, tmp_path):
    texts = [f"the number {row} tram was a wreck" for row in range(20)]
    texts += ["so this is the long text that all of the friends pasted in, word for word, at once"] * 4
    path = scored(["negative"] * 24, text=texts, author=[f"a{row}" for row in range(24)])
    (out := tmp_path / "out").mkdir()
    found = figures(path, "--no-quotes", "--topics", 2, "-o", out / "page.html", "--tables", out)
    assert found["campaigns"][0]["posts"] == 4
    assert not {"examples", "quotes"} & set(found)
    assert not any(words in written(out) + str(found) for words in ("tram was a wreck", "the long text that"))


def test_the_sample_is_bounded_and_every_figure_gets_its_own_posts(monkeypatch):
    monkeypatch.setattr("moodgraph.analysis.content.quotes.MOST_QUOTES", 40)
    table = pl.select(row=pl.int_range(300)).select(
        shop=pl.format("shop{}", pl.col("row") % 20), mood=(pl.col("row") % 3).cast(pl.String), row="row"
    )
    table = table.with_columns(text=pl.format("{} order {} " + "x" * 400, "shop", "row"))
    found = moodgraph.report_figures(table, prediction_column="mood", by="shop", topics=0)
    assert (len(found["quotes"]), max(len(post["text"]) for post in found["quotes"])) == (40, 281)
    for row in found["breakdowns"][0]["rows"]:
        assert {found["quotes"][place]["text"].split()[0] for place in row["quotes"]} == {row["value"]}
