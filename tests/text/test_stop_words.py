import polars as pl
import pytest

from moodgraph.text.stop_words import stop_words
from moodgraph.text.tokens import tokenise


def content(text, *codes):
    return [word for word in tokenise(pl.Series([text])).to_lists()[0] if word not in stop_words(*codes)]


@pytest.mark.parametrize(
    ("code", "text", "left"),
    [
        ("es", "Porque se le olvidó el servicio", "olvidó servicio"),
        ("fr", "C'est l'hôtel de la gare", "hôtel gare"),
        ("ru", "Это был не очень хороший день", "не очень хороший день"),
        ("ar", "أنا في البيت", "البيت"),
        ("hi", "यह फिल्म अच्छी है", "फिल्म अच्छी"),
        ("hi", "ye film achhi nahi hai", "film achhi nahi"),
    ],
)
def test_only_function_words_go(code, text, left):
    assert content(text, code) == content(text) == left.split()


def test_negators_intensifiers_and_but_stay_in_every_language():
    needed = """not no never very so too but nicht kein sehr aber pero muy ni sin ne pas mais très non ma mai
    molto não mas muito niet maar zo ikke men inte nie ale nem ali не но لا ما لكن नहीं tidak tapi ama
    değil çok hindi di δεν αλλά לא אבל không nhưng 不 很 但"""
    assert not stop_words() & set(needed.split())


def test_a_word_that_one_language_needs_stays_where_languages_are_mixed():
    assert {"die", "war"} <= stop_words("de")
    assert not {"die", "war"} & (stop_words("de", "en") | stop_words())


def test_a_language_without_a_list_has_none():
    assert stop_words("yo") == frozenset()
