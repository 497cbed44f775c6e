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
        pytest.param("the library shuts at 6", NEUTRAL, marks=pytest.mark.xfail(reason="shuts sounds bad")),
        ("qué día tan bonito, me encanta", POSITIVE),
        ("c'est vraiment nul, quelle honte", NEGATIVE),
    ],
)
def test_known_answers(text, right):
    assert moodgraph.score(text)["prediction"][0] in right


def test_words_of_feeling_are_known_in_the_smaller_languages():
    good = moodgraph.score(["hervorragend", "merveilleux", "splendido", "magnífico", "espléndido"])
    bad = moodgraph.score(["grauenhaft", "épouvantable", "disgustoso", "nojento", "asqueroso"])
    assert bad["polarity"].max() < 0 < good["polarity"].min()


def test_other_languages_are_unscored_with_a_note():
    others = [
        "Ik vind deze nieuwe dienstregeling echt verschrikkelijk",
        "Bugün hava çok güzel ve ben çok mutluyum",
        "Pelayanan sangat buruk dan saya kecewa sekali",
        "很好",
        "Очень плохой сервис",
        "今天天气很好 😍",
        "این فیلم خیلی خوب بود و دوستش داشتم",
    ]
    assert set(moodgraph.score(others)["note"]) == {"in a language that the model does not know"}
    assert moodgraph.load(any_language=True).score(others)["note"].null_count() == len(others)


def test_rare_words_names_and_faces_are_not_another_language():
    posts = [
        "ibuprofen dextromethorphan guaifenesin",
        "Zbigniew Oyelaran Vasquez-Thibodeaux",
        "really ಠ_ಠ",
        r"¯\_(ツ)_/¯",
    ]
    assert moodgraph.score(posts)["note"].null_count() == len(posts)


def test_semeval_2017(data):
    test = pl.read_parquet(data / "posts" / "semeval.parquet").filter(part="2017-test")
    figures = moodgraph.evaluate(test["text"], test["label"])
    assert figures["macro_recall"] >= 0.68
    assert figures["unscored"] < 0.002 * len(test)


def test_first_outputs_are_pinned():
    """These change only with new weights, never with the code that feeds them."""
    shares = moodgraph.load().probabilities(["so good", "never again, awful", "the train leaves at 9"])
    expected = [0.018295, 0.026446, 0.955259, 0.931536, 0.049714, 0.01875, 0.064386, 0.871983, 0.063631]
    assert shares.ravel() == pytest.approx(expected, abs=1e-4)
