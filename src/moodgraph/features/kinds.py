"""What turns posts into a network's inputs. Each family of methods has its own kind."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any, ClassVar, Protocol, Self

import polars as pl

from moodgraph.arrays import Batch, Ints
from moodgraph.text.subwords import WordList

# Imported only when a model needs them.
_KINDS = {
    "words": "moodgraph.features.words.WordFeatures",
    "graphs": "moodgraph.features.paper.graph_features.GraphFeatures",
    "walks": "moodgraph.features.paper.walk_features.WalkFeatures",
    "terms": "moodgraph.features.terms.TermFeatures",
    "sentences": "moodgraph.features.sentences.SentenceFeatures",
    "encoder": "moodgraph.features.encoder.EncoderFeatures",
    "probe": "moodgraph.features.probe.ProbeFeatures",
    "imported": "moodgraph.features.imported.ImportedFeatures",
}


class Encoded(Protocol):
    """Posts, ready to be cut into batches."""

    @property
    def sizes(self) -> Ints:
        """Each post's length, for grouping. 0 means that it holds nothing to read."""

    @property
    def word_list(self) -> WordList | None:
        """For networks with a word table, the distinct words.

        Such a network also gets `word_vectors`, and the batch entries named `*_words` point into those.
        """

    def batch(self, rows: Ints) -> Batch:
        """Named arrays whose first axis follows `rows`."""


class Features(Protocol):
    kind: ClassVar[str]

    def encode(self, texts: pl.Series) -> Encoded: ...

    def settings(self) -> dict[str, Any]:
        """JSON for the model's `preprocessing` entry."""

    def files(self) -> dict[str, bytes]:
        """Files for the model's folder."""

    @classmethod
    def restore(cls, settings: Mapping[str, Any], files: Mapping[str, bytes]) -> Self: ...


def restore_features(preprocessing: Mapping[str, Any], files: Mapping[str, bytes]) -> Features:
    module, _, name = _KINDS[preprocessing["kind"]].rpartition(".")
    family: type[Features] = getattr(import_module(module), name)
    return family.restore(preprocessing["settings"], files)
