import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import moodgraph
from moodgraph.scoring.explanation import shaded_pieces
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

    def counting(self, texts, *more, **named):
        scored.extend(texts)
        return probabilities(self, texts, *more, **named)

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


def test_another_task_is_explained_by_its_likeliest_label_or_a_named_one(tasks_model):
    words = ["what", "a", "day"]
    posts = [" ".join(words), *(" ".join(words[:place] + words[place + 1 :]) for place in range(3))]
    scored, labels = tasks_model.score(posts, tasks="emotion"), tasks_model.task("emotion").labels
    likeliest = max(labels, key=lambda label: scored[f"emotion_{label}"][0])
    for asked, label in (None, likeliest), (labels[-1].upper(), labels[-1]):
        found = tasks_model.explain(posts[0], task="emotion", label=asked)
        assert (found["task"], found["label"], found["prediction"]) == (
            "emotion",
            label,
            scored["emotion"][0],
        )
        whole, *without = scored[f"emotion_{label}"]
        effects = [token["effect"] for token in found["tokens"]]
        assert effects == pytest.approx([whole - chance for chance in without], abs=1e-5)


def test_a_targets_handle_stays_in_its_explanation(tasks_model):
    post, target = "@bo thinks @acme_help is good", "Acme=@acme_help"
    found = tasks_model.explain(post, target=target)
    assert (found["text"], found["target"]) == ("@user thinks Acme is good", "Acme")
    whole, without = tasks_model.score([post, "@bo thinks Acme is"], target=target)[f"p_{found['label']}"]
    assert found["confidence"] == whole
    assert found["tokens"][-1]["effect"] == pytest.approx(whole - without, abs=1e-5)


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ({"task": "weather"}, "no task 'weather'"),
        ({"task": "language"}, "no probabilities"),
        ({"task": "all"}, "one `task`"),
        ({"label": "purple"}, "no label 'purple'"),
        ({"target": "Acme"}, "does not name the target"),
        ({"target": ["day", "good"]}, "one `target`"),
    ],
)
def test_a_question_without_one_answer_is_refused(tasks_model, question, cause):
    with pytest.raises(moodgraph.InputError, match=cause):
        tasks_model.explain("a good day", **question)


def test_leaving_out_a_character_adds_no_space_to_a_script_without_them(model, monkeypatch):
    scored = []
    monkeypatch.setattr(
        Model, "probabilities", lambda _, texts, **__: scored.extend(texts) or np.zeros((len(texts), 3))
    )
    model.explain("不太好 a,b")
    assert scored == [
        "不太好 a,b",
        "太好 a,b",
        "不好 a,b",
        "不太 a,b",
        "不太好 ,b",
        "不太好 a b",
        "不太好 a,",
    ]


def test_a_notebook_shows_the_highlighted_post_as_text_and_in_its_direction(model):
    page = model.explain("wonderful <script>x</script>")._repr_html_()
    assert re.search(r'<p dir="ltr"[^>]*><span style="background: [^"]*">wonderful</span>', page)
    assert "<script" not in page
    assert '<p dir="rtl"' in model.explain("@someone http://example.org يوم جميل")._repr_html_()
    assert "effect on positive" in repr(model.explain("wonderful"))
