"""Inputs that break other sentiment tools."""

import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import moodgraph

RESULTS = ["prediction", "confidence", "p_negative", "p_neutral", "p_positive", "polarity", "note"]
POSTS = ["meh", "so good 😍", "@a never again #fail #sad", "the train leaves at 9", "why " * 200, "it is."]


@pytest.fixture(scope="module")
def model():
    return moodgraph.load()


def peak_bytes(model, texts):
    tracemalloc.start()
    model.score(texts)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def test_result_columns():
    scored = moodgraph.score(["so good", "never again, awful"])
    assert scored.columns == ["text", *RESULTS]
    assert scored["prediction"].to_list() == ["positive", "negative"]
    shares = scored.select("^p_.*$").to_numpy()
    np.testing.assert_allclose(shares.sum(axis=1), 1, atol=1e-5)
    np.testing.assert_array_equal(scored["confidence"], shares.max(axis=1))
    np.testing.assert_allclose(scored["polarity"], shares[:, 2] - shares[:, 0], atol=1e-9)


def test_a_long_post_is_read_to_its_end(model):
    long = "fine 🙃 " * 400
    scored = model.score(["hi", long + "I hate this awful mess", long + "I love this wonderful day", "bye"])
    assert scored["note"].null_count() == 4
    assert scored["polarity"][2] - scored["polarity"][1] > 0.3


def test_the_length_limit(model):
    scored = model.score(["é " * 15_000, "é " * 15_000 + "!"])
    assert scored["note"].to_list() == [None, "longer than 30,000 characters"]
    assert scored["prediction"].is_null().to_list() == [False, True]


def test_memory_follows_the_total_length(model):
    long = "the soup was cold again. " * 1000
    assert peak_bytes(model, ["short one"] * 99 + [long]) < 2 * peak_bytes(model, [long])


@pytest.mark.parametrize(
    "unit", [lambda n: "😂", lambda n: f"#t{chr(0x430 + n % 30)}{chr(0x430 + n // 30 % 30)}"]
)
def test_work_is_linear_in_a_flood_of_emoji_or_hashtags(model, unit):
    def cells(count):
        text = "".join(map(unit, range(count)))
        return sum(
            array.size for array in model.features.encode(pl.Series([text])).batch(np.array([0])).values()
        )

    assert cells(5000) < 12 * cells(500)
    assert model.score(["😂" * 20_000])["prediction"][0] is not None


@pytest.mark.parametrize("wrap", [list, pd.Series, lambda texts: np.array(texts, object)])
def test_missing_texts_are_unscored_with_a_note(model, wrap):
    scored = model.score(wrap(["", "  ", None, float("nan"), pd.NA, "\u200b", "nan"]))
    assert [note == "no text" for note in scored["note"]] == [True] * 6 + [False]
    assert pd.isna(list(scored["prediction"])[:6]).all()


@pytest.mark.xfail(reason="the language identifier takes this lone word for another language's")
def test_the_word_nan_is_scored(model):
    assert model.score(["nan"])["prediction"][0] is not None


@pytest.mark.parametrize("posts", [[], [None], pl.Series([None, None]), pd.Series([], dtype=object)])
def test_nothing_to_score(model, posts):
    scored = model.score(posts)
    assert (len(scored), list(scored.columns)[1:]) == (len(posts), RESULTS)


@pytest.mark.parametrize("index", [[9, 4, 2, 0], [1, 1, 0, 0]])
def test_pandas_keeps_its_index(model, index):
    scored = model.score(pd.Series(["love it", "hate it", None, "great"], index=index, name="body"))
    assert (list(scored.index), scored.columns[0]) == (index, "body")
    assert scored["prediction"].iloc[[0, 1, 3]].tolist() == ["positive", "negative", "positive"]


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame])
def test_a_table_keeps_its_columns_and_clashes_are_renamed(model, table):
    with pytest.warns(UserWarning, match="input_input_note"):
        scored = model.score(table({"id": [7], "Tweet": ["love it"], "note": ["a"], "input_note": ["b"]}))
    assert list(scored.columns) == ["id", "Tweet", "input_input_note", "input_note", *RESULTS]
    assert scored["prediction"][0] == "positive"


def test_line_breaks_do_not_split_a_post(model):
    scored = model.score(["so\ngood", "so\rgood", "so\u2028good", "so good"])
    assert (len(scored), scored["polarity"].n_unique()) == (4, 1)


def test_a_result_depends_on_its_post_alone(model):
    alone = np.concatenate([model.probabilities([post]) for post in POSTS])
    for threads in 1, 3:
        together = moodgraph.load(threads=threads).probabilities(POSTS * 200)
        np.testing.assert_allclose(together, np.tile(alone, (200, 1)), atol=1e-6)


def test_handles_and_links_change_nothing(model):
    swapped = [
        f"{first} not bad, {second}! {link}"
        for first, second, link in [
            ("@love", "@love", "https://example.org/wonderful"),
            ("@hate_2", "@awful.bsky.social", "example.com/terrible"),
            ("@x@example.org", "@Zoë", "www.example.net"),
        ]
    ]
    assert model.score(swapped)["polarity"].n_unique() == 1


@given(st.lists(st.text(st.characters(codec=None)), max_size=5))
def test_any_text_gets_one_row_with_a_result_or_a_note(texts):
    scored = moodgraph.score(texts)
    assert (scored["prediction"].is_null() != scored["note"].is_null()).sum() == len(texts)


def test_a_model_can_be_sent_to_another_process(model):
    assert pickle.loads(pickle.dumps(model)).score(POSTS).equals(model.score(POSTS))


def test_scoring_needs_no_network_cache_or_training_package(tmp_path):
    script = """
import sys
def refuse(event, arguments):
    assert not event.startswith("socket."), event
sys.addaudithook(refuse)
sys.modules.update(dict.fromkeys(["torch", "sklearn", "scipy", "onnx", "pandas", "pyarrow", "transformers"]))
from moodgraph.cli.main import main
main(sys.argv[1:])
"""

    def run(*arguments):
        command = [sys.executable, "-c", script, *arguments]
        return subprocess.run(
            command, capture_output=True, text=True, env={"HOME": str(tmp_path)}, cwd=tmp_path
        )

    assert ",positive," in run("score", "--text", "so good").stdout
    refusal = run("train", "posts.csv", "-o", "model")
    assert (refusal.returncode, refusal.stderr.count("\n")) == (2, 1)
    assert 'pip install ".[train]"' in refusal.stderr
