import json

import polars as pl
import pytest

import moodgraph
from moodgraph import InputError

pytestmark = pytest.mark.filterwarnings("ignore")
TEXTS, LABELS = ["I love it, wonderful", "I hate it, awful"] * 5, ["positive", "negative"] * 5


def test_columns_and_tables_give_the_same():
    found = moodgraph.evaluate(TEXTS, LABELS)
    table = pl.DataFrame({"body": TEXTS, "mine": LABELS})
    assert (
        found
        == moodgraph.evaluate(table.to_pandas(), label_column="mine")
        == moodgraph.evaluate(table, "mine")
    )
    assert "100.0%  72.2% to 100.0%" in repr(found)


def test_a_scored_file_is_measured_by_its_own_predictions(cli, with_results, tmp_path):
    with_results(LABELS[::-1], text=TEXTS, p_value=[0.5] * 10, sentiment=LABELS).write_csv(
        path := tmp_path / "s.csv"
    )
    own, named = cli("evaluate", path, "--json"), cli("evaluate", path, "--json", "-m", "fast")
    assert [json.loads(run.out)["accuracy"] for run in (own, named)] == [0, 1]
    assert json.loads(own.out)["labels"] == ["negative", "neutral", "positive"]
    assert "own predictions" in own.err
    with pytest.raises(InputError, match="No label column"):
        moodgraph.evaluate(with_results(LABELS))


def test_an_outside_prediction_is_never_replaced_in_silence(cli, refusal, tmp_path):
    table = pl.DataFrame({"text": TEXTS, "label": LABELS, "prediction": ["POS"] * 7 + ["NEG", "NEG", "n/a"]})
    table.with_columns(p_value=0.1).write_csv(path := tmp_path / "llm.csv")
    assert "--prediction-column" in refusal("evaluate", path)
    options = "--prediction-column", "prediction", "--label-map", "POS=positive,NEG=negative"
    found = json.loads(cli("evaluate", path, *options, "--json").out)
    assert (found["confusion"], found["unscored"], "calibration" in found) == ([[1, 3], [1, 4]], 1, False)
    assert cli("evaluate", path, *options, "--page", tmp_path / "page.html").status == 0
    assert "no effect" in refusal("evaluate", path, *options, "-m", "fast")


def test_outside_probabilities_are_used():
    table = pl.DataFrame({"text": TEXTS, "label": LABELS, "llm": LABELS, "llm_positive": [0.9, 0.1] * 5})
    table = table.with_columns(llm_negative=1 - pl.col("llm_positive"), llm_tokens=120)
    found = moodgraph.evaluate(table, prediction_column="llm")
    assert (len(found["labels"]), found["calibration_error"]) == (2, pytest.approx(0.1))


def test_marks_of_doubt_are_reported_and_not_measured():
    with pytest.warns(UserWarning, match=r"'\?', 'n/a' count as having no label: 2"):
        found = moodgraph.evaluate(TEXTS, ["n/a", "?", *LABELS[2:]])
    assert (found["posts"], found["unlabelled"]) == (8, 2)


def test_several_labels_to_a_post():
    table = pl.DataFrame(
        {
            "text": TEXTS[:4],
            "label": ["anger;fear", "", "fear", "joy"],
            "llm": ["fear;anger", "", "anger", "joy"],
        }
    )
    found = moodgraph.evaluate(table, prediction_column="llm")
    assert (found["posts"], found["accuracy"], found["micro_f1"]) == (4, 0.75, 0.75)
    assert "all labels right" in repr(found)


def test_coders_are_weighed_equally():
    rows = pl.DataFrame(
        {"text": TEXTS[:2] + TEXTS[:1], "label": ["positive", "negative", "neutral"], "coder": [*"aab"]}
    )
    columns = pl.DataFrame({"text": TEXTS[:2], "coder1": LABELS[:2], "coder2": ["neutral", None]})
    for found in moodgraph.evaluate(rows), moodgraph.evaluate(columns, label_column=["coder1", "coder2"]):
        assert (found["posts"], found["accuracy"]) == (2, 0.75)


def test_a_model_is_not_checked_on_its_training_posts(toy):
    (texts, labels), (new, truth) = toy(60), toy(60, 1)
    model = moodgraph.train(texts, labels, "logistic")
    assert moodgraph.evaluate(new, truth, model)["posts"] == 60
    with pytest.raises(InputError, match="trained on 10 of these 70"):
        moodgraph.evaluate(new + [text.upper() for text in texts[:10]], truth + labels[:10], model)
    posts = pl.DataFrame({"text": texts + new, "truth": labels + truth})
    with pytest.raises(InputError, match="trained on"):
        moodgraph.shares(posts, checked=moodgraph.sample(posts, 40).with_columns(label="truth"), model=model)
    sheet = moodgraph.sample(posts, 40, exclude=posts.head(60)).with_columns(label="truth")
    assert len(moodgraph.shares(posts, checked=sheet, model=model)) == 3


def test_tasks_and_targets_from_the_sheet_to_the_figures(cli, tasks_folder, toy, tmp_path):
    posts, scored, sheet = (tmp_path / name for name in ("posts.csv", "scored.csv", "sheet.csv"))
    names = ["Acme", "Zeta", "Acme or Zeta", "nobody"]
    pl.DataFrame({"text": [f"{names[row % 4]}: {text}" for row, text in enumerate(toy(80, 5)[0])]}).write_csv(
        posts
    )
    asked = "-m", tasks_folder, "--tasks", "sentiment,emotion", "--target", "Acme", "--target", "Zeta"
    assert (
        cli("score", posts, "-o", scored, *asked).status
        == cli("sample", posts, "-n", 40, "-o", sheet, *asked).status
        == 0
    )
    answers = pl.read_csv(scored).select(
        "text", "target", label="prediction", emotion=pl.col("emotion").replace("", None).fill_null("none")
    )
    pl.read_csv(sheet).drop("label", "emotion").join(answers, on=["text", "target"]).write_csv(sheet)
    for arguments in (sheet, *asked), (posts, "--checked", sheet, *asked), (scored, "--checked", sheet):
        run = cli("evaluate", *arguments, "--json")
        assert run.status == 0, run.err
        found = json.loads(run.out)
        assert (found["posts"], found["accuracy"], found["tasks"]["emotion"]["accuracy"]) == (40, 1, 1)
