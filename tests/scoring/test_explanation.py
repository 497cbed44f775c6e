import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import moodgraph
from moodgraph.scoring.explain import shaded_pieces
from moodgraph.scoring.model import Model


@pytest.fixture(scope="module")
def model():
    return moodgraph.load(any_language=True)


def test_an_effect_is_the_fall_in_probability_without_the_token(model):
    words = ["the", "bikes", "are", "wonderful", "today"]
    found = model.explain(" ".join(words))
    assert found["prediction"] == "positive"
    assert max(found["tokens"], key=lambda token: token["effect"])["token"] == "wonderful"
    without = model.score([" ".join(words[:place] + words[place + 1 :]) for place in range(5)])["p_positive"]
    effects = [token["effect"] for token in found["tokens"]]
    assert effects == pytest.approx((found["confidence"] - without).to_list(), abs=1e-5)


def test_the_only_token_is_measured_against_even_chances(model):
    found = model.explain("awful")
    assert found["tokens"][0]["effect"] == pytest.approx(found["confidence"] - 1 / 3, abs=1e-5)


def test_the_graph_has_three_layers(model):
    graph = model.explain("@ann love the bikes #pedalwick")["graph"]
    words = [node["word"] for node in graph["nodes"]]
    assert words == ["@user", "love", "bikes", "#pedalwick"]
    assert [node["layer"] for node in graph["nodes"]] == ["mention", "keyword", "keyword", "hashtag"]
    assert {(words[edge["source"]], edge["relation"], words[edge["target"]]) for edge in graph["edges"]} == {
        ("@user", "MK", "love"),
        ("love", "KK", "bikes"),
        ("bikes", "KH", "#pedalwick"),
        ("@user", "HM", "#pedalwick"),
        ("#pedalwick", "HM", "@user"),
    }


def test_a_post_of_stop_words_has_an_empty_graph(model):
    assert model.explain("it is the")["graph"] == {"nodes": [], "edges": [], "complete": True}


def test_the_work_on_a_long_post_is_bounded(model, monkeypatch):
    scored, probabilities = [], Model.probabilities

    def counting(self, texts, *more):
        scored.extend(texts)
        return probabilities(self, texts, *more)

    monkeypatch.setattr(Model, "probabilities", counting)
    found = model.explain(" ".join(f"ride {number} good" for number in range(2000)))
    assert len(found["tokens"]) == 6000
    assert found["passages"] > 1
    assert not found["graph"]["complete"]
    assert sum(map(len, scored)) < 500_000


@pytest.mark.parametrize("text", ["", "  ", None, "a" * 30_001], ids=["empty", "blank", "none", "long"])
def test_a_post_that_is_not_scored_is_refused(model, text):
    with pytest.raises(moodgraph.InputError, match="not scored"):
        model.explain(text)


@given(st.text(max_size=40) | st.text("@#&;:() \nhtp/.amé😀\u200d", max_size=40))
def test_any_text_is_explained_piece_by_piece(model, text):
    found = model.explain(f"good {text}")
    assert "".join(piece for piece, _ in shaded_pieces(found)) == found["text"]
    assert all(found["text"][token["start"] : token["end"]] == token["token"] for token in found["tokens"])
    assert json.loads(json.dumps(found, allow_nan=False)) == found


def test_a_model_of_another_kind_and_labels(toy):
    found = moodgraph.train(*toy(120), "logistic").explain("people oppose the road")
    assert found["prediction"] == "anti"
    assert max(found["tokens"], key=lambda token: token["effect"])["token"] == "oppose"
