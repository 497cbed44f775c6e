import random
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest

import moodgraph
from moodgraph.analysis.content import topics
from moodgraph.analysis.content.term_index import index_terms

SUBJECTS = {
    "bags": ["lost luggage", "suitcase", "carousel", "baggage claim"],
    "food": ["cold coffee", "sandwich", "snack", "hot meal"],
    "seats": ["leg room", "aisle", "armrest", "window seat"],
}


def posts(count):
    chance, subjects = random.Random(0), list(SUBJECTS) * (count // 3)
    texts = [
        "the {} and the {}, {}".format(*chance.sample(SUBJECTS[subject], 2), row)
        for row, subject in enumerate(subjects)
    ]
    return pl.DataFrame({"text": texts, "subject": subjects})


@pytest.fixture
def read(monkeypatch):
    """Stand in for the encoder, with vectors that know the subjects. Gives the posts that it read."""
    asked = []

    def vectors(texts):
        asked.extend(texts)
        known = [[any(word in text for word in words) for words in SUBJECTS.values()] for text in texts]
        return known + np.random.default_rng(0).normal(0, 0.1, (len(texts), 3))

    monkeypatch.setattr(topics, "as_model", lambda _: SimpleNamespace(vectors=vectors))
    return asked


def test_a_sample_is_clustered_and_the_rest_follow_by_their_words(read, monkeypatch):
    monkeypatch.setattr(topics, "_SAMPLE", 60)
    monkeypatch.setattr(topics, "_BLOCK", 300)
    table = pl.concat([posts(600), pl.DataFrame({"text": [None, " "], "subject": "none"})])
    found = moodgraph.topics(table, 3)
    assert (len(read), found.drop("topic").equals(table)) == (60, True)
    named = dict(found.select("subject", "topic").unique().rows())
    assert (found.n_unique(["subject", "topic"]), named.pop("none")) == (4, None)
    for subject, name in named.items():
        assert all(any(word in phrase for word in SUBJECTS[subject]) for phrase in name.split(", "))
    assert moodgraph.topics(table.reverse(), 3).reverse().equals(found)


def test_pandas_keeps_its_index_and_its_own_topic_column(read):
    table = pd.DataFrame(posts(30).to_dict(as_series=False), index=range(100, 130)).rename(
        columns={"subject": "topic"}
    )
    with pytest.warns(UserWarning, match="input_topic"):
        found = moodgraph.topics(table, 3)
    assert (list(found.columns), list(found.index)) == (["text", "input_topic", "topic"], list(table.index))
    assert found.groupby("input_topic")["topic"].nunique().tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    ("count", "words"), [(0, "from 1 to 100"), (2.5, "from 1 to 100"), (9, "Ask for fewer")]
)
def test_impossible_counts_are_refused(count, words):
    with pytest.raises(moodgraph.InputError, match=words):
        moodgraph.topics(posts(6), count)


@pytest.mark.parametrize("texts", [["hello"], ["!", "?"], ["same words", "Same words", "same  words"]])
def test_a_handful_of_posts(texts):
    assert moodgraph.topics(pl.DataFrame({"text": texts}))["topic"].null_count() == 0


def test_the_report_splits_topics_by_group_and_period(read):
    table = posts(90).with_columns(
        mood=pl.when(subject="bags").then(pl.lit("negative")).otherwise(pl.lit("positive"))
    )
    table = table.with_columns(date=pl.date(2024, 1, 1 + pl.int_range(90) // 30))
    found = moodgraph.report_figures(table, prediction_column="mood", by="subject", topics=3)["topics"]
    assert sorted((row["posts"], row["share_negative"]) for row in found["rows"]) == [
        (30, 0),
        (30, 0),
        (30, 1),
    ]
    by_day, by_subject = found["splits"]
    assert by_day["counts"] == [[10, 10, 10]] * 3
    assert sorted(by_subject["counts"]) == [[0, 0, 30], [0, 30, 0], [30, 0, 0]]
    assert all(len(row["typical"]) == 2 for row in found["rows"])


@pytest.mark.parametrize(
    ("text", "present", "absent"),
    [
        (
            "I was on hold for hours. Lost my bag",
            {"hold for hours", "lost my bag"},
            {"was", "hours lost", "for hours"},
        ),
        (
            "no me gusta porque el servicio es muy lento pero se lo dije",
            {"servicio"},
            {"porque", "se", "muy", "pero"},
        ),
        (
            "je n'aime pas du tout l'hôtel, c'est trop cher pour nous",
            {"hôtel"},
            {"pas", "trop", "c'est", "est"},
        ),
        ("Мне не нравится эта доставка, но это очень дешево", {"доставка"}, {"не", "очень", "это"}),
        ("यह फिल्म बहुत अच्छी नहीं है और कहानी", {"फिल्म"}, {"बहुत", "है"}),
        ("我们的快递很慢，这个客服也不好", {"快递", "客服"}, {"的", "很", "快"}),
    ],
)
def test_terms_in_several_languages(text, present, absent):
    names = set(index_terms(pl.Series([text] * 3)).names)
    assert (present - names, absent & names) == (set(), set())
