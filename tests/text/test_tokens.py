import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from moodgraph.text.normalise import anonymise, duplicate_keys
from moodgraph.text.subwords import WORD_SLOTS, pieces, spoken
from moodgraph.text.tokens import by_character, has_tokens, locate, split, tokenise
from moodgraph.text.vocabulary import Vocabulary


def words(text):
    return " ".join(tokenise(pl.Series([text])).to_lists()[0])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I don’t, DON'T, dont, don`t", "i do not , do not , do not , do not"),
        ("can't cannot won't isn't never no", "can not can not will not is not never no"),
        ("it's l'été", "it 's l' été"),
        ("tea &amp; cake &lt;3 &amp;amp; &#128512;", "tea & cake ❤ & 😀"),
        ("this&nothing", "this & nothing"),
        (r"won\u2019t\nstop \ud83d\ude00", "will not stop 😀"),
        ("ＧＯＯＤ 𝐧𝐞𝐰𝐬 cafe\u0301 bro\u200bken", "good news café broken"),
        ("sooooo goooood!!!!! what?!?", "soo good !! what ?!"),
        (":) :-( :D ;) :'( </3 -_-", "🙂 🙁 😃 😉 😢 💔 😑"),
        ("Note:Do it", "note : do it"),
        ("ok👍🏽❤️🇧🇷", "ok 👍 ❤ 🇧🇷"),
        (
            "#WorstTripEver #so_sad #NASARocks",
            "#worsttripever worst trip ever #so_sad so sad #nasarocks nasa rocks",
        ),
        ("@a_1, @b.bsky.social @c@example.org @d.Thanks", "@user , @user @user @user . thanks"),
        ("https://example.org/a?b=1 www.example.de example.com/x me@example.com", "http http http http"),
        ("hi@ann @bo@cy", "hi @user @user @user"),
        ("10/10 call 5551234", "10 / 10 call 000"),
        ("很好 جَمِيـل، अच्छा", "很 好 جميل ، अच्छा"),
        ("बहुत अच्छीीी।", "बहुत अच्छीी ।"),
        ("เก่งมากๆ ไม่ดี", "เก่ ง มา ก ๆ ไม่ ดี"),
        ("すごい #加油2020 #ОченьРад", "す ご い #加油000 加 油 000 #оченьрад очень рад"),
        ("좋아ㅋㅋㅋㅋ İyi", "좋아 \u110f\u110f iyi"),
        ("#CantWait #_", "#cantwait can not wait #_"),
    ],
)
def test_tokens(text, expected):
    assert words(text) == expected


@given(st.lists(st.one_of(st.none(), st.text(), st.text("ab #@:)'&;\\n!"))))
def test_other_posts_do_not_change_a_posts_tokens(texts):
    few = pl.Series(texts, dtype=pl.String)
    many = pl.Series(texts + ["some filler"] * 1000)
    assert tokenise(many).to_lists()[: len(texts)] == tokenise(few).to_lists()
    assert has_tokens(few).to_list() == [bool(post) for post in tokenise(few).to_lists()]


@pytest.mark.parametrize(
    ("damaged", "meant"),
    [
        *(
            (text.encode().decode(encoding), text)
            for text in ("we can’t stay 💔", "qué pésimo café", "очень хорошо’")
            for encoding in ("latin-1", "cp1252", "mac-roman", "cp1251", "cp437")
            if encoding == "latin-1" or text.startswith("we")
        ),
        ("isn&acirc;&euro;&trade;t", "isn't"),
        ("rain <U+0001F62D><U+2764>ok", "rain 😭❤ok"),
        (
            "<ed><U+00A0><U+00BD><ed><U+00B8><U+00AD> it<e2><80><99>s <f0><U+009F><U+0098><U+00AD>",
            "😭 it's 😭",
        ),
        (r"rain \U0001f62d \xf0\x9f\x98\xad", "rain 😭 😭"),
        ("> a fine plan\n\nIt is not.", "It is not."),
        (r"&gt;a fine plan\nIt is not.\n&gt;&gt; yes", "It is not."),
        ("So.\r\n>so?\r\nNo.", "So. No."),
        ("[deleted]", ""),
        (" [ Removed by Reddit ] ", ""),
        ("Broken hinge\n\n[removed]", "Broken hinge"),
    ],
)
def test_a_damaged_post_reads_as_it_was_meant(damaged, meant):
    assert words(damaged) == words(meant)


