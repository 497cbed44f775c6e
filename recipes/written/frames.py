"""Fill the slots of a frame at random."""

import random
import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

SLOT = re.compile(r"{([^{}]*)}")


@cache
def read(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / f"{name}.toml").read_text("utf-8"))


def choices(listed: str) -> list[str]:
    return re.split(r"\n| \| ", listed.strip())


def fill(frame: str, chance: random.Random, x: str = "") -> str:
    """`{name}` is drawn from slots.toml, `{this|that}` from its own choices, and `{x}` is `x`."""

    def drawn(slot: re.Match[str]) -> str:
        if "|" in slot[1]:
            return chance.choice(slot[1].split("|"))
        return x if slot[1] == "x" else chance.choice(choices(read("slots")[slot[1]]))

    while SLOT.search(frame):
        frame = SLOT.sub(drawn, frame)
    return " ".join(frame.split())
