import polars as pl
import pytest

from benchmarks.models import behaviour
from recipes.leaks import near_copies
from recipes.stages import Stage
from recipes.written import written_posts

TESTS = pl.Series(
    [
        "The night bus to the harbour was cancelled again and nobody told us",
        "yeh film bahut achhi thi dekhne zaroor jaana",
        "今天的地铁又晚点了我等了半个小时",
        "Thanks!",
    ]
)


@pytest.mark.parametrize(
    ("text", "copied"),
    [
        (
            "RT @ann: the night bus to the harbour was CANCELLED again, and nobody told us https://t.co/x",
            True,
        ),
        ("The night bus to the harbour was cancelled again and nob…", True),
        ("Unbelievable. The night bus to the harbour was cancelled today and nobody told us #fail 😡", True),
        ("@raj yeh film bahut achhi thi dekhne zaroor jana bhai", True),
        ("唉，今天的地铁又晚点了我等了一个小时", True),
        ("thanks 🙂", True),
        ("The night bus was on time, and the driver told us about the harbour", False),
        ("Thanks for the lift", False),
        ("😡", False),
    ],
)
def test_near_copies_of_test_posts_are_found(text, copied):
    assert near_copies(pl.Series(["something else entirely", text]), TESTS).to_list() == [False, copied]


def test_a_stage_is_made_again_only_for_other_inputs(tmp_path):
    made = []

    def table(size):
        made.append(size)
        return pl.DataFrame({"number": range(size)})

    def total(size):
        rows = Stage(tmp_path, "rows", table, (size,))
        return Stage(tmp_path, "total", lambda rows: {"total": rows["number"].sum()}, (rows,)).result

    assert [total(3), total(3), total(4)] == [{"total": 3}, {"total": 3}, {"total": 6}]
    assert made == [3, 4]


def test_the_behaviour_suites_share_no_key_word_or_frame_with_the_written_posts():
    def runs(texts, size):
        posts = pl.Series(texts).str.to_lowercase().str.extract_all(r"[\w']+").to_list()
        return {tuple(words[at : at + size]) for words in posts for at in range(len(words) - size + 1)}

    written = written_posts(0)["text"]
    suites = [post for posts, _ in behaviour.KNOWN_ANSWERS.values() for post in posts]
    assert runs(behaviour.KEY_WORDS, 1) & runs(written, 1) == set()
    assert runs(suites, 4) & runs(written, 4) == set()
