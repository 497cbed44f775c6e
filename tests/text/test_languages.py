import numpy as np
import polars as pl
import pytest

from moodgraph.text.identifier import TAGS, WEIGHTS, bundled_identifier, summed_rows
from moodgraph.text.languages import claim_for, identify_texts, language_name

POSTS = {
    "en": "The train was late again and nobody told us why",
    "es": "El tren llegó tarde otra vez y nadie nos dijo por qué",
    "pt": "O comboio chegou atrasado outra vez e ninguém nos avisou",
    "nl": "De trein was weer te laat en niemand zei waarom",
    "da": "Toget var forsinket igen, og ingen fortalte os noget",
    "no": "Toget var forsinket igjen, og ingen fortalte oss noe",
    "cs": "Vlak měl zase zpoždění a nikdo nám neřekl proč",
    "sk": "Vlak opäť meškal a nikto nám nepovedal prečo",
    "id": "Keretanya telat lagi dan nggak ada yang kasih tahu",
    "tr": "TREN YİNE GEÇ KALDI VE KİMSE BİR ŞEY SÖYLEMEDİ",
    "fi": "Juna oli taas myöhässä eikä kukaan kertonut miksi",
    "sw": "Treni imechelewa tena na hakuna aliyetuambia kwa nini",
    "ru": "Поезд снова опоздал, и никто ничего не объяснил",
    "uk": "Потяг знову запізнився, і ніхто нічого не пояснив",
    "ar": "تأخر القطار مرة أخرى ولم يخبرنا أحد",
    "fa": "قطار دوباره دیر رسید و کسی چیزی نگفت",
    "hi": "ट्रेन फिर देर से आई और किसी ने कुछ नहीं बताया",
    "mr": "गाडी पुन्हा उशिरा आली आणि कोणी काहीच सांगितले नाही",
    "zh": "火車又誤點了",
    "ja": "電車がまた遅れた",
    "ko": "기차가 또 늦었다",
    "th": "รถไฟมาสายอีกแล้ว",
    "ka": "მატარებელმა ისევ დააგვიანა",
}
WORDLESS = [
    "",
    "😭😭",
    "12 345",
    "https://example.com/hyvää",
    "@jürgen",
    "#kiitos",
    r"¯\_(ツ)_/¯",
    "ಠ_ಠ",
    ":-)",
]
SHONA = "Chitima chanonoka zvakare uye hapana munhu akatiudza kuti sei zvakadaro nhasi mangwanani"


def found(*texts):
    return identify_texts(pl.Series(texts, dtype=pl.String))


def test_each_language_is_named_alike_alone_and_among_others():
    assert found(*POSTS.values()).codes().to_list() == list(POSTS)
    assert [found(text).codes()[0] for text in POSTS.values()] == list(POSTS)
    assert found(*POSTS.values(), *WORDLESS * 20).codes()[: len(POSTS)].to_list() == list(POSTS)


def test_posts_without_words_have_no_language_and_are_read():
    posts = found(*WORDLESS, None)
    assert posts.codes().is_null().all()
    assert posts.plain_english().all()
    assert not posts.outside({"codes": ["ru"]}).any()


def test_no_posts_give_no_answers():
    assert found().codes().to_list() == found().outside({"codes": ["en"]}).tolist() == []


@pytest.mark.parametrize(
    "text",
    ["meh", "so good", "no", "SOOOO GOOOOD", "bussin fr fr", "we finna eat", "Novak Djokovic wins", "lol"],
)
def test_short_english_is_read(text):
    assert found(text).plain_english()[0]


@pytest.mark.parametrize("text", ["Kiitos", "Asante sana", "foarte bun", "Дякую", "ありがとう", "ᏣᎳᎩ", SHONA])
def test_a_post_in_another_language_is_refused_however_short(text):
    assert found(text).outside({"codes": ["en", "es", "it", "ru", "zh", "id"]})[0]


def test_mixed_posts_are_not_plain_english():
    posts = found("yaar ye movie bahut boring thi", "omg quiero ir a la fiesta but I'm tired", POSTS["en"])
    assert posts.plain_english().tolist() == [False, False, True]
    assert posts.romanised_hindi().tolist() == [True, False, False]
    assert posts.codes()[1] == "es"
    for hindustani in "hi", "ur":
        assert not posts.outside({"codes": ["en", "es", hindustani]}).any()


def test_a_twin_is_refused_only_where_it_is_plain():
    either, slovak = "to je pravda", POSTS["sk"]
    assert found(either, slovak).outside({"codes": ["cs"]}).tolist() == [False, True]
    assert not found(either, slovak).outside({"codes": ["sk"]}).any()


def test_a_huge_post_or_word_does_not_overflow():
    assert found((POSTS["nl"] + " ") * 2000, "да" * 5000 + " " + POSTS["ru"]).codes().to_list() == [
        "nl",
        "ru",
    ]


def test_a_trained_model_refuses_only_what_is_clearly_unlike_its_posts():
    claim = claim_for(pl.Series([POSTS["en"], POSTS["sw"]] * 100))
    assert claim == {"scripts": ["LATIN"], "codes": ["en", "sw"]}
    posts = found(POSTS["sw"], "gracias", POSTS["es"], "да")
    assert posts.outside(claim).tolist() == [False, False, True, True]


@pytest.mark.parametrize(
    "texts", [[POSTS["en"]] * 20, ["Zvakwazvo chaizvoizvo ndakanzwisisa mhosva yezvekudya"] * 200]
)
def test_few_posts_or_an_unknown_language_claim_only_scripts(texts):
    assert claim_for(pl.Series(texts)) == {"scripts": ["LATIN"]}


def test_a_claim_keeps_what_the_starting_model_read():
    texts = pl.Series([POSTS["nl"]] * 200)
    assert claim_for(texts, {"codes": ["ru"]}) == {"scripts": ["CYRILLIC", "LATIN"], "codes": ["nl", "ru"]}
    assert claim_for(texts, {"scripts": ["THAI"]}) == {"scripts": ["LATIN", "THAI"]}
    assert claim_for(texts, {}) == {}


def test_languages_have_names():
    assert [language_name(code) for code in ("nl", "zh", "xx")] == ["Dutch", "Chinese", "xx"]


def test_packed_sums_equal_plain_ones():
    chance = np.random.default_rng(0)
    rows, lengths = chance.integers(0, 128, (50, 8), np.int16), chance.integers(0, 4, 2000) ** 5
    ids = chance.integers(0, 50, lengths.sum())
    plain = [rows[run].sum(axis=0) for run in np.split(ids, lengths.cumsum()[:-1])]
    assert np.array_equal(summed_rows(rows, ids, lengths), plain)


def test_the_weights_fit_the_table_of_languages():
    assert bundled_identifier().gram_costs.shape[1] == len(TAGS)
    assert WEIGHTS.stat().st_size < 2_500_000
