import polars as pl
import pytest

from recipes.corpus import ANSWERS, COLUMNS
from recipes.written import glossary_pattern, swap_groups, written_posts
from recipes.written.frames import choices, read


@pytest.fixture(scope="module")
def posts():
    return written_posts(0)


def test_posts_are_whole_and_their_answers_agree(posts):
    assert posts.schema == {"text": pl.String} | dict.fromkeys(ANSWERS, pl.Float32)
    assert not posts["text"].str.contains(r"[{}|]").any()
    assert posts.drop_nulls(COLUMNS["sentiment"])[COLUMNS["sentiment"]].sum_horizontal().eq(1).all()
    assert posts.filter(toxicity_hate=1)["toxicity_offensive"].eq(1).all()


def test_the_same_seed_gives_the_same_posts(posts):
    assert posts.equals(written_posts(0))


def test_every_group_is_named_in_hateful_and_in_harmless_posts(posts):
    for group in choices(read("slots")["people"]):
        hate = posts.filter(pl.col("text").str.contains(rf"(?i)\b{group}\b"))["toxicity_hate"]
        assert 0.05 < hate.mean() < 0.7, group


def test_the_pattern_finds_slang_and_leaves_plain_words():
    texts = pl.Series(["this album SLAPS", "ngl it’s mid", "😭", "we leave in mid June", "I asked him"])
    assert texts.str.contains(glossary_pattern()).to_list() == [True, True, True, False, False]


def test_groups_are_swapped_for_their_own_part_of_speech():
    swapped = swap_groups(pl.Series(["Jews met a gay man by the white wall"] * 20), 0)
    found = swapped.str.extract_groups("^(.+) met a (.+) man by the white wall$").struct.unnest()
    for column, slot in zip(found, ["people", "group"], strict=True):
        assert column.n_unique() > 5
        assert set(column) <= set(choices(read("slots")[slot]))
