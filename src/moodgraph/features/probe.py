"""Posts both as an encoder's word pieces and as weighted terms."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import polars as pl

from moodgraph.arrays import Batch, Ints
from moodgraph.features.kinds import Encoded, Features, restore_features
from moodgraph.features.terms import EncodedTerms, TermFeatures


class EncodedBoth:
    word_list = None

    def __init__(self, pieces: Encoded, terms: EncodedTerms) -> None:
        self._pieces, self._terms, self.sizes = pieces, terms, pieces.sizes
        self.one_at_a_time = getattr(pieces, "one_at_a_time", False)
        self.unpadded = getattr(pieces, "unpadded", False)

    def batch(self, rows: Ints) -> Batch:
        return self._pieces.batch(rows) | self._terms.batch(rows)


@dataclass(frozen=True)
class ProbeFeatures:
    kind: ClassVar[str] = "probe"

    pieces: Features
    terms: TermFeatures

    def encode(self, texts: pl.Series) -> EncodedBoth:
        return EncodedBoth(self.pieces.encode(texts), self.terms.encode(texts))

    def settings(self) -> dict[str, Any]:
        pieces = {"kind": self.pieces.kind, "settings": self.pieces.settings()}
        return {"pieces": pieces, "terms": self.terms.settings()}

    def files(self) -> dict[str, bytes]:
        return self.pieces.files() | self.terms.files()

    @classmethod
    def restore(cls, settings: Mapping[str, Any], files: Mapping[str, bytes]) -> Self:
        return cls(
            restore_features(settings["pieces"], files), TermFeatures.restore(settings["terms"], files)
        )
