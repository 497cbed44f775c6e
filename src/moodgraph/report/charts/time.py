"""Charts over time. The axis counts periods, so a point stands on its own date in any reader's zone."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from moodgraph.analysis.groups import Rows
from moodgraph.analysis.palette import GREY, INK, PALE, Colours
from moodgraph.analysis.trend import fewest_drawn
from moodgraph.report.charts.bars import behind, share_words
from moodgraph.report.specs import TIP, Spec, amount, chart, counted, isolated, layer, literal

Time = Mapping[str, Any]

_MOST_BANDS, _MOST_POINTS = 4, 130


class _Line(NamedTuple):
    periods: Rows
    label: str
    colour: str
    group: str | None = None


def period_name(stamp: str, period: str = "day") -> str:
    moment = datetime.fromisoformat(stamp)
    day = f"{moment.day} {moment:%B %Y}" + f", {moment:%H:%M}" * (":" in stamp)
    longer = {"week": f"the week of {day}", "month": f"{moment:%B %Y}", "year": f"{moment:%Y}"}
    return (longer | {"quarter": f"Q{(moment.month + 2) // 3} {moment:%Y}"}).get(period, day)


def tick_names(time: Time) -> list[str]:
    moments = [datetime.fromisoformat(row["start"]) for row in time["periods"]]
    period, first, last = time["period"], moments[0], moments[-1]
    if period in ("quarter", "year"):
        return [period_name(row["start"], period) for row in time["periods"]]
    if period == "month":
        return [f"{moment:%b %Y}" for moment in moments]
    rest = " %H:%M" if period in ("minute", "hour") else " %Y" * ((last - first).days > 300)
    return [
        f"{moment:%H:%M}" if first.date() == last.date() else f"{moment.day} {moment:%b{rest}}"
        for moment in moments
    ]


def _x(time: Time, field: str = "at") -> Spec:
    count = len(time["periods"])
    step = f"ceil({count} * {max(map(len, tick_names(time))) * 7 + 22} / (span - 60))"
    ticks = {"values": {"expr": f"sequence(0, {count}, {step})"}, "labelExpr": "names[datum.value]"}
    return amount(
        field, None, [-0.5, count - 0.5], grid=False, labelFlush=False, labelBound=8, tickCount=count, **ticks
    )


def _over_time(time: Time, rows: Rows, height: int, *layers: Spec) -> Spec:
    """Fixed margins keep the charts over time on one axis."""
    margins = {"left": 42, "right": 16, "top": 22, "bottom": 26}
    fixed = {"autosize": {"type": "none", "contains": "padding"}, "padding": margins}
    return chart(rows, height, *layers, names=tick_names(time)) | fixed


def _title(time: Time, row: Mapping[str, Any], group: str | None) -> str:
    name = period_name(row["start"], time["period"])
    return f"{isolated(group)}, {name}" if group else name[0].upper() + name[1:]


def _lines(time: Time, lines: Sequence[_Line], height: int, shifts: Rows) -> Spec:
    rows = []
    for periods, label, colour, group in lines:
        fewest = max(fewest_drawn(periods), 5 if group else 0)
        for at, period in enumerate(periods):
            row = {"at": at, "colour": colour}
            if period["posts"] >= fewest:
                row |= {end: round(period[f"{end}_{label}"], 4) for end in ("share", "low", "high")}
                row |= {
                    "title": _title(time, period, group),
                    "tip": share_words(period, label),
                    "label": label,
                }
                row |= behind(period)
            rows.append(row)
    place = {"x": _x(time), "y": amount("share", format=".2~%"), "color": literal("colour")}
    layers = []
    if len(lines) <= _MOST_BANDS:
        band = place | {"y": place["y"] | {"field": "low"}, "y2": {"field": "high"}}
        layers.append(layer("area", band, opacity=0.1))
    layers += [
        layer("line", place, strokeWidth=2),
        layer("circle", place, opacity=1, size=30 if len(time["periods"]) <= _MOST_POINTS else 8),
        # Unseen, and large enough for a finger.
        layer("circle", place | {"tooltip": TIP}, opacity=0, size=700),
    ]
    if shifts:
        starts = [row["start"] for row in time["periods"]]
        cuts = [{"at": starts.index(shift["start"]) - 0.5, "number": n} for n, shift in enumerate(shifts, 1)]
        marked, x = {"data": {"values": cuts}}, {"x": place["x"]}
        layers[:0] = [
            layer("rule", x, color=INK, strokeDash=[4, 3]) | marked,
            layer("circle", x, y=-10, size=330, color=INK, opacity=1) | marked,
            layer("text", x | {"text": {"field": "number"}}, y=-10, color="white", fontWeight="bold")
            | marked,
        ]
    return _over_time(time, rows, height, *layers)


def shares_over_time(
    time: Time, periods: Rows, colours: Colours, shifts: Sequence[Any] = (), height: int = 310
) -> Spec:
    lines = [_Line(periods, label, colour) for label, colour in colours.items() if colour != PALE]
    return _lines(time, lines, height, list(shifts))


def groups_over_time(time: Time, groups: Rows, label: str, colours: Colours) -> Spec:
    lines = [_Line(group["periods"], label, colours[group["value"]], group["value"]) for group in groups]
    return _lines(time, lines, 260, [])


def volume_over_time(time: Time, groups: Sequence[Any] = (), colours: Colours | None = None) -> Spec:
    """Stacked by group. Posts in none of the groups are grey."""
    rows = []
    for at, period in enumerate(time["periods"]):
        parts = [(group["periods"][at], group["value"]) for group in groups]
        top = 0
        for row, name in [*parts, (period, None)]:
            bottom, top = top, min(top + row["posts"], period["posts"])
            if top > bottom:
                rows.append(
                    {"start": at - 0.45, "end": at + 0.45, "bottom": bottom, "top": top}
                    | {
                        "colour": colours[name] if colours and name else GREY,
                        "title": _title(time, row, name),
                    }
                    | {"tip": counted(row["posts"], "post")}
                    | behind(row)
                )
    y = amount("top", labelExpr="format(datum.value, '~s')", tickCount=3, tickMinStep=1)
    bars = {"x": _x(time, "start"), "x2": {"field": "end"}, "y": y, "y2": {"field": "bottom"}}
    return _over_time(
        time, rows, 260 if groups else 150, layer("rect", bars | {"color": literal("colour"), "tooltip": TIP})
    )
