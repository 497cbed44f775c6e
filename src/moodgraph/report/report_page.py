"""The report: what of the figures goes on the page."""

import re
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Any

from moodgraph.analysis.groups import BLANK, Rows
from moodgraph.analysis.palette import DIVERGING, PALE, colours
from moodgraph.errors import InputError
from moodgraph.io import is_paths
from moodgraph.io.files import PathLike, as_list
from moodgraph.report.breakdowns import SHOWN_GROUPS
from moodgraph.report.charts import bars, networks, time
from moodgraph.report.figures import report_figures
from moodgraph.report.page import check_page, write_page
from moodgraph.scoring.explanation import direction, shaded_pieces
from moodgraph.scoring.results import polar_labels

Figures = Mapping[str, Any]

_SHOWN_TERMS = {"phrase": 10, "word": 12, "hashtag": 8}
_MOST_IN_ORDER = 3  # more classes than this are shown largest first
_OPTIONAL = (
    *("checked", "time", "hashtag_network", "stances", "model", "filters"),
    *("topics", "campaigns", "prediction_column", "unscored_languages", "any_of"),
)


def _by_number(rows: Rows, field: str) -> Rows | None:
    """The rows in the order of `field`, if that holds numbers, such as ratings."""
    try:
        return sorted(rows, key=lambda row: float(row[field].replace(BLANK, "inf")))
    except ValueError:
        return None


def _level(share: Figures) -> float:
    return float(share.get("corrected", share["model"]))


def _in_shown_order(shares: Rows) -> Rows:
    if len(shares) <= _MOST_IN_ORDER:
        return shares
    return _by_number(shares, "label") or sorted(shares, key=_level, reverse=True)


def _painted(shares: Rows, apart: bool = False) -> dict[str, str]:
    return colours([share["label"] for share in shares], list(map(_level, shares)), apart)


def _heading(groups: Figures, relation: str = "toward") -> str:
    return str(groups["name"]) + (f", {relation} {groups['target']}" if "target" in groups else "")


def _shown_breakdown(groups: Figures, differences: Rows) -> dict[str, Any]:
    rows = groups["rows"][: SHOWN_GROUPS[groups["kind"]]]
    pairs: dict[tuple[str, str], dict[str, Any]] = {}
    for gap in groups.get("differences", []):
        pairs.setdefault((gap["first"], gap["second"]), {})[gap["label"]] = gap
    about = [groups.get(key) for key in ("kind", "name", "target")]
    return {"target": None, "over_time": [], "differences": [], **groups} | {
        "shown": _by_number(rows, "value") or rows,
        "heading": _heading(groups),
        "section": "targets" if groups["kind"] == "target" or "target" in groups else "groups",
        "pairs": [
            {"first": first, "second": second, "gaps": gaps} for (first, second), gaps in pairs.items()
        ],
        "finding": next(
            (row for row in differences if [row["kind"], row["name"], row["target"]] == about), None
        ),
    }


def _shown_task(task: Figures) -> dict[str, Any]:
    shares = _in_shown_order(task["shares"])
    painted = _painted(shares, apart=True)
    # Of two labels that exclude each other, one says it all, and the rarer is the news.
    drawn = [min(shares, key=_level)] if len(shares) == 2 and not task["any_of"] else shares[:8]
    return {"checked": None, **task} | {
        "shares": shares,
        "painted": painted,
        "drawn": {share["label"]: painted[share["label"]] for share in drawn},
        "breakdowns": [
            {**groups, "heading": _heading(groups, "in posts that name")}
            | {"shown": [row for row in groups["rows"] if row["posts"] >= bars.FEWEST_POSTS]}
            for groups in task["breakdowns"]
        ],
    }


def _term_lists(terms: Rows, kind: str) -> list[Rows]:
    of_kind = (term for term in terms if term["kind"] == kind)
    return [list(rows)[: _SHOWN_TERMS[kind]] for _, rows in groupby(of_kind, itemgetter("label"))]


def _clear_terms(terms: Rows) -> list[tuple[str, Rows]]:
    """For the first classes, their clearest words and the clearest phrases that say something else."""
    found = []
    for label, group in groupby((term for term in terms if term["significant"]), itemgetter("label")):
        rows = list(group)
        words, phrases = ([row for row in rows if row["kind"] == kind] for kind in ("word", "phrase"))
        named = {word["term"] for word in words[:4]}
        others = [phrase for phrase in phrases if named.isdisjoint(phrase["term"].split())]
        found.append((label, words[:4] + others[:2]))
    return [(label, rows) for label, rows in found if rows][:3]


def _clarity(shift: Figures) -> float:
    noise = 1 / shift["posts_before"] + 1 / shift["posts_after"]
    return float((shift["after"] - shift["before"]) ** 2 / noise)


def _key(painted: dict[str, str]) -> dict[str, str]:
    own = {label: colour for label, colour in painted.items() if colour != PALE}
    return own if own == painted else own | {f"{len(painted) - len(own)} smaller classes": PALE}


def _source(column: str | None, checked: Figures | None) -> str:
    if checked:
        return f"Shares are corrected with {checked['posts']:,} checked posts."
    return f"Shares count {f'the labels in {column}' if column else 'the model’s labels'}, unchecked."


