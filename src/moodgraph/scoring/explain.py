"""Each token's effect on a prediction, found by leaving the token out. Works for any model."""

from itertools import pairwise
from typing import Any

import numpy as np

from moodgraph.arrays import Floats
from moodgraph.errors import InputError
from moodgraph.inputs import as_strings
from moodgraph.scoring.model import Model
from moodgraph.scoring.post_graph import post_graph
from moodgraph.text.tokens import locate

Span = tuple[int, int]

_MOST_CHARACTERS = 250_000  # to score for one post: its tokens times its length
_SHORTEST_PASSAGE = 12  # tokens


def _passages(spans: list[Span]) -> list[list[Span]]:
    """The whole post, or for a long one runs of its tokens, so that time grows only with the length."""
    wanted = -(-len(spans) * spans[-1][1] // _MOST_CHARACTERS)
    count = max(min(wanted, len(spans) // _SHORTEST_PASSAGE), 1)
    return [spans[start:end] for start, end in pairwise(n * len(spans) // count for n in range(count + 1))]


def _effects(model: Model, text: str, passages: list[list[Span]], predicted: int) -> Floats:
    variants, wholes = [], []
    for spans in passages:
        first, last = spans[0][0], spans[-1][1]
        wholes += [text[first:last]] * len(spans)
        # The space keeps the neighbours from running together into a new word.
        variants += [
            f"{text[first:start].rstrip()} {text[end:last].lstrip()}".strip() for start, end in spans
        ]
    distinct = {variant: row for row, variant in enumerate(dict.fromkeys(wholes + variants))}
    # The post as a whole has passed the language check, which a fragment of it might not.
    lenient = model.in_any_language()
    # With nothing left to read, every class is as likely as any other.
    chances = np.nan_to_num(lenient.probabilities(list(distinct))[:, predicted], nan=1 / len(model.labels))
    effects: Floats = chances[[distinct[text] for text in wholes]] - chances[[distinct[v] for v in variants]]
    return effects


def explain(model: Model, text: str) -> dict[str, Any]:
    """The prediction, each token's effect on it, and the post's graph, as JSON.

    An effect is how far the prediction's probability falls without the token. `text` in the result is the
    post as the model reads it, and each token's `start` and `end` point into that.
    """
    texts = as_strings([text])
    result = model.results(texts).row(0, named=True)
    if result["prediction"] is None:
        remedy = "Give a post that `moodgraph score` can score, or another --model."
        raise InputError(f"Cannot explain a post that is not scored ({result['note']}). {remedy}")
    read, spans = locate(texts[0])
    passages = _passages(spans) if spans else []
    effects = _effects(model, read, passages, model.labels.index(result["prediction"])).round(6) + 0.0
    tokens = [
        {"token": read[start:end], "effect": effect, "start": start, "end": end}
        for (start, end), effect in zip(spans, effects.tolist(), strict=True)
    ]
    return {
        "text": read,
        "prediction": result["prediction"],
        "confidence": result["confidence"],
        "probabilities": {label: result[f"p_{label}"] for label in model.labels},
        "tokens": tokens,
        "passages": len(passages),
        "graph": post_graph(model, tokens),
    }


def shaded_pieces(explanation: dict[str, Any]) -> list[tuple[str, float]]:
    """The text in pieces, each with a shade from -1 to 1. A post of slight effects stays pale."""
    text, tokens = explanation["text"], explanation["tokens"]
    strongest = max([0.1, *(abs(token["effect"]) for token in tokens)])
    pieces, end = [], 0
    for token in tokens:
        pieces += [(text[end : token["start"]], 0.0), (token["token"], token["effect"] / strongest)]
        end = token["end"]
    pieces.append((text[end:], 0.0))
    return [(piece, shade if abs(shade) >= 0.1 else 0.0) for piece, shade in pieces if piece]
