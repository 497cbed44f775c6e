import json

import polars as pl
import pytest
import xlsxwriter
from sklearn.metrics import cohen_kappa_score

import moodgraph
from moodgraph.analysis.coders import coded_labels
from moodgraph.io import read_table

pytestmark = pytest.mark.filterwarnings("ignore")
ANN, BO = [*"aaaabbbbcc"], [*"aaabbbbac", None]
WIDE = pl.DataFrame({"text": [f"post number {row}" for row in range(10)], "ann": ANN, "bo": BO})
LONG = WIDE.unpivot(index="text", variable_name="coder", value_name="label")


def test_coders_in_columns_rows_files_or_tabs(tmp_path):
    own = {name: part.drop("coder") for (name,), part in LONG.partition_by("coder", as_dict=True).items()}
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        for name, part in own.items():
            part.write_excel(book, name)
    for way in (
        WIDE,
        WIDE.drop("text").to_pandas(),
        LONG.reverse(),
        [own["ann"], own["bo"].reverse()],
        tmp_path / "book.xlsx",
    ):
        found = moodgraph.audit(way)
        [pair] = found["cohen_kappa"]
        assert (found["posts"], pair["items"], len(found["disagreements"])) == (10, 9, 2)
        assert pair["value"] == pytest.approx(cohen_kappa_score(ANN[:9], BO[:9]))
        assert found["krippendorff_alpha"]["value"] == pytest.approx(
            1 - 17 * 4 / (18**2 - 8**2 - 8**2 - 2**2)
        )
        assert found["confusions"] == [{"first": "a", "second": "b", "posts": 2}]


def test_each_post_weighs_the_same_in_training():
    for table in LONG, WIDE.rename({"ann": "label_ann", "bo": "label_bo"}):
        found = coded_labels(table)
        assert sorted(found["weight"]) == [0.5] * 18 + [1]
        assert found["item"].n_unique() == 10


def test_a_labels_name_in_another_column_is_no_second_coder():
    table = pl.DataFrame(
        {"text": ["one post", "two"], "label": ANN[3:5], "label_text": ANN[3:5], "label_old": BO[3:5]}
    )
    assert len(coded_labels(table)) == 2


def test_wrong_labels_come_first_in_the_sheet(cli, toy, refusal, tmp_path):
    texts, labels = toy(150)
    labels[3], labels[40] = labels[4], labels[41]
    pl.DataFrame({"text": texts, "label": labels}).write_csv(path := tmp_path / "labels.csv")
    found = json.loads(cli("audit", path, "--json", "-o", tmp_path / "review.xlsx").out)
    assert {row["row"] for row in found["suspects"][:2]} == {5, 42}
    sheet = read_table(tmp_path / "review.xlsx")
    assert (set(sheet["text"][:2]), sheet["label"].count()) == ({texts[3], texts[40]}, 0)
    assert "also an input" in refusal("audit", path, "-o", path)


def test_nothing_to_audit_is_refused(refusal, tmp_path):
    WIDE.select("text", label="ann").write_csv(tmp_path / "few.csv")
    assert "No post has labels from two coders" in refusal("audit", tmp_path / "few.csv")
