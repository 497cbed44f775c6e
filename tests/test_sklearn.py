import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.parallel import Parallel, delayed

import moodgraph
from moodgraph.sklearn import PostClassifier


@pytest.fixture(scope="module")
def posts(toy):
    return toy(75)


@pytest.fixture(scope="module")
def fitted(posts):
    return PostClassifier("logistic").fit(*posts)


def test_it_is_the_model_that_train_gives(posts, fitted):
    model = moodgraph.train(*posts, "logistic")
    assert fitted.classes_.tolist() == model.labels
    assert fitted.predict_proba(posts[0]) == pytest.approx(model.probabilities(posts[0]))


def test_a_clone_has_the_parameters_and_no_model():
    original = PostClassifier("cnn", seed=3, settings={"dropout": 0.1})
    copy = clone(original)
    assert is_classifier(copy) and copy.get_params() == original.get_params()
    with pytest.raises(NotFittedError):
        copy.predict(["hello"])


@pytest.mark.parametrize(
    ("classes", "container"),
    [
        ([10, 2, -1], list),
        ([10, 2, 0], lambda values: np.array(values, np.uint8)),
        ([4.0, 0.0, 2.0], pl.Series),
        ([True, False, False], pl.Series),
        (["b  c", "Z", "a"], lambda values: pd.Series(values, dtype="category")),
        ([10, 2, 1], lambda values: pd.DataFrame({"label": values})),
    ],
)
def test_classes_keep_the_callers_labels_and_types(posts, classes, container):
    renamed = dict(zip(sorted(set(posts[1])), classes, strict=True))
    labels = container([renamed[label] for label in posts[1]])
    classifier, expected = PostClassifier("logistic").fit(posts[0], labels), np.unique(np.asarray(labels))
    assert classifier.classes_.tolist() == expected.tolist()
    assert classifier.classes_.dtype == classifier.predict(posts[0]).dtype == expected.dtype
    assert classifier.score(posts[0], labels) > 0.9


def test_spellings_of_a_label_are_one_class_and_blanks_none(posts):
    labels = [f" {posts[1][0].upper()}", None, *posts[1][2:]]
    assert PostClassifier("logistic").fit(posts[0], labels).classes_.tolist() == sorted(set(posts[1]))


def test_posts_with_nothing_to_read_get_the_class_rates(posts):
    labels = np.where(np.array(posts[1]) == posts[1][0], "rare", "usual")
    classifier = PostClassifier("logistic").fit([*posts[0], ""], [*labels, "rare"])
    blank = ["", " ", None, float("nan"), "a " * 20_000]
    assert classifier.predict_proba(blank) == pytest.approx(np.tile([1 / 3, 2 / 3], (5, 1)), abs=0.08)
    assert classifier.predict(blank).tolist() == ["usual"] * 5
    assert classifier.predict_proba(["привет"]).sum() == pytest.approx(1)
    assert classifier.predict_proba([]).shape == (0, 2)


def test_grid_search_over_a_pipeline(posts, tmp_path):
    pipeline = make_pipeline(FunctionTransformer(lambda frame: frame[["text"]]), PostClassifier("logistic"))
    grid = {"postclassifier__settings": [{"terms": 1}, None], "postclassifier__seed": np.arange(1)}
    frame = pd.DataFrame({"id": range(75), "text": posts[0]})
    search = GridSearchCV(pipeline, grid, cv=2, scoring="neg_log_loss", error_score="raise").fit(
        frame, posts[1]
    )
    assert search.best_params_["postclassifier__settings"] is None
    search.best_estimator_[-1].model_.save(tmp_path / "model")
    assert moodgraph.load(tmp_path / "model").score(posts[0])["prediction"].to_list() == list(
        search.predict(frame)
    )


def test_worker_processes_give_the_same_answers(posts, fitted):
    (answers,) = Parallel(n_jobs=2)([delayed(fitted.predict_proba)(posts[0])])
    assert (answers == fitted.predict_proba(posts[0])).all()
