"""Several tasks and targets, on the small stored model of format version 2."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest

import moodgraph
from moodgraph import InputError
from moodgraph.scoring.manifest import Route
from moodgraph.scoring.model import Model
from moodgraph.scoring.results import ResultColumns
from moodgraph.scoring.targets import Target

ANGRY = "i hate the bus and i am furious you idiot"
GLAD = "i love the app and i am so happy and amazed"
SPANISH = "el servicio de hoy es muy malo y no quiero otro"
MIXED = "acme is great but bolt is awful"
POSTS = [ANGRY, GLAD, "the bus is here today", SPANISH, "Очень плохой сервис", None]


def test_each_task_adds_its_columns(tasks_model):
    scored = tasks_model.score(POSTS, tasks="toxicity, Sentiment,language")
    assert scored.columns == [
        *["text", "prediction", "confidence", "p_negative", "p_neutral", "p_positive", "polarity"],
        *["toxicity", "toxicity_offensive", "toxicity_hate", "language", "note"],
    ]
    assert scored["toxicity"].to_list() == ["offensive", "", "", None, None, None]
    assert scored["language"].to_list() == ["en", "en", "en", "es", "ru", None]
    assert scored["prediction"].to_list() == ["negative", "positive", "neutral", "negative", None, None]
    assert scored["note"].to_list()[2:] == [
        None,
        "no toxicity in this language",
        "in a language that the model does not know",
        "no text",
    ]


def test_a_task_does_not_depend_on_the_others(tasks_model):
    together = tasks_model.score(POSTS, tasks="all")
    assert together["emotion"].to_list()[:2] == ["anger", "joy;surprise"]
    for task in tasks_model.tasks:
        alone = tasks_model.score(POSTS, tasks=[task]).drop("note")
        assert alone.equals(together[alone.columns])


def test_each_network_reads_a_post_once_and_is_opened_only_if_needed(tasks_folder, monkeypatch):
    model, read = moodgraph.load(tasks_folder), []
    run = model.runtime.run
    monkeypatch.setattr(model.runtime, "run", lambda posts, name: read.append(posts) or run(posts, name))
    model.score([ANGRY, GLAD], tasks="all")
    assert [len(posts.sizes) for posts in read] == [2]
    assert model.network.members["multilingual"]._runtime is None


def member(model, name):
    files = {file.removeprefix(f"{name}."): data for file, data in model.files.items() if name in file}
    return Model(model.manifest.members[name], files)


@pytest.mark.parametrize("task, weight", [("sentiment", 0.25), ("emotion", 0.5), ("irony", 0)])
def test_the_partner_is_blended_in_by_task(tasks_model, task, weight):
    own = tasks_model.task(task).probabilities(tasks_model.logits([ANGRY]))
    partner = member(tasks_model, "partner").probabilities([ANGRY], task=task)
    expected = weight * partner + (1 - weight) * own
    np.testing.assert_allclose(tasks_model.probabilities([ANGRY], task=task), expected, atol=1e-6)


def test_a_sure_partner_answers_alone(tasks_model):
    partner = member(tasks_model, "partner").probabilities(POSTS[:3])
    own = tasks_model.task().probabilities(tasks_model.logits(POSTS[:3]))
    low, middle, high = np.argsort(sure := partner.max(axis=1))
    route = Route(partner="partner", partner_weights={"sentiment": 0.5}, fading=(sure[low], sure[high]))
    blend = Model(tasks_model.manifest.replace(routes=(route,)), tasks_model.files).probabilities(POSTS[:3])
    weights = np.zeros((3, 1))
    weights[[low, middle], 0] = 0.5, 0.5 * (sure[high] - sure[middle]) / (sure[high] - sure[low])
    np.testing.assert_allclose(blend, partner + weights * (own - partner), atol=1e-6)


def test_other_languages_go_to_their_encoder(tasks_model):
    other = member(tasks_model, "multilingual")
    np.testing.assert_allclose(tasks_model.probabilities([GLAD, SPANISH])[1:], other.probabilities([SPANISH]))
    vectors = tasks_model.vectors([GLAD, SPANISH, ""])
    np.testing.assert_allclose(vectors[1:2], other.vectors([SPANISH]))
    assert not np.allclose(vectors[:1], other.vectors([GLAD])) and np.isnan(vectors[2]).all()


def test_a_row_for_each_post_and_target(tasks_model):
    posts = pd.Series([MIXED, "i love @AcmeHelp"], index=[7, 3])
    scored = tasks_model.score(posts, target=["Acme=@acmehelp", "Bolt"])
    assert list(scored.index) == [7, 7, 3, 3]
    assert scored["target"].tolist() == ["Acme", "Bolt"] * 2
    assert scored["prediction"].tolist()[:3] == ["positive", "negative", "positive"]
    assert scored["note"].iloc[3] == "does not name the target"


def test_a_column_of_targets_scores_every_pair(tasks_model):
    table = pl.DataFrame({"text": [MIXED, MIXED, GLAD, GLAD], "target": ["bolt", "ACME", "dune", " "]})
    scored = tasks_model.score(table, target_column="target")
    assert scored.columns[:3] == ["text", "target", "prediction"]
    assert scored["prediction"].to_list()[:2] == ["negative", "positive"]
    assert scored["note"].to_list() == [None, None, None, "no target"]


def test_a_target_changes_no_other_task_and_chunks_change_nothing(tasks_model):
    posts = [f"{MIXED} {'so ' * n}furious" for n in range(40)]
    toward = tasks_model.score(posts, tasks="all", target={"acme": [], "bolt": "@b"})
    assert (
        toward["emotion_anger"]
        .gather_every(2)
        .equals(tasks_model.score(posts, tasks="emotion")["emotion_anger"])
    )
    pairs = tasks_model.score(toward["text", "target"], tasks="all", target_column="target")
    assert pairs.equals(toward)


@pytest.mark.parametrize(
    "post, named",
    [
        ("BLUE AIR's seats", "BLUE AIR's seats"),
        ("flying ba, again", "flying Blue Air, again"),
        ("@BlueAirHelp why", "Blue Air why"),
        ("cc @blueairhelp.bsky.social @blueair@example.org", "cc Blue Air Blue Air"),
        ("#blueair", "Blue Air"),
        ("#BlueAirFail today", "Blue Air Fail today"),
        ("我爱蓝航了", "我爱Blue Air了"),
        ("a bad bar", None),
        ("@blueairhelpful @ba_fan #backlog", None),
        ("see https://example.org/ba/1 or example.org/ba", None),
        (None, None),
    ],
)
def test_a_target_is_found_as_a_whole_word(post, named):
    assert (
        Target.parse("Blue Air=BA, @BlueAirHelp,蓝航").named_in(pl.Series([post], dtype=pl.String))[0]
        == named
    )


@pytest.mark.parametrize(
    "options, message",
    [
        (["--tasks", "mood"], "no task 'mood'. Give --tasks some of sentiment, emotion"),
        (["--tasks", ""], "no task ''"),
        (["--target", " "], "empty. Give --target a name"),
        (["--target", "=acme"], "empty"),
        (["--target", "a", "--target", "A"], "twice"),
        (["--target", "a", "--target-column", "text"], "--target and --target-column exclude"),
        (["--target", "a", "--tasks", "emotion"], "Only sentiment takes a target"),
        (["--target", "a", "--model", "fast"], "takes no target. Give --model"),
        (["--target-column", "topic"], "no column 'topic'"),
    ],
)
def test_a_wrong_question_gets_one_line(cli, tasks_folder, tmp_path, options, message):
    (path := tmp_path / "posts.csv").write_text("text\nso good\n")
    status, out, err = cli("score", path, "--model", tasks_folder, *options)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_the_summary_counts_posts_and_each_target(cli, tasks_folder, tmp_path):
    pl.DataFrame({"text": [MIXED, "i love acme", GLAD]}).write_csv(path := tmp_path / "posts.csv")
    _, out, err = cli("score", path, "-m", tasks_folder, "--target", "Acme", "--target", "Bolt")
    assert len(out.splitlines()) == 7
    assert err.splitlines() == [
        "Scored 2 of 3 posts.",
        "Unscored, does not name the target: 1",
        "Toward Acme, in 2 posts: negative 0.0%, neutral 0.0%, positive 100.0%.",
        "Toward Bolt, in 1 posts: negative 100.0%, neutral 0.0%, positive 0.0%.",
    ]


@pytest.mark.parametrize(
    "asked", [{}, {"tasks": "all"}, {"tasks": "irony"}, {"tasks": "all", "target": "the bus"}]
)
def test_results_are_told_from_the_users_columns_in_a_saved_file(tasks_model, asked):
    own = pl.DataFrame({"text": POSTS}).with_columns(p_value=0.3, mood=1, mood_a=0, mood_b=1, n=2)
    saved = tasks_model.score(own, **asked).with_columns(p_adjusted=0.5).write_csv()
    found = ResultColumns.find(pl.read_csv(io.StringIO(saved), infer_schema=False))
    assert found == tasks_model.query(**asked).columns
    assert ResultColumns.find(own) is None


def test_an_expression_gives_a_struct(tasks_model):
    table = pl.DataFrame({"text": [MIXED, None], "topic": ["bolt", "a"]})
    for asked in {"tasks": "all"}, {"target_column": "topic"}:
        found = table.lazy().with_columns(moodgraph.score(pl.col("text"), tasks_model, **asked)).collect()
        assert found.unnest("mood").equals(tasks_model.score(table, **asked))


def test_a_files_name_is_not_scored_as_a_post(tmp_path):
    for name in tmp_path, str(tmp_path), "missing/posts.csv.gz", [tmp_path]:
        with pytest.raises(InputError, match="read_posts"):
            moodgraph.score(name)
    assert len(moodgraph.score("I lost posts.csv")) == 1


@pytest.mark.parametrize("cells", [[3, 40, 7], ['{"messages": [{"text": "hi"}]}']])
def test_a_column_of_counts_or_records_is_not_scored(tasks_model, cells):
    with pytest.raises(InputError, match="not posts"):
        tasks_model.score(pd.DataFrame({"text": cells}), "text")
