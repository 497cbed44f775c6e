import numpy as np
import polars as pl
import pytest
from gensim.models import LogEntropyModel
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from moodgraph.errors import InputError
from moodgraph.features import term_counts as terms_module
from moodgraph.features.term_counts import TermRules
from moodgraph.features.term_weights import entropy_weights, idf_weights
from moodgraph.features.terms import TermFeatures

WORDS = ["rain", "sun", "tram", "late", "good", "not"]
posts = st.lists(
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=8).map(" ".join), min_size=1, max_size=12
)


def fitted(texts, rules=TermRules(), weighting=entropy_weights, min_count=1, most=1000):  # noqa: B008
    return TermFeatures.fit(pl.Series(texts), rules, weighting, min_count, most)


def names(features):
    return [features.terms.name(term) for term in range(len(features.terms))]


@given(posts, posts)
def test_entropy_weights_equal_gensims(training, new):
    features, _ = fitted(training)
    known = names(features)

    def bag(text):
        return [
            (number, text.split().count(word)) for number, word in enumerate(known) if word in text.split()
        ]

    oracle, expected = LogEntropyModel(list(map(bag, training))), np.zeros((len(new), len(known)))
    for row, text in enumerate(new):
        for term, value in oracle[bag(text)]:
            expected[row, term] = value
    assert features.weights == pytest.approx([oracle.entr[term] for term in range(len(known))], abs=1e-6)
    assert features.encode(pl.Series(new)).sparse().toarray() == pytest.approx(expected, abs=1e-5)


@given(posts, posts, st.integers(1, 3))
def test_phrases_and_idf_equal_scikit_learns(training, new, longest):
    features, _ = fitted(training, TermRules(ngrams=longest), idf_weights)
    counter = CountVectorizer(ngram_range=(1, longest)).fit(training)
    assert sorted(names(features)) == sorted(counter.vocabulary_)
    order = [counter.vocabulary_[name] for name in names(features)]
    assert features.weights == pytest.approx(TfidfTransformer().fit(counter.transform(training)).idf_[order])
    values = np.log1p(counter.transform(new).toarray()[:, order]) * features.weights
    values /= np.linalg.norm(values, axis=1, keepdims=True).clip(min=1e-9)
    assert features.encode(pl.Series(new)).sparse().toarray() == pytest.approx(values, abs=1e-6)


def test_stemming_joins_forms_of_a_word():
    features, _ = fitted(["Delayed delays", "delaying trams"], TermRules("english"))
    assert names(features) == ["delay", "tram"]


def test_letter_groups_let_a_misspelt_word_count():
    features, encoded = fitted(["wonderful", "horrible"], TermRules(letters=4))
    likeness = (features.encode(pl.Series(["wonderfull"])).sparse() @ encoded.sparse().T).toarray()[0]
    assert likeness[0] > 0.8 and likeness[1] < 0.1


def test_rare_terms_are_dropped_unless_all_are_rare():
    assert names(fitted(["a b c", "a b d", "a"], TermRules(ngrams=2), min_count=2)[0]) == ["a", "b", "a b"]
    assert names(fitted(["a b c", "a b d", "a"], most=1)[0]) == ["a"]
    assert names(fitted(["a", "b"], min_count=2)[0]) == ["a", "b"]


def test_unknown_words_are_readable_but_blank_posts_are_not():
    encoded = fitted(["rain", "sun"])[0].encode(pl.Series(["fog bank", " ", None]))
    assert encoded.sizes.tolist() == [2, 0, 0]
    assert encoded.batch(np.array([0]))["term_values"].tolist() == [[0.0]]


def test_chunks_and_saving_change_nothing(monkeypatch):
    texts, rules = (
        ["not good #LateAgain", "good sun 😍", "not late", "rain, not good"] * 3,
        TermRules("english", 3, 3),
    )
    features, whole = fitted(texts, rules)
    restored = TermFeatures.restore(features.settings(), features.files())
    monkeypatch.setattr(terms_module, "_CHUNK_BYTES", 25)
    for encoded in fitted(texts, rules)[1], restored.encode(pl.Series(texts)):
        assert encoded.sparse().toarray() == pytest.approx(whole.sparse().toarray(), abs=1e-6)


@pytest.mark.parametrize("rules", [{"stemmer": "elvish"}, {"ngrams": 4}, {"letters": 1}, {"letters": 9}])
def test_impossible_rules_are_named(rules):
    with pytest.raises(InputError, match=next(iter(rules))):
        TermRules(**rules)
