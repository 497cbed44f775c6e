import json
import pickle

from moodgraph.display import Figures

FOUND = {"posts": 3, "labels": ["a", "b"], "shares": [{"label": "<b>a\x1b", "share": 0.25}], "rows": [[1]]}


def test_figures_stay_a_dictionary():
    figures = Figures(FOUND)
    assert figures == FOUND == json.loads(json.dumps(figures)) == pickle.loads(pickle.dumps(figures))


def test_figures_print_as_tables_and_text_stays_text():
    assert repr(Figures(FOUND)).splitlines()[-3:] == ["label  share", "-----  -----", "<b>a   0.250"]
    assert "<td>&lt;b&gt;a </td><td>0.250</td>" in Figures(FOUND)._repr_html_()
