"""A post's dependency tree as its graph, by spaCy."""

import threading
from functools import cache
from typing import Any

import numpy as np

from moodgraph.arrays import Flags, Ints
from moodgraph.errors import InputError, needs_extra
from moodgraph.features.graph import Graphs, Kind
from moodgraph.text.spelling import tag_part
from moodgraph.text.tokens import Tokens

_PARSING = threading.Lock()  # a pipeline adds to its own vocabulary as it reads


@cache
def load_parser(name: str) -> Any:
    with needs_extra("parse"):
        import spacy

    try:
        pipeline = spacy.load(name, exclude=["tagger", "attribute_ruler", "lemmatizer", "ner", "senter"])
    except OSError as error:
        raise InputError(
            f"Cannot open spaCy's pipeline {name!r}. Name its folder, or run: python -m spacy download {name}"
        ) from error
    if not pipeline.has_pipe("parser"):
        raise InputError(
            f"spaCy's pipeline {name!r} has no parser. Name one that has, such as en_core_web_sm."
        )
    return pipeline


def head_offsets(tokens: Tokens, parser: str) -> Ints:
    """For each token, how far ahead its head stands; 0 for a root."""
    pipeline = load_parser(parser)
    from spacy.tokens import Doc

    with _PARSING, pipeline.memory_zone():
        posts = (Doc(pipeline.vocab, [tag_part(word) or word for word in post]) for post in tokens.to_lists())
        offsets = [post.to_array("HEAD").astype(np.int32) for post in pipeline.pipe(posts, batch_size=64)]
    return np.concatenate([np.zeros(0, np.int32), *offsets])


def tree_graphs(words: Ints, kinds: Ints, offsets: Ints, mask: Flags) -> Graphs:
    """Every token is a node, joined both ways to its head. Stop words stay: they hold the tree together."""
    position = np.arange(words.shape[1])
    edges = ((position + offsets)[..., None] == position) & (mask & (offsets != 0))[..., None] & mask[:, None]
    return Graphs(
        words * mask, np.maximum(kinds, Kind.KEYWORD.value) * mask, edges | edges.transpose(0, 2, 1)
    )
