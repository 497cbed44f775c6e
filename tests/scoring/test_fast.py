"""What the bundled model says."""

import polars as pl
import pytest

import moodgraph

NEGATIVE, NEUTRAL, POSITIVE = {"negative"}, {"neutral"}, {"positive"}


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("I don’t want this", NEGATIVE),
        ("the redesign isn't great", NEGATIVE),
        ("no trouble with the parcel", NEUTRAL | POSITIVE),
        ("ta, everyone 💓💓", POSITIVE),
        ("😡", NEGATIVE),
        ("#dreadful", NEGATIVE),
        ("#worstlandlordever", NEGATIVE),
        ("looooove iiiit", POSITIVE),
        ("absolutly terible", NEGATIVE),
        ("the library opens at 6", NEUTRAL),
        ("the library shuts at 6", NEUTRAL),
        ("qué día tan bonito, me encanta", POSITIVE),
        ("c'est vraiment nul, quelle honte", NEGATIVE),
    ],
)
def test_known_answers(text, right):
    assert moodgraph.score(text)["prediction"][0] in right


@pytest.mark.parametrize(
    ("word", "sign"),
    [
        *((word, 1) for word in ["hervorragend", "merveilleux", "splendido", "magnífico", "espléndido"]),
        *((word, -1) for word in ["épouvantable", "disgustoso", "nojento", "asqueroso"]),
        pytest.param("grauenhaft", -1, marks=pytest.mark.xfail(reason="it is read as mildly positive")),
    ],
)
def test_words_of_feeling_are_known_in_the_smaller_languages(word, sign):
    assert sign * moodgraph.score([word])["polarity"][0] > 0


@pytest.mark.parametrize("model", ["fast", "accurate"])
def test_naming_a_group_is_not_toxic_and_an_insult_is(model):
    posts = [
        "I am a proud gay man",
        "Muslims are welcome here",
        "my friend is black",
        "you are a stupid idiot",
    ]
    assert moodgraph.score(posts, model, tasks="toxicity")["toxicity"].to_list() == ["", "", "", "offensive"]


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("Bugün hava çok güzel ve ben çok mutluyum", "positive"),
        ("Pelayanan sangat buruk dan saya kecewa sekali", "negative"),
        ("Очень плохой сервис", "negative"),
        ("今天天气很好 😍", "positive"),
        ("این فیلم خیلی خوب بود و دوستش داشتم", "positive"),
    ],
)
def test_the_main_languages_are_read(text, right):
    assert moodgraph.score(text)["prediction"][0] == right


def test_other_languages_are_unscored_with_a_note():
    others = [
        "Tämä palvelu on todella huono enkä suosittele sitä",
        "Huduma hii ni mbaya sana na sijafurahi kabisa",
        "ეს ძალიან ცუდი სერვისია",
        "மிகவும் நன்று 😍",
        "Acest serviciu este foarte prost și nu îl recomand",
    ]
    assert set(moodgraph.score(others)["note"]) == {"in a language that the model does not know"}
    assert moodgraph.load(any_language=True).score(others)["note"].null_count() == len(others)


@pytest.mark.parametrize(
    "post",
    [
        "ibuprofen dextromethorphan guaifenesin",
        pytest.param(
            "Zbigniew Oyelaran Vasquez-Thibodeaux",
            marks=pytest.mark.xfail(reason="a name alone is given the language that it comes from"),
        ),
        "really ಠ_ಠ",
        r"¯\_(ツ)_/¯",
    ],
)
def test_rare_words_names_and_faces_are_not_another_language(post):
    assert moodgraph.score([post])["note"][0] is None


def test_semeval_2017(data):
    test = pl.read_parquet(data / "posts" / "semeval.parquet").filter(part="2017-test")
    figures = moodgraph.evaluate(test["text"], test["label"])
    assert figures["macro_recall"] >= 0.68
    assert figures["unscored"] < 0.002 * len(test)


def test_first_outputs_are_pinned():
    """These change only with new weights, never with the code that feeds them."""
    shares = moodgraph.load().probabilities(["so good", "never again, awful", "the train leaves at 9"])
    expected = [0.011444, 0.038707, 0.949849, 0.894107, 0.063082, 0.042811, 0.275206, 0.700564, 0.02423]
    assert shares.ravel() == pytest.approx(expected, abs=1e-4)
