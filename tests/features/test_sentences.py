import polars as pl
import pytest

from moodgraph.features.sentences import sentences


def read(text, target=None):
    return sentences(pl.Series([text]), None if target is None else pl.Series([target]))[0]


def test_case_and_spacing_stay_and_handles_and_links_go():
    assert read("@ann @bo  NOT bad,\nsee https://example.org/a") == "@user NOT bad, see http"


def test_emoji_are_read_by_name_once_in_a_run():
    assert read("late 😡😡 😡 again") == "late :pouting face: again"


@pytest.mark.parametrize(
    ("text", "target", "marked"),
    [
        ("I like acme more than Acmeville", "Acme", "I like «acme» more than Acmeville"),
        ("@Acme lost it, @bo", "@acme", "«Acme» lost it, @user"),
        ("so slow #Acme", "Acme", "so slow «#Acme»"),
        ("so slow", "Acme (UK)", "«Acme (UK)» so slow"),
        ("«Zeta» beats Acme", "Acme", '"Zeta" beats «Acme»'),
    ],
)
def test_the_target_alone_is_marked(text, target, marked):
    assert read(text, target) == marked


@pytest.mark.parametrize("wall", ["🚌🙄" * 10_000, "🚌a🙄b" * 7_000])
def test_a_wall_of_emoji_is_read_briefly_and_to_its_end(wall):
    assert len(found := read(f"{wall} awful")) < len(wall) + 2_000
    assert found.endswith(" awful")