def _without_advice(notices: Iterable[str]) -> list[str]:
    """A page's reader cannot run commands, so sentences that name one, or an option, stay in the terminal."""
    sentences = (re.split(r"(?<=[.?]) ", notice) for notice in notices)
    kept = (" ".join(part for part in parts if not re.search(r"`|\B--\w", part)) for parts in sentences)
    return list(filter(None, kept))


def _sections(page: Figures) -> list[tuple[str, str, str, Figures | None]]:
    """For each section with data: its id, heading, template and task."""
    in_sections = {groups["section"] for groups in page["breakdowns"]}
    first = [
        ("shares", "Shares", "shares", True),
        ("targets", "Targets", "groups", "targets" in in_sections),
        ("groups", "By group", "groups", "groups" in in_sections),
        ("time", "Over time", "time", page["time"] and len(page["time"]["periods"]) > 1),
        ("topics", "Topics", "topics", page["topics"]),
    ]
    last = [
        ("words", "Words", "words", any(page["contrasts"].values()) or page["group_terms"]),
        ("hashtags", "Hashtag network", "hashtags", page["hashtag_network"]),
        ("campaigns", "Copied posts", "campaigns", page["campaigns"]),
        ("posts", "Example posts", "posts", page.get("examples")),
        ("accounts", "Accounts", "accounts", page["stances"]),
        ("method", "Method", "method", True),
    ]
    tasks = [
        ("task-" + re.sub(r"\W", "-", task["task"]), task["task"].capitalize(), "task", task)
        for task in page["tasks"]
    ]
    before, after = (
        [(name, heading, template, None) for name, heading, template, shown in part if shown]
        for part in (first, last)
    )
    return [*before, *tasks, *after]


def _page_values(figures: Figures) -> dict[str, Any]:
    shares, differences, terms = (
        _in_shown_order(figures["shares"]),
        figures.get("differences", []),
        figures.get("terms", []),
    )
    painted, over_time = _painted(shares), figures.get("time", {})
    poles = polar_labels(figures["labels"])
    focus = figures["labels"][poles[1]] if poles else max(shares, key=_level)["label"]
    breakdowns = [_shown_breakdown(groups, differences) for groups in figures.get("breakdowns", [])]
    group_terms = [{**groups, "name": groups["heading"]} for groups in breakdowns if groups.get("terms")]
    if over_time.get("terms"):
        group_terms.append({"kind": "period", "name": over_time["period"], "terms": over_time["terms"]})
    chosen = [found for found in differences if found["kind"] in ("column", "target")]
    topics = figures.get("topics", {}).get("rows", [])
    return {**dict.fromkeys(_OPTIONAL), **figures} | {
        "shares": shares,
        "labels": list(painted),
        "painted": painted,
        "focus": focus,
        "targets": figures.get("targets", []),
        "breakdowns": breakdowns,
        "differences": differences,
        "headline_differences": chosen[:4]
        or [found for found in differences if found["kind"] != "topic"][:1],
        "periods": {row["start"]: row for row in over_time.get("periods", [])},
        "leading_topics": sorted(topics, key=lambda topic: -topic["posts"] * topic[f"share_{focus}"])[:3],
        "tasks": list(map(_shown_task, figures.get("tasks", []))),
        "contrasts": {kind: _term_lists(terms, kind) for kind in _SHOWN_TERMS},
        "clear_terms": _clear_terms(terms),
        "group_terms": group_terms,
        "quotes": [
            post | {"colour": painted.get(post["prediction"], PALE), "direction": direction(post["text"])}
            for post in figures.get("quotes", [])
        ],
        "notices": _without_advice(figures.get("notices", [])),
    }


def write_report(
    figures: Any, path: PathLike, title: str | None = None, inputs: Iterable[PathLike] = (), **options: Any
) -> None:
    """Write a report as one HTML page, which opens offline.

    `figures` is the result of `report_figures`, or else the posts themselves: a path, or a pandas or Polars
    table, with any `options` of `report_figures`. The heading is `title`, or the files' names. The page is
    never written over the posts or one of the `inputs`.
    """
    inputs = list(inputs)
    if not (isinstance(figures, Mapping) and "counts" in figures):
        inputs += as_list(figures) if is_paths(figures) else []
        check_page(path, inputs)
        figures = report_figures(figures, **options)
    elif options:
        raise InputError(f"`{min(options)}` has no effect on finished figures. Give it to `report_figures`.")
    page, files = _page_values(figures), figures.get("files", ["Posts"])
    write_page(
        path,
        inputs,
        "report.html",
        **page,
        title=title
        or (", ".join(files) if len(files) <= 2 else f"{files[0]} and {len(files) - 1} more files"),
        sections=_sections(page),
        level=partial(_source, page["prediction_column"]),
        direction=direction,
        polarity_key=dict(zip(["negative", "balanced", "positive"], DIVERGING, strict=True)),
        bars=bars,
        lines=time,
        networks=networks,
        colours=colours,
        short_key=_key,
        date=time.period_name,
        clearest=partial(max, key=_clarity),
        shaded_pieces=shaded_pieces,
    )
