"""Posts to quote: typical ones of each class, and the closest calls."""

from contextlib import suppress
from typing import Any

import numpy as np

from moodgraph.analysis.content.masking import masked
from moodgraph.analysis.content.quotes import leading_classes
from moodgraph.analysis.groups import Rows
from moodgraph.analysis.scored_posts import ScoredPosts, margins
from moodgraph.arrays import Flags, Ints
from moodgraph.errors import InputError
from moodgraph.scoring.explain import explain

_PER_CLASS, _MOST_TYPICAL, _UNCERTAIN = 3, 18, 3
_CLOSE_CALL = 0.2
_READABLE = 30, 320  # characters
_LONGEST_QUOTE = 600


def _preferring(rows: Ints, preferred: Flags, wanted: int) -> Ints:
    return rows[np.argsort(~preferred[rows], kind="stable")][:wanted]


def _example(scored: ScoredPosts, row: int, predicted: int, kind: str) -> dict[str, Any]:
    chances = scored.probabilities[row]
    second = next((place for place in np.argsort(-chances) if place != predicted), predicted)
    text = masked(scored.posts["text"][row : row + 1])[0]
    quote: dict[str, Any] = {"text": text, "tokens": []}
    if scored.model and "target" not in scored.posts.columns:
        with suppress(InputError):  # a scored file may hold posts that the model scores only on request
            quote = explain(scored.model, text, task=scored.task, label=scored.labels[predicted])
    certainty = {
        "confidence": float(chances[predicted]),
        "runner_up": scored.labels[second],
        "runner_up_probability": float(chances[second]),
    }
    return {
        "kind": kind,
        "prediction": scored.labels[predicted],
        **(certainty if scored.has_probabilities else {}),
        **({"target": scored.posts["target"][row]} if "target" in scored.posts.columns else {}),
        "text": quote["text"][:_LONGEST_QUOTE],
        "shortened": len(quote["text"]) > _LONGEST_QUOTE,
        "tokens": [token for token in quote["tokens"] if token["end"] <= _LONGEST_QUOTE],
    }


def example_posts(scored: ScoredPosts) -> Rows:
    """Typical posts are drawn from the quarter of a class that the model is surest of, not its extremes."""
    readable = scored.posts["text"].str.len_chars().is_between(*_READABLE).to_numpy()
    classes, count = leading_classes(scored), len(scored.labels)
    lead, sizes = margins(scored.probabilities), np.bincount(classes, minlength=count)[:count]
    largest = np.sort(np.argsort(-sizes, kind="stable")[: min((sizes > 0).sum(), _MOST_TYPICAL)])
    each = min(_PER_CLASS, _MOST_TYPICAL // max(len(largest), 1))
    typical: list[int] = []
    for number in largest:
        rows = np.flatnonzero(classes == number)
        surest = rows[np.argsort(-lead[rows], kind="stable")[: max(len(rows) // 4, each)]]
        # Posts stand in the order of a hash, so the first ones are a random draw.
        typical += _preferring(np.sort(surest), readable, each).tolist()
    has_calls = scored.has_probabilities and not scored.any_of
    close = np.argsort(lead, kind="stable")[: 10 * _UNCERTAIN * has_calls]
    close = close[(lead[close] < _CLOSE_CALL) & ~np.isin(close, typical)]
    picks = {"typical": typical, "uncertain": _preferring(close, readable, _UNCERTAIN).tolist()}
    return [_example(scored, row, classes[row], kind) for kind, rows in picks.items() for row in rows]
