"""What all Vega-Lite charts share.

Users' text is only ever a value to show. It is never a field name, a key or part of an expression:
categories are numbered, and an axis looks their names up.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from moodgraph.analysis.palette import INK, MUTED, PALE

Spec = dict[str, Any]

FONT = "system-ui, -apple-system, 'Segoe UI', 'Liberation Sans', Arial, sans-serif"
THEME = {
    "font": FONT,
    "view": {"stroke": None},
    "mark": {"aria": False},  # a chart has one description, and its numbers stand in a table
    "text": {"fontSize": 12, "font": FONT},
    "axis": {
        "labelFontSize": 12,
        "labelColor": MUTED,
        "titleFontSize": 12,
        "titleColor": MUTED,
        "titleFontWeight": "normal",
        "gridColor": "#edf0f3",
        "domainColor": PALE,
        "tickColor": PALE,
    },
    "legend": {"labelFontSize": 12, "labelColor": MUTED, "titleColor": MUTED, "titleFontWeight": "normal"},
}
TIP = {"field": "tip"}
_LONGEST_NAME = 80


def percent(share: float, decimals: int = 1) -> str:
    return f"{share:.{decimals}%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def clipped(text: object) -> str:
    line = " ".join(str(text).split())
    return line if len(line) <= _LONGEST_NAME else line[: _LONGEST_NAME - 1] + "…"


def isolated(text: object) -> str:
    """A name that keeps its own writing direction among other text."""
    name = clipped(text)
    return name if name.isascii() else f"\u2068{name}\u2069"


def chart(rows: Iterable[dict[str, Any]], height: int, *layers: Spec, names: Sequence[str] = ()) -> Spec:
    """The page sets `width`, and the parameter `span` to the same, when it draws."""
    return {
        "$schema": "https://vega.github.io/schema/vega-lite/v6.json",
        "data": {"values": list(rows)},
        "params": [{"name": "names", "value": list(map(isolated, names))}],
        "height": height,
        "autosize": {"type": "fit-x", "contains": "padding"},
        "layer": list(layers),
    }


def layer(mark: str, encoding: Spec, where: str | None = None, **style: Any) -> Spec:
    transform = {"transform": [{"filter": where}]} if where else {}
    return {"mark": {"type": mark, **style}, "encoding": encoding, **transform}


def named(field: str, title: str | None = None, widest: int = 220, **axis: Any) -> Spec:
    """A channel for numbered categories, labelled from the chart's `names`."""
    labels = {
        "labelExpr": "names[datum.value]",
        "labelLimit": {"expr": f"min({widest}, span * {0.33 if widest <= 220 else 0.42})"},
    }
    plain = {"title": title, "ticks": False, "domain": False, "labelPadding": 8, "labelColor": INK}
    return {"field": field, "type": "ordinal", "axis": labels | plain | axis}


def amount(field: str, title: str | None = None, domain: Sequence[float] | None = None, **axis: Any) -> Spec:
    scale = {"domain": list(domain), "nice": False} if domain else {}
    axis = {"title": title, "tickCount": 5} | axis
    return {"field": field, "type": "quantitative", "scale": scale, "axis": axis}


def literal(field: str) -> Spec:
    """A channel whose values, such as colours, are used as they are."""
    return {"field": field, "type": "nominal", "scale": None}
