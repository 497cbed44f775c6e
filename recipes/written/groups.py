"""Exchange the groups that posts name."""

import random
import re

import polars as pl

from recipes.written.frames import choices, read

_ALSO_PLAIN_WORDS = {"black", "white", "straight", "blind", "polish", "christian", "men", "girls"}


def swap_groups(texts: pl.Series, seed: int) -> pl.Series:
    """Put a random group in each group's place, so that hostile posts do not taint its name.

    A plural such as "Jews" or "Black women" gets a plural, and an adjective an adjective.
    """
    chance = random.Random(seed)
    plurals, adjectives = (choices(read("slots")[slot]) for slot in ("people", "group"))
    names = re.compile(rf"\b(?:({'|'.join(plurals)})\b|(?:{'|'.join(adjectives)})(?=s?\b))", re.IGNORECASE)

    def other(found: re.Match[str]) -> str:
        if found[0].lower() in _ALSO_PLAIN_WORDS:
            return found[0]
        return chance.choice(plurals if found[1] else adjectives)

    return pl.Series(texts.name, [names.sub(other, text) for text in texts], pl.String)
