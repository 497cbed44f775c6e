"""An explanation, and how it shows itself."""

import re
from collections.abc import Mapping
from html import escape
from typing import Any

from moodgraph.display import Figures, Table
from moodgraph.text.characters import RIGHT_TO_LEFT
from moodgraph.text.normalise import LINK, MENTION

_SHOWN_TOKENS = 10
_SUPPORTS, _OPPOSES = "70 150 230", "240 150 50"  # blue and orange, which colour-blind people tell apart
_RIGHT_TO_LEFT = re.compile(f"[{RIGHT_TO_LEFT}]")
_LATIN = re.compile("[A-Za-z]")


def direction(text: str) -> str:
    """ "rtl" or "ltr", by most letters. A browser goes by the first, which is often that of a handle."""
    own = text.replace(MENTION, "").replace(LINK, "")
    return "rtl" if len(_RIGHT_TO_LEFT.findall(own)) > len(_LATIN.findall(own)) else "ltr"


def in_line(word: str) -> str:
    """A right-to-left word with a mark after it, so that it does not turn round the arrows and numbers."""
    return f"{word}\u200e" if _RIGHT_TO_LEFT.search(word) else word


def shaded_pieces(explanation: Mapping[str, Any]) -> list[tuple[str, float]]:
    """The text in pieces, each with a shade from -1 to 1. A post of slight effects stays pale."""
    text, tokens = explanation["text"], explanation["tokens"]
    strongest = max([0.1, *(abs(token["effect"]) for token in tokens)])
    pieces, end = [], 0
    for token in tokens:
        pieces += [(text[end : token["start"]], 0.0), (token["token"], token["effect"] / strongest)]
        end = token["end"]
    pieces.append((text[end:], 0.0))
    return [(piece, shade if abs(shade) >= 0.1 else 0.0) for piece, shade in pieces if piece]


class Explanation(Figures):
    """A dictionary that prints its largest effects, and in a notebook also shows the highlighted post."""

    def tables(self) -> list[Table]:
        ranked = sorted(self["probabilities"].items(), key=lambda pair: -pair[1])
        strongest = sorted(self["tokens"], key=lambda token: -abs(token["effect"]))[:_SHOWN_TOKENS]
        toward = f" toward {self['target']}" if self["target"] else ""
        return [
            Table([self["task"] + toward, "probability"], ranked),
            Table(
                ["token", f"effect on {self['label']}"],
                [[in_line(token["token"]), f"{token['effect']:+.3f}"] for token in strongest],
            ),
        ]

    def _repr_html_(self) -> str:
        spans = "".join(
            f'<span style="background: rgb({_SUPPORTS if shade > 0 else _OPPOSES} / {0.7 * abs(shade):.2f})">'
            f"{escape(piece)}</span>"
            if shade
            else escape(piece)
            for piece, shade in shaded_pieces(self)
        )
        # A notebook would take the text between two dollar signs for mathematics.
        post = f'<p dir="{self["direction"]}" class="tex2jax_ignore mathjax_ignore">{spans}</p>'
        return f"{post}\n{super()._repr_html_()}"
