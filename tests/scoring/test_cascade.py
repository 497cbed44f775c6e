"""`accurate`: an English encoder that shares the posts with `fast`."""

import pickle

import numpy as np
import polars as pl
import pytest

import moodgraph
from moodgraph.scoring import model as model_module
from moodgraph.scoring.model import as_model

ENGLISH = [
    "waited two hours and then they lost the booking",
    "Rafael is flying to Berlin on Monday",
    "well then",
]
OTHERS = [
    "no sé si el tren llega a tiempo",
    "das war leider nicht so toll",
    "je ne sais pas trop quoi en penser",
    "non mi è piaciuto molto",
    "não gostei muito do filme",
    "الخدمة كانت بطيئة اليوم",
    "yaar ye movie thodi boring thi but songs acche hai",
    "Gründlich kauen!",
    "estoy so tired de este trabajo",
]


@pytest.fixture(scope="module")
def accurate():
    return as_model("accurate")


def test_other_languages_get_the_answers_of_fast(accurate):
    assert accurate.score(OTHERS).equals(moodgraph.score(OTHERS))
    assert not np.allclose(accurate.probabilities(ENGLISH), moodgraph.load().probabilities(ENGLISH))


def test_it_refuses_what_fast_refuses(accurate):
    posts = ["Очень плохой сервис", "Bugün hava çok güzel ve ben çok mutluyum", "", None, "x" * 30_001]
    assert accurate.score(posts).equals(moodgraph.score(posts))
    assert accurate.in_any_language().score(posts)["note"].null_count() == 2


def test_a_result_depends_on_its_post_alone(accurate):
    posts = [*ENGLISH, *OTHERS[:2], "fine " * 300]
    alone = np.concatenate([accurate.probabilities([post]) for post in posts])
    np.testing.assert_allclose(accurate.probabilities(posts), alone, atol=1e-5)


def test_a_copy_holds_its_partner(accurate, tmp_path, monkeypatch):
    accurate.save(tmp_path / "copy")
    expected = accurate.score(ENGLISH + OTHERS)
    monkeypatch.setattr(model_module, "BUNDLED", tmp_path / "nowhere")
    for copy in moodgraph.load(tmp_path / "copy"), pickle.loads(pickle.dumps(accurate)):
        assert copy.score(ENGLISH + OTHERS).equals(expected)


def test_a_report_recognises_its_results(accurate, tmp_path):
    from moodgraph.report.figures import report_figures

    accurate.score(ENGLISH).write_csv(tmp_path / "scored.csv")
    assert report_figures(tmp_path / "scored.csv")["model"]["name"] == "accurate"


def test_the_encoder_reads_a_wall_of_emoji_briefly_and_to_its_end(accurate):
    posts = pl.Series(["🚌🙄" * 10_000 + " awful", "🚌🙄" * 3 + " awful", "🚌🙄" * 4 + " awful"])
    logits, sizes = accurate.logits(posts), accurate.features.encode(posts).sizes
    assert sizes[0] == sizes[1] < sizes[2]
    np.testing.assert_allclose(logits[0], logits[1])
