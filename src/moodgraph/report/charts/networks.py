"""Networks, in Vega, whose force simulation lays them out the same way every time."""

from collections.abc import Mapping
from typing import Any

from moodgraph.analysis.groups import Rows
from moodgraph.analysis.palette import DIVERGING, GREY, INK, MUTED
from moodgraph.report.charts.bars import behind, share_words
from moodgraph.report.specs import Spec, isolated

VEGA = "https://vega.github.io/schema/vega/v6.json"
_MOST_NAMES = 30


def _network(nodes: Rows, links: Rows, radii: tuple[float, float], **forces: float) -> Spec:
    """A node has a `weight`, a `tip`, a `name` that may be empty, and a `colour` or a `polarity`."""
    heaviest = max(node["weight"] for node in nodes)
    strongest = max(link["weight"] for link in links)
    nodes = [
        node | {"r": radii[0] + (radii[1] - radii[0]) * (node["weight"] / heaviest) ** 0.5} for node in nodes
    ]
    links = [link | {"weight": round((link["weight"] / strongest) ** 0.5, 2)} for link in links]
    simulation = {
        "type": "force",
        "static": True,
        "iterations": 300,
        "forces": [
            {"force": "link", "links": "links", "distance": forces["distance"]},
            {"force": "nbody", "strength": -forces["repulsion"]},
            {"force": "collide", "radius": {"expr": f"datum.r + {forces['room']}"}},
            # The pull to the middle gives the layout the shape of the space that it has.
            {"force": "x", "x": {"expr": "0"}, "strength": {"signal": "0.1 * height / span"}},
            {"force": "y", "y": {"expr": "0"}, "strength": 0.1},
        ],
    }

    def at(axis: str, of: str = "") -> Spec:
        return {"scale": axis, "field": of + axis}

    ends = {
        "x": at("x", "source."),
        "y": at("y", "source."),
        "x2": at("x", "target."),
        "y2": at("y", "target."),
    }
    line = {"stroke": {"value": GREY}, "strokeOpacity": {"value": forces["ink"]}}
    line["strokeWidth"] = {"signal": f"0.6 + {forces['ink'] * 6} * datum.weight"}
    dot = {
        "x": at("x"),
        "y": at("y"),
        "size": {"signal": "pow(2 * datum.r, 2) * min(1, span / 700)"},
        "fill": {"signal": "datum.colour || scale('polarity', datum.polarity)"},
        "stroke": {"value": MUTED},
        "strokeWidth": {"value": 0.5},
        "tooltip": {"field": "tip"},
    }
    name = {"text": {"field": "datum.name"}, "fill": {"value": INK}, "limit": {"value": 150}}
    around = ["bottom", "top", "right", "left", "bottom-right", "top-left", "bottom-left", "top-right"]
    placing = {
        "type": "label",
        "size": {"signal": "[span, height]"},
        "anchor": around,
        # Where dots are crowded, names may cover them, though never each other.
        "avoidBaseMark": {"signal": f"span > {14 * len(nodes)}"},
        "offset": [2] * len(around),
    }
    margin = radii[1] + 20
    return {
        "$schema": VEGA,
        "autosize": "none",
        "height": min(220 + 9 * len(nodes), 580),
        "signals": [],
        "data": [
            {"name": "links", "values": links},
            {"name": "nodes", "values": nodes, "transform": [simulation]},
        ],
        "scales": [
            *(
                {"name": axis, "zero": False, "domain": {"data": "nodes", "field": axis}}
                | {"range": [margin, {"signal": f"{extent} - {margin}"}]}
                for axis, extent in (("x", "span"), ("y", "height"))
            ),
            {
                "name": "polarity",
                "domain": [-0.6, 0, 0.6],
                "range": DIVERGING,
                "clamp": True,
                "interpolate": "rgb",
            },
        ],
        "marks": [
            {"type": "rule", "from": {"data": "links"}, "encode": {"update": ends | line}},
            {"type": "symbol", "name": "dots", "from": {"data": "nodes"}, "encode": {"update": dot}},
            {
                "type": "text",
                "name": "names",
                "from": {"data": "dots"},
                "encode": {"update": name},
                "transform": [placing],
            },
        ],
    }


def hashtag_chart(network: Mapping[str, Rows], colours: Mapping[str, str]) -> Spec:
    """Coloured by polarity or, for labels without one, by each hashtag's largest class."""
    nodes = []
    for tag in network["nodes"]:
        _, leader = max((tag[f"share_{label}"], label) for label in colours)
        name = isolated(tag["value"])
        tip = f"{name}: {share_words(tag, leader)}"
        paint = {"polarity": tag["polarity"]} if "polarity" in tag else {"colour": colours[leader]}
        nodes.append({"name": name, "weight": tag["posts"], "tip": tip} | paint | behind(tag))
    return _network(nodes, network["links"], (4, 22), distance=80, repulsion=300, room=24, ink=0.45)


def account_chart(network: Mapping[str, Any], colours: Mapping[str, str]) -> Spec:
    nodes = []
    for place, account in enumerate(network["nodes"]):
        name, stance = isolated(account.get("account") or ""), account["stance"]
        facts = f"{isolated(stance or 'no stance')}, linked to {account['neighbours']:,}"
        nodes.append(
            {"name": name * (place < _MOST_NAMES), "weight": account["neighbours"]}
            | {"colour": colours.get(stance, "#ffffff"), "tip": f"{name}: {facts}" if name else facts}
        )
    return _network(nodes, network["links"], (3, 9), distance=25, repulsion=40, room=1.5, ink=0.3)
