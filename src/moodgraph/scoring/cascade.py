"""Share posts between a slow English network and a quick multilingual model, its partner."""

import json
from collections.abc import Callable, Mapping
from itertools import repeat
from typing import Any

import numpy as np
import polars as pl

from moodgraph.arrays import Flags, Floats
from moodgraph.scoring.folder import Manifest
from moodgraph.text.languages import in_other_script, per_post
from moodgraph.text.tokens import tokenise

FOREIGN_WORDS = "foreign_words.json"
ENGLISH_WORD = -10  # its evidence: log odds, in tenths, of being in a post of another language
_PARTNER = "partner."


def with_partner(
    manifest: Manifest, files: Mapping[str, bytes], partner: tuple[Manifest, Mapping[str, bytes]]
) -> tuple[Manifest, dict[str, bytes]]:
    """One model that holds its partner, so that it is saved and sent whole."""
    own = {**files, **{_PARTNER + name: content for name, content in partner[1].items()}}
    return manifest | {"handover": manifest["handover"] | {"partner": partner[0]}}, own


def partner_files(files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {name.removeprefix(_PARTNER): data for name, data in files.items() if name.startswith(_PARTNER)}


class Cascade:
    """The partner answers every post. The network's answer is mixed in for English posts in some doubt."""

    def __init__(self, settings: Mapping[str, Any], files: Mapping[str, bytes]) -> None:
        self._share: float = settings["share"]
        self._fading: list[float] = settings["fading"]
        self._evidence: dict[str, int] = json.loads(files[FOREIGN_WORDS])

    def foreign(self, texts: pl.Series) -> Flags:
        """Posts whose words, together, speak less for English than one plain English word does."""
        tokens = tokenise(texts)
        evidence = np.fromiter(map(self._evidence.get, tokens.words, repeat(0)), np.int64)
        return (per_post(tokens, evidence) > ENGLISH_WORD) | in_other_script(tokens, ["LATIN"])

    def mixed(self, texts: pl.Series, first: Floats, second: Callable[[pl.Series], Floats]) -> Floats:
        """`first` holds the partner's probabilities, and `second` asks the network."""
        # The network's share fades out, so that no probability jumps where the partner becomes sure.
        share = np.interp(np.nan_to_num(first.max(axis=1), nan=1), self._fading, [self._share, 0])
        asked = np.flatnonzero((share > 0) & ~self.foreign(texts))
        mixed = first.copy()
        mixed[asked] += share[asked, None] * (second(texts[asked]) - first[asked])
        return mixed
