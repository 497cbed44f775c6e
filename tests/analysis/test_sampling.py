from collections import Counter

import polars as pl
import pytest
from openpyxl import load_workbook

import moodgraph
from moodgraph import InputError
from moodgraph.io import read_table, write_table

pytestmark = pytest.mark.filterwarnings("ignore")


def test_the_sheet_is_blind_and_repeatable(cli, posts):
    first, again, other = (cli("sample", posts, "-n", 20, "--seed", seed).out for seed in (1, 1, 2))
    assert first == again != other
    sheet = pl.read_csv(first.encode(), infer_schema=False)
    assert sheet.columns == ["text", "label", "sample", "id", "created_at", "kind", "brand", "truth"]
    assert (sheet["text"].n_unique(), sheet["label"].null_count()) == (20, 20)
    assert sheet["text"].equals(
        moodgraph.sample(pl.read_csv(posts, infer_schema=False).reverse(), 20, seed=1)["text"]
    )


def test_only_opinions_are_drawn_and_old_labels_are_kept_aside(cli, tmp_path):
    (tmp_path / "p.csv").write_text(
        "text,Label,user\nGood,a,x\ngood!,a,x\nRT @ann: hi,b,y\n,c,y\nBad day,d,z\n"
    )
    run = cli("sample", tmp_path / "p.csv", "-n", 50)
    assert sorted(pl.read_csv(run.out.encode())["input_Label"]) == ["a", "d"]
    assert "2 of 2" in run.err


def test_every_post_is_as_likely():
    posts = pl.DataFrame({"text": ["often"] * 5 + list("abcde")})
    drawn = Counter(text for seed in range(40) for text in moodgraph.sample(posts, 5, seed=seed)["text"])
    assert 85 <= drawn.pop("often") <= 115
    assert 10 <= min(drawn.values()) <= max(drawn.values()) <= 30


def test_groups_share_the_rows_in_turn(table):
    assert Counter(moodgraph.sample(table, 100, "brand")["brand"].head(20)) == {"a": 10, "b": 10}
    assert Counter(moodgraph.sample(table.to_pandas(), 300, by="brand")["brand"]) == {"a": 200, "b": 100}
    with pytest.raises(InputError, match="1,000 groups"):
        moodgraph.sample(table, 100, "id")


def test_an_earlier_sheet_is_excluded(cli, posts, tmp_path):
    first, second = tmp_path / "first.xlsx", tmp_path / "second.csv"
    cli("sample", posts, "-n", 600, "-o", first)
    assert "Drew 400 " in cli("sample", posts, "-n", 600, "-o", second, "--exclude", first).err
    assert len({*read_table(first)["id"], *read_table(second)["id"]}) == 1000


def test_a_target_gets_the_posts_that_name_it():
    posts = pl.DataFrame({"text": ["Acme is fine", "@zeta_help beats acme", "no name here"]})
    sheet = moodgraph.sample(posts, 10, target=["Acme", "Zeta=@zeta_help"])
    assert sorted(sheet.select("target", pl.col("text").str.head(4)).rows()) == [
        ("Acme", "@zet"),
        ("Acme", "Acme"),
        ("Zeta", "@zet"),
    ]


def test_the_workbook_is_made_for_labelling(cli, posts, tmp_path):
    cli("sample", posts, "-n", 5, "-o", tmp_path / "sheet.xlsx")
    [choices] = load_workbook(tmp_path / "sheet.xlsx").active.data_validations.dataValidation
    assert (choices.formula1, str(choices.sqref)) == ('"negative,neutral,positive"', "B2:B6")


def in_a_spreadsheet(edit):
    def change(path):
        book = load_workbook(path)
        edit(book)
        book.save(path)

    return change


def rewritten(edit):
    return lambda path: write_table(edit(read_table(path)), path)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("s.csv", rewritten(lambda sheet: sheet.with_columns(label=pl.lit("?")))),
        ("s.csv", rewritten(lambda sheet: sheet.with_columns(label="truth").rename({"label": "mine"}))),
        ("s.xlsx", rewritten(lambda sheet: sheet.with_columns(kind="truth"))),
        ("s.xlsx", in_a_spreadsheet(lambda book: book.create_sheet("mine").append(["a label"]))),
        ("s.xlsx", in_a_spreadsheet(lambda book: setattr(book.active["A2"], "style", "Bad"))),
        ("s.xlsx", lambda path: path.write_bytes(b"PK\x03\x04 damaged")),
    ],
    ids=["label", "renamed", "another column", "second tab", "colour", "unreadable"],
)
def test_only_an_untouched_sheet_is_drawn_over(cli, posts, refusal, tmp_path, name, change):
    path = tmp_path / name
    assert [cli("sample", posts, "-n", size, "-o", path).status for size in (5, 6)] == [0, 0]
    change(path)
    before = path.read_bytes()
    assert "not an untouched sheet" in refusal("sample", posts, "-o", path)
    assert path.read_bytes() == before
