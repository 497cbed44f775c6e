"""Today's language checks, behind the identifier's interface."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from moodgraph.arrays import Flags
from moodgraph.text.languages import in_other_language, in_other_script
from moodgraph.text.tokens import Tokens
from moodgraph.text.vocabulary import Vocabulary


@cache
def _vocabulary() -> Vocabulary:
    return Vocabulary((Path(__file__).parents[1] / "bundled/fast/vocabulary.txt").read_text("utf-8").split())


@dataclass
class identify:
    tokens: Tokens

    def outside(self, claim: Mapping[str, Any]) -> Flags:
        found = np.zeros(len(self.tokens.lengths), bool)
        if "scripts" in claim:
            found |= in_other_script(self.tokens, claim["scripts"])
        if "codes" in claim:
            found |= in_other_language(self.tokens, _vocabulary(), claim["codes"])
        return found

    def codes(self) -> pl.Series:
        import pycld2

        best = (
            pycld2.detect(" ".join(filter(str.isalpha, post)))[2][0][1] for post in self.tokens.to_lists()
        )
        return pl.Series([None if code == "un" else code[:2] for code in best], dtype=pl.String)

    def plain_english(self) -> Flags:
        return (self.codes().fill_null("en") == "en").to_numpy()

    def romanised_hindi(self) -> Flags:
        return np.zeros(len(self.tokens.lengths), bool)


def language_name(code: str) -> str:
    return code
