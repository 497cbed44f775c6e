"""The report's bar and line charts."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any

import numpy as np

from moodgraph.analysis.groups import Rows
from moodgraph.analysis.palette import GREY, INK, MUTED, PALE, ink_on
from moodgraph.report.specs import TIP, Spec, amount, chart, isolated, layer, literal, named, percent
from moodgraph.stats.prediction_powered import Z, wilson

Colours = Mapping[str, str]

_ROW = 26  # pixels
_MOST_BANDS = 4
_MOST_POINTS = 130


def shares_chart(shares: Rows, colours: Colours, field: str) -> Spec:
    """Bars of `field`. Corrected shares also get their intervals, and a mark at the model's own share."""
    rows = [
        {
            "row": place,
            "colour": colours[share["label"]],
            "share": share[field],
            "low": share.get("corrected_low"),
            "high": share.get("corrected_high", share[field]),
            "model": share.get("model"),
            "tip": percent(share[field]),
        }
        for place, share in enumerate(shares)
    ]
    reach = max(max(row["high"], row["model"] or 0) for row in rows)
    y, x = named("row"), amount("share", None, [0, min(reach * 1.2, 1)], format=".0%")
    layers = [
        layer("bar", {"y": y, "x": x, "color": literal("colour"), "tooltip": TIP}, height={"band": 0.7})
    ]
    if field == "corrected":
        interval = {"y": y, "x": x | {"field": "low"}, "x2": {"field": "high"}}
        diamond: Spec = {"shape": "diamond", "size": 110, "fill": "white", "stroke": INK, "opacity": 1}
        layers += [
            layer("rule", interval, color=INK, strokeWidth=2),
            *(
                layer("tick", {"y": y, "x": x | {"field": end}}, color=INK, size=10, thickness=2)
                for end in ("low", "high")
            ),
            layer("point", {"y": y, "x": x | {"field": "model"}}, strokeWidth=1.5, **diamond),
        ]
    else:
        layers.append(layer("text", {"y": y, "x": x, "text": TIP}, align="left", dx=5, color=INK))
    return chart(rows, (_ROW + 8) * len(rows), *layers, names=[share["label"] for share in shares])


def stacked_shares(groups: Rows, colours: Colours) -> Spec:
    """A bar for each group, with its number of posts at the end."""
    rows = []
    for place, group in enumerate(groups):
        end = 0.0
        for label, colour in sorted(colours.items(), key=lambda pair: pair[1] == PALE):
            if share := group[f"share_{label}"]:
                start, end = end, min(end + share, 1)
                tip = f"{isolated(group['value'])}: {percent(share)} {isolated(label)}"
                rows.append(
                    {"row": place, "start": start, "end": end, "middle": (start + end) / 2, "tip": tip}
                    | {"colour": colour, "ink": ink_on(colour), "text": percent(share, 0)}
                )
    sizes = [{"row": place, "text": f"{group['posts']:,}"} for place, group in enumerate(groups)]
    y, x = named("row"), amount("start", None, [0, 1]) | {"axis": None}
    bars = {"y": y, "x": x, "x2": {"field": "end"}, "color": literal("colour"), "tooltip": TIP}
    inside = {"y": y, "x": x | {"field": "middle"}, "text": {"field": "text"}, "color": literal("ink")}
    return chart(
        rows,
        _ROW * len(groups),
        layer("bar", bars, height={"band": 0.8}, stroke="white", strokeWidth=1),
        layer("text", inside, "(datum.end - datum.start) * span > 56", fontSize=11),
        layer("text", {"y": y, "text": {"field": "text"}}, x="width", align="left", dx=7, color=MUTED)
        | {"data": {"values": sizes}},
        names=[group["value"] for group in groups],
    )


def _milliseconds(stamp: str) -> int:
    """Local times are drawn as if they were UTC, so that the reader's own zone changes nothing."""
    return round(datetime.fromisoformat(stamp).replace(tzinfo=UTC).timestamp() * 1000)


def _spans(time: Mapping[str, Any]) -> list[tuple[int, int]]:
    return list(pairwise(map(_milliseconds, [*(row["start"] for row in time["periods"]), time["end"]])))


def _over_time(time: Mapping[str, Any], field: str) -> Spec:
    spans = _spans(time)
    dates = {"day": "%-d %b", "date": "%-d %b", "week": "%-d %b", "month": "%b %Y", "hours": "%H:%M"}
    ticks = f"min({len(spans) + 1}, max(3, round(span / 110)))"
    axis: Spec = {
        "title": None,
        "grid": False,
        "format": dates | {"minutes": "%H:%M"},
        "tickCount": {"expr": ticks},
    }
    if len(spans) > 1 and time["period"] in ("day", "week") and spans[-1][1] - spans[0][0] < 150 * 86_400_000:
        axis["format"] = "%-d %b"
        if time["period"] == "week":  # Vega's own ticks fall on Sundays
            axis |= {
                "values": {"expr": str([start for start, _ in spans])},
                "labelOverlap": True,
                "labelSeparation": 12,
            }
    scale = {"type": "utc", "domain": {"expr": f"[{spans[0][0]}, {spans[-1][1]}]"}}
    return {"field": field, "type": "temporal", "scale": scale, "axis": axis}


