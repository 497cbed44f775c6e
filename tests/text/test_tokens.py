import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from moodgraph.text.normalise import FEW_POSTS, duplicate_keys
from moodgraph.text.subwords import WORD_SLOTS, pieces
from moodgraph.text.tokens import has_tokens, tokenise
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
    ],
)
def test_tokens(text, expected):
    assert words(text) == expected


@given(st.lists(st.one_of(st.none(), st.text(), st.text("ab #@:)'&;\\n!"))))
def test_few_and_many_posts_take_different_routes_to_the_same_tokens(texts):
    few = pl.Series(texts, dtype=pl.String)
    many = pl.Series(texts + ["filler"] * FEW_POSTS)
    assert tokenise(many).to_lists()[: len(texts)] == tokenise(few).to_lists()
    assert has_tokens(few).to_list() == [bool(post) for post in tokenise(few).to_lists()]


def test_known_words_mend_spelling_and_split_hashtags():
    vocabulary = Vocabulary(["a", "ever", "happy", "worst", "trip", "good", "god", "awful"])
    assert vocabulary.read("haaaappy") == ("happy",)
    assert vocabulary.read("awfull") == ("awful",)
    assert vocabulary.read("gooood") == ("good",)
    assert vocabulary.read("#worsttripever") == ("#worsttripever", "#:worst", "#:trip", "#:ever")
    assert vocabulary.segment_hashtag("zqxjkvw") == ["zqxjkvw"]


def test_an_unseen_word_shares_subwords_with_its_right_spelling():
    right, wrong, other = pieces(["terrible", "terible", "sunshine"], Vocabulary(["terrible"]), 1 << 20)
    assert (right[0], wrong[0]) == (1, 0)
    grams = set(right[WORD_SLOTS:]) - {0}
    assert len(grams & set(wrong)) >= 6
    assert not grams & set(other)


def test_duplicates_ignore_case_handles_links_and_repost_prefixes():
    keys = duplicate_keys(pl.Series(["Nice day @a!", "RT @b: nice  day http://example.org/1", "nice day :("]))
    assert keys[0] == keys[1] != keys[2]
