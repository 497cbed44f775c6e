import pytest

from moodgraph import InputError
from moodgraph.labels import clean_labels, parse_label_map


def test_case_and_spaces_make_no_new_class():
    typed = ["Pro", " pro ", "PRO", "Pro", "not  sure", "not sure", " ", None]
    assert clean_labels(typed).to_list() == ["Pro"] * 4 + ["not sure"] * 2 + [None] * 2


def test_a_map_matches_numbers_however_they_are_typed():
    renamed = clean_labels([0, 4.0, " 4", float("nan"), 2], parse_label_map("0=bad, 4 = good"))
    assert renamed.to_list() == ["bad", "good", "good", None, "2"]


def test_a_malformed_map_shows_the_form():
    with pytest.raises(InputError, match="0=negative"):
        parse_label_map("0:bad")