def _aligned(spec: Spec) -> Spec:
    """Fixed margins keep the two charts over time on one axis."""
    margins = {"left": 42, "right": 12, "top": 22, "bottom": 26}
    return spec | {"autosize": {"type": "none", "contains": "padding"}, "padding": margins}


def fewest_drawn(time: Mapping[str, Any]) -> int:
    """A period with fewer posts gets no shares in the chart, where its swings would drown the rest."""
    return int(np.clip(np.mean([row["posts"] for row in time["periods"] if row["posts"]]) // 10, 1, 20))


def shares_over_time(time: Mapping[str, Any], colours: Colours) -> Spec:
    periods = time["periods"]
    posts = np.array([max(period["posts"], 1) for period in periods], float)
    fewest, rows = fewest_drawn(time), []
    for label, colour in colours.items():
        if colour == PALE:
            continue
        bands = wilson(np.array([period[f"share_{label}"] or 0 for period in periods], float), posts)
        for period, span, *levels in zip(periods, _spans(time), *bands, strict=True):
            row = {"time": sum(span) // 2, "colour": colour}
            if period["posts"] >= fewest:
                row |= {name: round(level, 4) for name, level in zip(bands._fields, levels, strict=True)}
                row["tip"] = (
                    f"{period['start']}: {percent(levels[0])} {isolated(label)}, of {period['posts']:,}"
                )
            rows.append(row)
    place = {"x": _over_time(time, "time"), "y": amount("share", format=".0%"), "color": literal("colour")}
    layers = []
    if len(colours) <= _MOST_BANDS:
        band = place | {"y": place["y"] | {"field": "low"}, "y2": {"field": "high"}}
        layers.append(layer("area", band, opacity=0.1))
    shifts = [
        {"time": _milliseconds(shift["start"]), "number": number}
        for number, shift in enumerate(time["shifts"], 1)
    ]
    marked, x = {"data": {"values": shifts}}, {"x": place["x"]}
    layers += [
        layer("line", place, strokeWidth=2),
        layer("circle", place | {"tooltip": TIP}, opacity=1, size=30 if len(periods) <= _MOST_POINTS else 8),
    ]
    if shifts:
        layers += [
            layer("rule", x, color=INK, strokeDash=[4, 3]) | marked,
            layer("circle", x, y=-10, size=330, color=INK, opacity=1) | marked,
            layer("text", x | {"text": {"field": "number"}}, y=-10, color="white", fontWeight="bold")
            | marked,
        ]
    return _aligned(chart(rows, 310, *layers))


def volume_over_time(time: Mapping[str, Any]) -> Spec:
    rows = [
        {
            "start": start,
            "end": end,
            "posts": period["posts"],
            "tip": f"{period['start']}: {period['posts']:,}",
        }
        for period, (start, end) in zip(time["periods"], _spans(time), strict=True)
        if period["posts"]
    ]
    bars = {
        "x": _over_time(time, "start"),
        "x2": {"field": "end"},
        "y": amount("posts", labelExpr="format(datum.value, '~s')", tickCount=3, tickMinStep=1),
        "y2": {"datum": 0},
        "tooltip": TIP,
    }
    gap = -1 if len(time["periods"]) <= _MOST_POINTS else 0
    return _aligned(chart(rows, 130, layer("rect", bars, color=GREY, x2Offset=gap)))


def terms_chart(terms: Sequence[Mapping[str, Any]], colour: str) -> Spec:
    """How often a class uses each term, with a mark at how often the other side does."""
    rows = [
        {"row": place, "share": term["share"], "other": term["other_share"], "z": term["z"]}
        | {"tip": f"In {term['posts']:,} posts, against {term['other_posts']:,}"}
        for place, term in enumerate(terms)
    ]
    y, x = named("row"), amount("share", format=".2~%", tickCount=4)
    faded = {"condition": {"test": f"datum.z < {Z}", "value": 0.4}, "value": 1}
    return chart(
        rows,
        21 * len(rows),
        layer("bar", {"y": y, "x": x, "opacity": faded, "tooltip": TIP}, color=colour, height={"band": 0.7}),
        layer("tick", {"y": y, "x": x | {"field": "other"}}, color=INK, thickness=2, size=19, opacity=1),
        names=[term["term"] for term in terms],
    )
