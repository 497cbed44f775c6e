"""A picture of one post's graph: mentions, keywords and hashtags side by side, in reading order."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import vl_convert

from moodgraph.analysis.palette import GREY, INK, MUTED, TINTS
from moodgraph.errors import InputError
from moodgraph.io.files import PathLike
from moodgraph.report.charts.networks import VEGA
from moodgraph.report.page import write_file
from moodgraph.report.specs import FONT, Spec, clipped

_COLUMNS = {"mention": 90, "keyword": 340, "hashtag": 590}
_WIDTH, _STEP, _TOP = 720, 52, 110
_FORMATS: dict[str, Callable[[Spec], bytes]] = {
    ".png": lambda spec: vl_convert.vega_to_png(spec, scale=2),
    ".svg": lambda spec: vl_convert.vega_to_svg(spec).encode(),
    ".pdf": vl_convert.vega_to_pdf,
}


def _placed_nodes(nodes: list[dict[str, Any]]) -> list[dict[str, Any]]:
    placed: list[dict[str, Any]] = []
    filled = dict.fromkeys(_COLUMNS, 0.0)
    for node in nodes:
        layer = node["layer"]
        # A tag stands between the keywords around it, or below the tag before it.
        row = filled[layer] if layer == "keyword" else max(filled[layer], filled["keyword"] - 0.5)
        filled[layer] = row + 1
        word = "".join(filter(str.isprintable, clipped(node["word"])))
        placed.append({"x": _COLUMNS[layer], "y": _TOP + row * _STEP, "word": word, "effect": node["effect"]})
    return placed


def _curves(nodes: list[dict[str, Any]], edges: list[dict[str, Any]]) -> tuple[list[Spec], list[Spec]]:
    """Three points for each edge, and an arrowhead at the middle of each that runs one way."""
    pairs = {(edge["source"], edge["target"]) for edge in edges}
    points, arrows = [], []
    for number, (source, target) in enumerate(sorted(pairs)):
        both_ways = (target, source) in pairs
        if both_ways and source > target:
            continue
        start, end = nodes[source], nodes[target]
        across, down = end["x"] - start["x"], end["y"] - start["y"]
        middle = {"x": start["x"] + across / 2, "y": start["y"] + down / 2}
        if not across and abs(down) > _STEP:  # around the nodes in between
            middle["x"] += math.copysign(min(60 + abs(down) / 10, 85), down)
        points += [
            {"edge": number, "x": at["x"], "y": at["y"], "both": both_ways} for at in (start, middle, end)
        ]
        if not both_ways:
            arrows.append(middle | {"angle": math.degrees(math.atan2(across, -down))})
    return points, arrows


def _mark(kind: str, data: str | None, **channels: Any) -> Spec:
    encoded = {
        name: value if isinstance(value, dict) else {"value": value} for name, value in channels.items()
    }
    place = {"x": {"field": "x"}, "y": {"field": "y"}} if data else {}
    return {"type": kind, "encode": {"update": place | encoded}} | ({"from": {"data": data}} if data else {})


def graph_spec(explanation: dict[str, Any]) -> Spec:
    nodes = _placed_nodes(explanation["graph"]["nodes"])
    points, arrows = _curves(nodes, explanation["graph"]["edges"])
    strongest = max([0.1, *(abs(node["effect"]) for node in nodes)])
    half = "min(14 + 4.2 * length(datum.word), 88)"
    box = {"x": {"signal": f"datum.x - {half}"}, "x2": {"signal": f"datum.x + {half}"}}
    box |= {"y": {"signal": "datum.y - 13"}, "y2": {"signal": "datum.y + 13"}}
    dashes = {"signal": "datum.both ? [4, 3] : [1, 0]"}
    line = _mark("line", "edge", interpolate="natural", stroke=GREY, strokeWidth=1.2, strokeDash=dashes)
    verdict = f"{clipped(explanation['label'])} ({explanation['probabilities'][explanation['label']]:.0%})"
    note = "Blue supports the prediction and orange opposes it. Dashed edges run both ways."
    centred = {"align": "center", "baseline": "middle"}
    return {
        "$schema": VEGA,
        "width": _WIDTH,
        "height": max([_TOP, *(node["y"] for node in nodes)]) + 30,
        "padding": 14,
        "background": "white",
        "config": {"text": {"font": FONT, "fontSize": 13}},
        "data": [
            {"name": name, "values": rows}
            for name, rows in {"nodes": nodes, "points": points, "arrows": arrows}.items()
        ],
        "scales": [
            {"name": "effect", "domain": [-strongest, 0, strongest], "range": TINTS, "interpolate": "rgb"}
        ],
        "marks": [
            _mark(
                "text", None, y=14, text=f"Prediction: {verdict}", fill=INK, fontSize=17, fontWeight="bold"
            ),
            _mark("text", None, y=36, text=note, fill=MUTED),
            *(
                _mark(
                    "text",
                    None,
                    x=x,
                    y=72,
                    text=f"{layer.title()}s",
                    fill=MUTED,
                    fontWeight="bold",
                    **centred,
                )
                for layer, x in _COLUMNS.items()
            ),
            {
                "type": "group",
                "from": {"facet": {"name": "edge", "data": "points", "groupby": "edge"}},
                "marks": [line],
            },
            _mark("symbol", "arrows", shape="triangle", size=80, fill=MUTED, angle={"field": "angle"}),
            _mark(
                "rect",
                "nodes",
                **box,
                cornerRadius=13,
                stroke=GREY,
                fill={"scale": "effect", "field": "effect"},
            ),
            _mark("text", "nodes", text={"field": "word"}, fill=INK, limit=165, **centred),
        ],
    }


def write_graph_picture(path: PathLike, explanation: dict[str, Any]) -> None:
    draw = _FORMATS.get(Path(path).suffix.lower())
    if draw is None:
        raise InputError(f"Cannot tell the format of {path}. End its name in {', '.join(_FORMATS)}.")
    write_file(path, draw(graph_spec(explanation)))
