"""`accurate`: an encoder for English and one for other languages, blended with `fast`."""

import pickle
from pathlib import Path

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


def test_fast_never_answers_alone_however_sure_it_is(accurate):
    posts = [*ENGLISH, *OTHERS, "absolutely wonderful, I love it so much"]
    differences = abs(accurate.probabilities(posts) - moodgraph.load().probabilities(posts))
    assert differences.max(axis=1).min() > 1e-5


def test_it_refuses_what_it_cannot_read(accurate):
    posts = [
        "Tämä palvelu on todella huono enkä suosittele sitä",
        "ეს ძალიან ცუდი სერვისია",
        "",
        None,
        "x" * 30_001,
    ]
    assert accurate.score(posts).equals(moodgraph.score(posts))
    assert accurate.in_any_language().score(posts)["note"].null_count() == 2


def test_the_feeling_is_toward_the_target_and_its_handle():
    post = "Acme was wonderful today, but @bolt_help was rude and useless"
    assert moodgraph.score([post], target=["Acme", "Bolt=@bolt_help"])["prediction"].to_list() == [
        "positive",
        "negative",
    ]


def test_vectors_keep_the_subject_across_feelings_and_languages(accurate):
    vectors = accurate.vectors(
        [
            "the airline lost my suitcase",
            "so glad the airline found my luggage",
            "la aerolínea perdió mi maleta",
            "the bakery ruined my cake",
        ]
    )
    likeness = vectors @ vectors[0] / np.linalg.norm(vectors, axis=1)
    assert min(likeness[1], likeness[2]) > likeness[3]


def test_first_outputs_are_pinned(accurate):
    """These change only with new weights. Processors round int8 layers a little differently."""
    found = accurate.probabilities(["so good", "the train leaves at 9", "não gostei muito do filme"])
    expected = [0.008, 0.01, 0.982, 0.034, 0.963, 0.004, 0.746, 0.132, 0.122]
    assert found.ravel() == pytest.approx(expected, abs=0.02)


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


def test_an_encoder_of_words_reads_a_wall_of_emoji_briefly_and_to_its_end():
    model = moodgraph.load(Path(__file__).with_name("formats") / "1" / "encoder-with-partner")
    posts = pl.Series(["🚌🙄" * 10_000 + " awful", "🚌🙄" * 3 + " awful", "🚌🙄" * 4 + " awful"])
    logits, sizes = model.logits(posts), model.features.encode(posts).sizes
    assert sizes[0] == sizes[1] < sizes[2]
    np.testing.assert_allclose(logits[0], logits[1])
