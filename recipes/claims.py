"""The languages that a model may claim, judged on development posts."""

from pathlib import Path

from benchmarks.models.accuracy import figures, language_sets
from moodgraph import Model

_LEAST_MACRO_F1 = 0.52
_MOST_POSTS = 400  # of a set
_MISLABELLED = "umsab_hi"  # every model scores at chance on its development split


def claimed_languages(model: Model, data: Path) -> dict[str, list[str]]:
    """A language counts if the mean macro F1 over its sets is high enough."""
    scores: dict[str, list[float]] = {}
    for name, posts in language_sets(data, "dev").items():
        if name != _MISLABELLED:
            posts = posts.sample(min(_MOST_POSTS, len(posts)), seed=0)
            found = figures(model.in_any_language(), posts)["macro_f1"]
            scores.setdefault(posts["language"][0], []).append(found)
    return {"codes": sorted(code for code, own in scores.items() if sum(own) / len(own) >= _LEAST_MACRO_F1)}