@pytest.mark.parametrize(
    "text",
    [
        "> be me\n> miss the bus",
        ">.<\nugh",
        ">:(\nugh",
        ">50% agree\nwow",
        ">!he lives!<\nwow",
        "5 > 4\nyes",
        "they wrote [deleted] on it",
        "IRMÃ é Ågot, déjà vu <be><ad>",
        "fatal.de nuevo, slow.app froze, late.again/still",
        "amig@s, meet @ 5",
    ],
)
def test_what_only_looks_like_damage_or_a_link_stays(text):
    assert anonymise(pl.Series([text]))[0] == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("@иван_77 @محمد @प्रिया @철수 hi@ann", "@user @user @user @user hi@user"),
        ("回复@王小明:谢谢 @amy_小姐 @taroありがとう", "回复@user:谢谢 @user @userありがとう"),
        ("@ann.Nice.Work @ann.lee_92 @ann.bsky.team", "@user.Nice.Work @user @user"),
        ("http://example.org/a很好 https://example.org/東京 www.example.de😡", "http 很好 http http 😡"),
        ("news.example.de example.de/a example.shop/a1b ann@example.ru", "http http http http"),
    ],
)
def test_handles_and_links_are_hidden_whole_and_no_further(text, expected):
    assert " ".join(anonymise(pl.Series([text]))[0].split()) == expected


def test_emoji_have_the_same_names_under_every_python():
    names = [spoken(symbol) for symbol in "😡❤🩷🫨好a"]
    assert names == ["pouting face", "heavy black heart", "pink heart", "shaking face", "好", "a"]


@given(st.text() | st.text("ab #@:)'.\n好เก่"))
def test_located_tokens_are_the_typed_tokens(text):
    read, spans = locate(text)
    typed = split(pl.Series([text])).to_lists()[0]
    assert [read[start:end] if read[start] != "@" else "@" for start, end in spans] == [
        token if token[0] != "@" else "@" for token in typed
    ]


def read(vocabulary, text):
    return " ".join(Vocabulary(vocabulary.split()).read(split(pl.Series([text]))).to_lists()[0])


def test_known_words_mend_spelling_and_split_hashtags():
    known = "a ever happy worst trip good god awful www 1 . dont"
    assert read(known, "haaaappy awfull gooood wwoorst www 11 ..") == "happy awful good worst www 11 .."
    assert read(known, "#worsttripever") == "#worsttripever #:worst #:trip #:ever"
    assert read(known, "#zqxjkvw #dontever") == "#zqxjkvw #:zqxjkvw #dontever #:do #:not #:ever"


def test_a_thai_cluster_that_a_model_does_not_know_is_read_by_its_characters():
    assert read("ดี", "ไม่ดี") == "ไ ม \u0e48 ดี"
    assert by_character(tokenise(pl.Series(["ok ดี"]))).to_lists() == [["ok", "ด", "\u0e35"]]


@given(
    st.lists(st.text("abé好😀", min_size=1, max_size=5), unique=True),
    st.lists(st.text("abé好😀", max_size=5)),
)
def test_the_hash_table_agrees_with_a_dictionary(known, asked):
    vocabulary = Vocabulary(known)
    assert vocabulary.rows_of(asked + known).tolist() == [
        vocabulary.rows.get(word, 0) for word in asked + known
    ]


def test_an_unseen_word_shares_subwords_with_its_right_spelling():
    right, wrong, other = pieces(["terrible", "terible", "sunshine"], Vocabulary(["terrible"]), 1 << 20)
    assert (right[0], wrong[0]) == (1, 0)
    grams = set(right[WORD_SLOTS:]) - {0}
    assert len(grams & set(wrong)) >= 6
    assert not grams & set(other)


def test_duplicates_ignore_case_handles_links_and_repost_prefixes():
    keys = duplicate_keys(pl.Series(["Nice day @a!", "RT @b: nice  day http://example.org/1", "nice day :("]))
    assert keys[0] == keys[1] != keys[2]
