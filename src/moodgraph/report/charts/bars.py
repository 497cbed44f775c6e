"""Bar charts, and grids of shaded cells."""

from collections.abc import Mapping, Sequence
from typing import Any

from moodgraph.analysis.groups import Rows
from moodgraph.analysis.palette import INK, MUTED, PALE, Colours, ink_on
from moodgraph.report.specs import TIP, Spec, amount, chart, counted, isolated, layer, literal, named, percent

FEWEST_POSTS = 10  # a share of fewer is shown as a count
_ROW = 26  # pixels
_SHADES = ["#f3f5f7", "#3d4f6b"]


def behind(row: Mapping[str, Any]) -> Spec:
    return {"quotes": row["quotes"]} if "quotes" in row else {}


def share_words(row: Mapping[str, Any], label: str) -> str:
    """As in "40.0% negative (31.2% to 49.5%), of 120 posts"."""
    share, posts = row[f"share_{label}"], row["posts"]
    if posts < FEWEST_POSTS and "checked" not in row:
        return f"{round(share * posts)} of {counted(posts, 'post')} {isolated(label)}"
    ends = " to ".join(percent(row[f"{end}_{label}"]) for end in ("low", "high"))
    return f"{percent(share)} {isolated(label)} ({ends}), of {counted(posts, 'post')}"


def shares_chart(shares: Rows, colours: Colours, field: str, total: int | None = None) -> Spec:
    """Bars of `field`, with their intervals if they have any. A small `total` is shown as counts."""
    rows = []
    for place, share in enumerate(shares):
        few = field == "model" and total is not None and total < FEWEST_POSTS
        text = f"{share['posts']} of {total}" if few else percent(share[field])
        ends: dict[str, Any] = {end: share.get(f"{field}_{end}", share[field]) for end in ("low", "high")}
        tip = f"{isolated(share['label'])}: {text}"
        if ends["low"] < ends["high"] and not few:
            tip += f" ({percent(ends['low'])} to {percent(ends['high'])})"
        rows.append(
            {"row": place, "colour": colours[share["label"]], "share": share[field], "text": text, "tip": tip}
            | ends
            | behind(share)
        )
    reach = max(0.01, *(row["high"] for row in rows))
    y, x = named("row"), amount("share", format=".2~%")
    x["scale"] = {"domain": [0, min(reach * 1.15, 1)], "nice": False}
    return chart(
        rows,
        (_ROW + 4) * len(rows),
        layer("bar", {"y": y, "x": x, "color": literal("colour"), "tooltip": TIP}, height={"band": 0.7}),
        layer("rule", {"y": y, "x": x | {"field": "low"}, "x2": {"field": "high"}}, color=INK, strokeWidth=2),
        layer(
            "text",
            {"y": y, "x": x | {"field": "high"}, "text": {"field": "text"}},
            align="left",
            dx=5,
            color=INK,
        ),
        names=[share["label"] for share in shares],
    ) | {"padding": {"left": 5, "top": 5, "bottom": 5, "right": 20}}


def stacked_shares(groups: Rows, colours: Colours, widest_name: int = 220) -> Spec:
    """A bar for each group, with its number of posts at the end. One that rests on a few posts is pale."""
    rows = []
    for place, group in enumerate(groups):
        end, few = 0.0, group["posts"] < FEWEST_POSTS
        pale = group["checked" if "checked" in group else "posts"] < FEWEST_POSTS
        for label, colour in sorted(colours.items(), key=lambda pair: pair[1] == PALE):
            if share := group[f"share_{label}"]:
                start, end = end, min(end + share, 1)
                count = "" if "checked" in group else f"{round(share * group['posts'])} of {group['posts']}"
                rows.append(
                    {"row": place, "start": start, "end": end, "middle": (start + end) / 2, "label": label}
                    | {"title": isolated(group["value"]), "tip": share_words(group, label)}
                    | {"colour": colour, "ink": INK if pale else ink_on(colour), "pale": pale}
                    | {"text": count if few else percent(share, 0)}
                    | behind(group)
                )
    sizes = [{"row": place, "text": f"{group['posts']:,}"} for place, group in enumerate(groups)]
    y, x = named("row", widest=widest_name), amount("start", None, [0, 1]) | {"axis": None}
    bars = {"y": y, "x": x, "x2": {"field": "end"}, "color": literal("colour"), "tooltip": TIP}
    bars["opacity"] = {"condition": {"test": "datum.pale", "value": 0.35}, "value": 1}
    inside = {"y": y, "x": x | {"field": "middle"}, "text": {"field": "text"}, "color": literal("ink")}
    return chart(
        rows,
        _ROW * len(groups),
        layer("bar", bars, height={"band": 0.8}, stroke="white", strokeWidth=1),
        layer("text", inside | {"tooltip": TIP}, "(datum.end - datum.start) * span > 56", fontSize=11),
        layer("text", {"y": y, "text": {"field": "text"}}, x="width", align="left", dx=7, color=MUTED)
        | {"data": {"values": sizes}},
        names=[group["value"] for group in groups],
    )


