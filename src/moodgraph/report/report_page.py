"""The report: what of the figures goes on the page."""

from collections.abc import Iterable
from datetime import datetime
from functools import partial
from itertools import groupby
from operator import itemgetter
from unicodedata import bidirectional

from moodgraph.analysis.groups import BLANK, Rows
from moodgraph.analysis.palette import DIVERGING, PALE, colours
from moodgraph.io.files import PathLike
from moodgraph.report import charts, network_charts
from moodgraph.report.figures import Figures
from moodgraph.report.page import write_page
from moodgraph.scoring.explain import shaded_pieces
from moodgraph.stats.prediction_powered import Z
from moodgraph.text.normalise import LINK, MENTION

_SHOWN_GROUPS = {"column": 25, "hashtag": 12, "mention": 12, "language": 12}
_SHOWN_TERMS = {"word": 15, "hashtag": 8}
_MOST_CONTRASTS = 8
_QUOTABLE_POSTS = 30  # a smaller group's share is too unsteady for the summary
_DATES = {"month": "%B %Y", "quarter": "%B %Y", "year": "%Y"}


def _date(stamp: str, period: str = "day") -> str:
    moment = datetime.fromisoformat(stamp)
    day = f"{moment.day} {moment:%B %Y}" + f", {moment:%H:%M}" * (":" in stamp)
    return format(moment, _DATES[period]) if period in _DATES else day


def _shown_groups(groups: Figures) -> Rows:
    """The largest; in the order of their values where those are numbers, such as ratings."""
    rows: Rows = groups["rows"][: _SHOWN_GROUPS[groups["kind"]]]
    try:
        return sorted(rows, key=lambda row: float(row["value"].replace(BLANK, "inf")))
    except ValueError:
        return rows


def _contrasts(figures: Figures, kind: str) -> list[Rows]:
    terms = (term for term in figures.get("terms", []) if term["kind"] == kind)
    lists = [list(rows)[: _SHOWN_TERMS[kind]] for _, rows in groupby(terms, itemgetter("label"))]
    return lists[:_MOST_CONTRASTS]


def _extremes(breakdowns: list[Figures]) -> list[Figures]:
    """For each breakdown, the groups with the lowest and highest polarity among those that it shows."""
    found = []
    for groups in breakdowns:
        rows = [row for row in groups["shown"] if row["posts"] >= _QUOTABLE_POSTS and "polarity" in row]
        rows = sorted((row for row in rows if row["value"] != BLANK), key=itemgetter("polarity"))
        if len(rows) > 1 and rows[-1]["polarity"] - rows[0]["polarity"] >= 0.15:
            found.append({"name": groups["name"], "lowest": rows[0], "highest": rows[-1]})
    return found[:2]


def _clarity(shift: Figures) -> float:
    noise = 1 / shift["posts_before"] + 1 / shift["posts_after"]
    return float((shift["after"] - shift["before"]) ** 2 / noise)


def _direction(text: str) -> str:
    """By most of the letters. A browser goes by the first, which in a reply is the handle's."""
    letters = list(map(bidirectional, text.replace(MENTION, "").replace(LINK, "")))
    return "rtl" if letters.count("R") + letters.count("AL") > letters.count("L") else "ltr"


def _key(painted: dict[str, str]) -> dict[str, str]:
    own = {label: colour for label, colour in painted.items() if colour != PALE}
    return own if own == painted else own | {f"{len(painted) - len(own)} smaller classes": PALE}


def write_report(
    figures: Figures, path: PathLike, title: str | None = None, inputs: Iterable[PathLike] = ()
) -> None:
    """The page for `report_figures`. It is never written over one of `inputs`."""
    breakdowns = [groups | {"shown": _shown_groups(groups)} for groups in figures.get("breakdowns", [])]
    files, contrasts = figures["files"], {kind: _contrasts(figures, kind) for kind in _SHOWN_TERMS}
    write_page(
        path,
        list(inputs),
        "report.html",
        **dict.fromkeys(["checked", "time", "hashtag_network", "stances", "model", "notices", "filters"])
        | figures
        | {"breakdowns": breakdowns},
        title=title
        or (", ".join(files) if len(files) <= 2 else f"{files[0]} and {len(files) - 1} more files"),
        painted=colours(figures["labels"], [share["model"] for share in figures["shares"]]),
        contrasts=contrasts,
        clear_words=list(
            filter(None, ([row for row in rows if row["z"] >= Z] for rows in contrasts["word"]))
        ),
        direction=_direction,
        extremes=_extremes(breakdowns),
        polarity_key=dict(zip(["negative", "balanced", "positive"], DIVERGING, strict=True)),
        charts=charts,
        networks=network_charts,
        colours=colours,
        short_key=_key,
        date=_date,
        clearest=partial(max, key=_clarity),
        shaded_pieces=shaded_pieces,
    )
