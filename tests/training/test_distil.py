import numpy as np
import polars as pl
import pytest
import torch
import transformers

import moodgraph
from moodgraph import InputError
from moodgraph.training.distillation import teachers
from moodgraph.training.options import TrainOptions


def test_a_student_learns_its_teachers_probabilities(cli, toy, tmp_path):
    teacher = moodgraph.train(*toy(90), "logistic")
    teacher.save(tmp_path / "teacher")
    (tmp_path / "posts.txt").write_text("\n".join(toy(400, seed=1)[0]))
    run = cli("distil", tmp_path / "posts.txt", "--teacher", tmp_path / "teacher", "-o", tmp_path / "student")
    student, fresh = moodgraph.load(tmp_path / "student"), toy(60, seed=2)[0]
    assert (student.labels, student.manifest.method) == (teacher.labels, "cnn+dgcnn")
    assert np.abs(student.probabilities(fresh) - teacher.probabilities(fresh)).mean() < 0.06
    assert "Agreement with the teacher" in run.err


def test_a_student_can_start_from_a_model(cli, toy, tmp_path):
    teacher = moodgraph.train(*toy(90), "logistic")
    teacher.save(tmp_path / "teacher")
    (tmp_path / "posts.txt").write_text("\n".join(toy(300, seed=1)[0]))
    models = "--teacher", tmp_path / "teacher", "--start", "fast", "-o", tmp_path / "student"
    assert cli("distil", tmp_path / "posts.txt", *models).status == 0
    student, fresh = moodgraph.load(tmp_path / "student"), toy(60, seed=2)[0]
    assert "wonderful" in student.features.vocabulary.rows
    assert np.abs(student.probabilities(fresh) - teacher.probabilities(fresh)).mean() < 0.1


def test_a_hugging_face_teacher_gives_its_own_answers_under_new_names(toy, tiny_encoder):
    texts = toy(40)[0]
    shares = teachers.open_teacher(tiny_encoder, TrainOptions()).probabilities(pl.Series(texts))
    network = transformers.AutoModelForSequenceClassification.from_pretrained(tiny_encoder)
    inputs = transformers.AutoTokenizer.from_pretrained(tiny_encoder)(
        texts[7].replace("someone", "user"), return_tensors="pt"
    )
    with torch.no_grad():
        np.testing.assert_allclose(shares[7], network(**inputs).logits.softmax(1)[0], atol=1e-5)
    student = moodgraph.distil(texts, tiny_encoder, label_map={"label_0": "no", "LABEL_1": "yes"}, epochs=1)
    assert student.labels == ["no", "yes"]


def test_teacher_answers_are_cached_by_teacher_and_content(tmp_path, monkeypatch):
    monkeypatch.setattr(teachers, "_BLOCK", 2)
    asked = []

    def lengths(texts):
        asked.extend(texts)
        return texts.str.len_chars().to_numpy()[:, None]

    def ask(identity, *texts):
        teacher = teachers.Teacher(["a"], identity, lengths)
        return teachers.taught(teacher, pl.Series(texts), TrainOptions(checkpoints=tmp_path)).ravel().tolist()

    assert ask(b"one", "a", "bb") == [1, 2]
    assert ask(b"one", "a", "bb", "ccc") == [1, 2, 3]
    assert ask(b"two", "a", "bb") == [1, 2]
    assert asked == ["a", "bb", "ccc", "a", "bb"]


def test_a_scored_table_can_teach(toy):
    texts = [None, *toy(300, seed=1)[0]]
    teacher = moodgraph.train(*toy(90), "logistic")
    student, fresh = moodgraph.distil(texts, teacher.score(texts)), toy(60, seed=2)[0]
    assert np.abs(student.probabilities(fresh) - teacher.probabilities(fresh)).mean() < 0.08
    with pytest.raises(InputError, match="a row for each post"):
        moodgraph.distil(texts, teacher.score(texts[1:]).drop("text"))
    with pytest.raises(InputError, match="add up to 1"):
        moodgraph.distil(texts, teacher.score(texts).drop("p_none"))


def test_a_file_of_labels_for_some_posts_teaches_a_quick_model(cli, toy, tmp_path):
    texts, labels = toy(240)
    pl.DataFrame({"body": texts}).write_csv(tmp_path / "posts.csv")
    answers = pl.DataFrame({"body": texts, "llm": labels})[:150].reverse()
    answers.write_csv(tmp_path / "llm.csv")
    command = "distil", tmp_path / "posts.csv", "--teacher", tmp_path / "llm.csv", "-o", tmp_path / "student"
    run = cli(*command, "--prediction-column", "llm", "--label-map", "none=other", "--epochs", 6)
    assert "Left out 90 distinct posts" in run.err
    assert "95% interval" in run.err
    student, (fresh, truth) = moodgraph.load(tmp_path / "student"), toy(60, seed=2)
    assert "wonderful" in student.features.vocabulary.rows
    assert (student.score(fresh)["prediction"] == pl.Series(truth).replace("none", "other")).mean() > 0.9
    assert "--prediction-column" in cli(*command[:3], "fast", *command[4:], "--prediction-column", "llm").err
    assert "missing.csv" in cli(*command[:3], tmp_path / "missing.csv", *command[4:]).err


def test_a_teacher_of_several_labels_has_such_a_student(toy):
    texts, labels = toy(150)
    sets = [[label] + ["town"] * ("town" in text) for text, label in zip(texts, labels, strict=True)]
    teacher = moodgraph.train(texts, sets, "logistic", multi_label=True)
    for source in teacher, teacher.score(texts), pl.DataFrame({"label": sets}):
        student = moodgraph.distil(texts, source, "logistic")
        assert student.task().any_of
        assert student.score(["support cheer the town"])["prediction"].item() == "pro;town"


def test_too_few_posts():
    with pytest.raises(InputError, match="scored 1 distinct"):
        moodgraph.distil(["same post"] * 50, "fast")


def test_a_real_encoder_trains_and_exports_to_int8(toy):
    try:
        model = moodgraph.train(*toy(60), encoder="sentence-transformers/all-MiniLM-L6-v2", epochs=3)
    except InputError as error:
        pytest.skip(f"needs huggingface.co: {error}")
    texts, labels = toy(30, seed=1)
    assert (model.score(texts)["prediction"] == pl.Series(labels)).mean() > 0.9
    assert sum(map(len, model.files.values())) < 26e6