def terms_chart(terms: Rows, colour: str) -> Spec:
    """How often a class uses each term, with a mark at how often the other side does."""
    rows = [
        {
            "row": place,
            "share": term["share"],
            "other": term["other_share"],
            "significant": term["significant"],
        }
        | {"title": isolated(term["term"]), "tip": term_words(term)}
        | behind(term)
        for place, term in enumerate(terms)
    ]
    y, x = named("row"), amount("share", format=".2~%", tickCount=4)
    faded = {"condition": {"test": "datum.significant", "value": 1}, "value": 0.4}
    return chart(
        rows,
        21 * len(rows),
        layer("bar", {"y": y, "x": x, "opacity": faded, "tooltip": TIP}, color=colour, height={"band": 0.7}),
        layer("tick", {"y": y, "x": x | {"field": "other"}}, color=INK, thickness=2, size=19, opacity=1),
        names=[term["term"] for term in terms],
    )


def term_words(term: Mapping[str, Any]) -> str:
    own = counted(term["posts"], f"{isolated(term['label'])} post")
    return f"In {own} ({percent(term['share'])}), against {percent(term['other_share'])} of the others"


def grid(
    cells: Rows, names: Sequence[str], columns: Spec, column_names: Sequence[str], widest_name: int
) -> Spec:
    """A cell has a `row`, a `column` and a `share`, which sets its shade."""
    darkest = max(0.01, *(cell["share"] for cell in cells))
    rows = [
        cell
        | {
            "text": cell.get("text", percent(cell["share"], 0)),
            "ink": "#ffffff" if cell["share"] > 0.55 * darkest else INK,
        }
        for cell in cells
    ]
    place = {"x": columns, "y": named("row", widest=widest_name), "tooltip": TIP}
    scale = {"domain": [0, darkest], "range": _SHADES, "interpolate": "rgb"}
    shade = {"field": "share", "type": "quantitative", "scale": scale, "legend": None}
    spec = chart(
        rows,
        _ROW * len(names),
        layer(
            "rect", place | {"fill": shade}, stroke="white", strokeWidth=1 if len(column_names) < 60 else 0
        ),
        layer(
            "text",
            place | {"text": {"field": "text"}, "color": literal("ink")},
            f"span > {44 * len(column_names)}",
            fontSize=11,
        ),
        names=names,
    )
    spec["params"].append({"name": "columns", "value": list(map(isolated, column_names))})
    return spec


def _columns(count: int, in_order: bool) -> Spec:
    """Periods may skip a label. Groups may not, so theirs slant."""
    axis: Spec = {
        "title": None,
        "labelExpr": "columns[datum.value]",
        "ticks": False,
        "domain": False,
        "labelPadding": 6,
    }
    if in_order:
        axis |= {"labelAngle": 0, "labelOverlap": True, "labelSeparation": 10}
    else:
        roomy = f"span > {110 * count + 200}"
        axis |= {"orient": "top", "labelLimit": 110, "labelBaseline": "bottom"}
        axis |= {
            "labelAngle": {"expr": f"{roomy} ? 0 : 270"},
            "labelAlign": {"expr": f"{roomy} ? 'center' : 'left'"},
        }
    return {
        "field": "column",
        "type": "ordinal",
        "axis": axis,
        "scale": {"domain": {"expr": f"sequence({count})"}},
    }


def topics_grid(topics: Rows, split: Mapping[str, Any], column_names: Sequence[str], in_order: bool) -> Spec:
    """What part of each group's or period's posts each topic has."""
    cells = [
        {"row": row, "column": column, "share": posts / total, "title": isolated(topic["value"])}
        | {"tip": f"{isolated(column_names[column])}: {posts:,} of {counted(total, 'post')}"}
        | behind(topic)
        for row, (topic, counts) in enumerate(zip(topics, split["counts"], strict=True))
        for column, (posts, total) in enumerate(zip(counts, split["posts"], strict=True))
        if total >= FEWEST_POSTS
    ]
    return grid(
        cells, [topic["value"] for topic in topics], _columns(len(column_names), in_order), column_names, 340
    )


def labels_grid(groups: Rows, labels: Sequence[str], widest_name: int = 220) -> Spec:
    """Each group's share of each label, for labels that do not add up."""
    cells = [
        {"row": row, "column": column, "share": group[f"share_{label}"]}
        | {"title": isolated(group["value"]), "tip": share_words(group, label), "label": label}
        | ({"text": ""} if group["posts"] < FEWEST_POSTS else {})
        | behind(group)
        for row, group in enumerate(groups)
        for column, label in enumerate(labels)
    ]
    return grid(
        cells, [group["value"] for group in groups], _columns(len(labels), False), labels, widest_name
    )
