"""The languages that a model may claim, judged on development posts."""

from collections import defaultdict
from pathlib import Path

from benchmarks.models.accuracy import figures, language_sets
from moodgraph import Model

_LEAST_MACRO_F1 = {3: 0.52, 2: 0.6}  # by a set's classes; with two, guessing reaches 0.5
_MOST_POSTS = 400  # of a set
_MISLABELLED = "umsab_hi"  # every model scores at chance on its development split


def claimed_languages(model: Model, data: Path) -> dict[str, list[str]]:
    """A language counts if its sets reach the least macro F1, on the mean."""
    leads: dict[str, float] = defaultdict(float)
    for name, posts in language_sets(data, "dev").items():
        if name != _MISLABELLED:
            found = figures(model.in_any_language(), posts.sample(min(_MOST_POSTS, len(posts)), seed=0))
            leads[posts["language"][0]] += found["macro_f1"] - _LEAST_MACRO_F1[found["classes"]]
    return {"codes": sorted(code for code, lead in leads.items() if lead >= 0)}
