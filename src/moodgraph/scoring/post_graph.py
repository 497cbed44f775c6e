"""A post's graph with names on its nodes, for people to read."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from moodgraph.features.graph import Kind, post_graphs
from moodgraph.features.words import WINDOW, WordFeatures
from moodgraph.scoring.model import Model
from moodgraph.text.tokens import Tokens
from moodgraph.text.vocabulary import Vocabulary

_WITHOUT_VOCABULARY = WordFeatures(Vocabulary([]), buckets=1, graph=True)


def _relation(source: str, target: str) -> str:
    """KK, KH and so on. Hashtags and mentions have one relation, whichever leads."""
    return (source[0] + target[0]).upper().replace("MH", "HM")


def post_graph(model: Model, tokens: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """The graph of the first window of words. A node's effect is that of the tokens behind it."""
    typed = Tokens.from_lists([[token["token"]] for token in tokens[: WINDOW + 1]])
    features = model.features if isinstance(model.features, WordFeatures) else _WITHOUT_VOCABULARY
    read = features.vocabulary.read(typed).to_lists()
    spelt = [(word, token["effect"]) for token, words in zip(tokens, read, strict=False) for word in words]
    window = spelt[:WINDOW]
    if not window:
        return {"nodes": [], "edges": [], "complete": True}
    words, numbers = np.unique(np.array([word for word, _ in window], object), return_inverse=True)
    kinds = features.kinds_of(words.tolist())[numbers]
    graph = post_graphs(numbers[None], kinds[None])

    effects = np.array([effect for _, effect in window])
    by_word, by_mention = np.bincount(numbers, effects), iter(effects[kinds == Kind.MENTION])
    nodes: list[dict[str, Any]] = [
        {
            "word": words[number],
            "layer": Kind(kind).name.lower(),
            "effect": round(float(next(by_mention) if kind == Kind.MENTION else by_word[number]), 6),
        }
        for number, kind in zip(graph.words[0], graph.kinds[0], strict=True)
        if kind
    ]
    edges = [
        {"source": start, "target": end, "relation": _relation(nodes[start]["layer"], nodes[end]["layer"])}
        for start, end in np.argwhere(graph.edges[0]).tolist()
    ]
    return {"nodes": nodes, "edges": edges, "complete": len(spelt) <= WINDOW}
