"""Colours that stay apart for colour-blind readers, after Okabe and Ito."""

from collections.abc import Mapping, Sequence

from moodgraph.labels import label_key

Colours = Mapping[str, str]

BLUE, VERMILION, GREY = "#0072b2", "#d55e00", "#9aa3ad"
INK, MUTED, PALE = "#1c2430", "#566170", "#dde2e8"
DIVERGING = [VERMILION, "#eceef1", BLUE]
TINTS = ["#f2a56b", "#ffffff", "#7dbde4"]  # the same, light enough to write on
_DISTINCT = [BLUE, VERMILION, "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#332288", "#b8ad1c"]
MOST_COLOURS = len(_DISTINCT)
_BY_MEANING = {
    BLUE: ("positive", "pos", "for", "pro", "favor", "favour", "support", "democrat"),
    VERMILION: ("negative", "neg", "against", "anti", "oppose", "republican"),
    GREY: ("neutral", "neu", "none"),
}


def colours(
    labels: Sequence[str], shares: Sequence[float] | None = None, apart: bool = False
) -> dict[str, str]:
    """Each label's colour, in the labels' order. Past `MOST_COLOURS`, the smallest classes share `PALE`.

    `apart` is for a second key on a page: it takes the colours of positive and negative last.
    """
    ranked = sorted(range(len(labels)), key=lambda place: -shares[place] if shares else place)
    leading = [labels[place] for place in sorted(ranked[:MOST_COLOURS])]
    chosen = {}
    for colour, meanings in _BY_MEANING.items():
        if fitting := [label for label in leading if label_key(label) in meanings]:
            chosen[fitting[0]] = colour
    free = (
        colour for colour in _DISTINCT[2 * apart :] + _DISTINCT[: 2 * apart] if colour not in chosen.values()
    )
    chosen |= {label: next(free) for label in leading if label not in chosen}
    return {label: chosen.get(label, PALE) for label in labels}


def ink_on(colour: str) -> str:
    """The colour of text on a bar."""
    return "#ffffff" if colour in (BLUE, VERMILION, "#009e73", "#332288") else INK
