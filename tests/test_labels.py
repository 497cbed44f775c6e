import pytest

from moodgraph import InputError
from moodgraph.labels import clean_labels, label_flags, label_sets, no_label_notice, parse_label_map


def test_case_and_spaces_make_no_new_class():
    typed = ["Pro", " pro ", "PRO", "Pro", "not  sure", "not sure", " ", None]
    assert clean_labels(typed).to_list() == ["Pro"] * 4 + ["not sure"] * 2 + [None] * 2


def test_a_map_matches_numbers_however_they_are_typed():
    renamed = clean_labels([0, 4.0, " 4", float("nan"), 2], parse_label_map("0=bad, 4 = good"))
    assert renamed.to_list() == ["bad", "good", "good", None, "2"]


def test_a_malformed_map_shows_the_form():
    with pytest.raises(InputError, match="0=negative"):
        parse_label_map("0:bad")


def test_accents_and_full_stops_make_no_new_class():
    typed = ["opposé", "oppose\u0301", "opposé.", "for. ", "for"]
    assert clean_labels(typed).to_list() == ["opposé"] * 3 + ["for"] * 2


def test_marks_of_doubt_are_no_label():
    typed = ["for", "n/a", "?", "NA", "-", "none", None]
    assert clean_labels(typed).to_list() == ["for", None, None, None, None, "none", None]
    assert no_label_notice(typed) == "Cells that say '-', '?', 'NA', 'n/a' count as having no label: 4"
    assert no_label_notice(["for", " ", None]) is None


def test_a_mark_can_be_a_class():
    assert clean_labels(["+", "-"]).to_list() == ["+", "-"]
    assert clean_labels(["NA", "EU"], {"NA": "NA"}).to_list() == ["NA", "EU"]
    assert clean_labels(["NA", "?"], known=["na"]).to_list() == ["NA", None]


def test_several_labels_to_a_cell():
    sets = label_sets(["anger; Fear", "['fear', 'joy']", "fear,", None, "n/a", "[]"])
    assert sets.to_list() == [["anger", "fear"], ["fear", "joy"], ["fear"], [], None, []]
    assert label_flags(sets[:2], ["joy", "fear", "anger"]).tolist() == [[0, 1, 1], [1, 1, 0]]
    assert label_sets([["joy"], [], None]).to_list() == [["joy"], [], None]
    assert label_sets(["joy", "None", ""]).to_list() == [["joy"], [], None]
