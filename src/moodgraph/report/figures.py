"""Everything that a report says, as JSON. The page and the tables are made from this alone."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from moodgraph.analysis.checked import read_sheet, share_figures
from moodgraph.analysis.examples import example_posts
from moodgraph.analysis.groups import breakdown, members_of
from moodgraph.analysis.networks import hashtag_network
from moodgraph.analysis.scored_posts import ScoredPosts, gather_opinions, posts_with_progress
from moodgraph.analysis.terms import distinctive_terms, find_terms
from moodgraph.analysis.trend import Period, time_zone, trend
from moodgraph.errors import InputError
from moodgraph.io import Notices, ReadOptions, find_column, stream_posts
from moodgraph.io.files import PathLike, Paths, as_list
from moodgraph.io.schema.columns import listed, plain
from moodgraph.scoring.model import Model

Figures = dict[str, Any]


def _group_column(posts: pl.DataFrame, name: str, reading: ReadOptions) -> str:
    """The posts table has renamed the columns that it knows, but the user goes by the file's names."""
    with suppress(InputError):
        return str(find_column(posts, "by", name))
    as_named = pl.DataFrame(schema={name: pl.String})
    for role in "author", "lang", "kind":
        if posts[role].null_count() < len(posts):
            chosen = getattr(reading, f"{role}_column", None)
            if plain(chosen) == plain(name) if chosen else find_column(as_named, role, required=False):
                return role
    present = [cells.name for cells in posts if cells.null_count() < len(cells) or posts.is_empty()]
    raise InputError(f"There is no column {name!r}. Give --by one of: {listed(present)}.")


def _model_figures(model: Model | None, name: str | None) -> Figures | None:
    if model is None:
        return None
    metrics, about = model.manifest["metrics"], model.manifest.get("about", {})
    return {
        "name": name or about.get("name", "custom"),
        "method": model.manifest["method"],
        "known_accuracy": about.get("accuracy"),
        "validation": {key: metrics[key] for key in ("posts", "accuracy", "macro_f1")},
    }


def _breakdowns(opinions: ScoredPosts, members: Sequence[tuple[str, str, pl.DataFrame]]) -> list[Figures]:
    found = ((kind, name, breakdown(opinions, frame)) for kind, name, frame in members)
    return [{"kind": kind, "name": name} | groups for kind, name, groups in found if groups]


def report_figures(
    files: Paths,
    *,
    model: Model | None = None,
    model_name: str | None = None,
    reading: ReadOptions | None = None,
    timezone: str = "UTC",
    period: Period | None = None,
    by: Sequence[str] = (),
    checked: PathLike | None = None,
    label_column: str | None = None,
    label_map: Mapping[str, str] | None = None,
    accounts: PathLike | None = None,
    edges: Sequence[PathLike] = (),
    show_names: bool = False,
    verbose: bool = False,
) -> Figures:
    """Without a `model`, a scored file's own results are used, and other files get the default model.

    A section without data has no key.
    """
    reading, notices, zone = reading or ReadOptions(), Notices(), time_zone(timezone)
    if edges and accounts is None:
        raise InputError("--edges draws the network of --accounts. Give both, or neither.")
    sheet = None if checked is None else read_sheet(checked, reading, notices, label_column, label_map)
    study = None
    if accounts is None:
        frames = posts_with_progress(stream_posts(files, reading, notices), verbose)
    else:
        from moodgraph.report.stances import read_accounts

        study = read_accounts(accounts, files, edges, reading, notices)
        frames = study.frames()

    first = next(frames)
    columns = {_group_column(first, name, reading): name for name in by}
    kept = {f"by_{place}": column for place, column in enumerate([*columns, "lang"])}
    opinions = gather_opinions(chain([first], frames), model, kept)
    shares, over_time = share_figures(opinions, sheet), trend(opinions, zone, period)

    terms = find_terms(opinions)
    mentions = study.of_strangers(terms.mentions) if study and not show_names else terms.mentions
    *by_column, by_language = (members_of(opinions.posts[alias]) for alias in kept)
    members = [("column", name, frame) for name, frame in zip(columns.values(), by_column, strict=True)]
    members += [("hashtag", "hashtag", terms.hashtags), ("mention", "mention", mentions)]
    members += [("language", "language", by_language)] * ("lang" not in columns)
    filters = {name: getattr(reading, name) for name in ("since", "until", "match")}
    figures = {
        "files": [
            "standard input" if str(file) == "-" else Path(file).absolute().name for file in as_list(files)
        ],
        "filters": {name: str(value) for name, value in filters.items() if value is not None},
        "labels": opinions.labels,
        "counts": {
            "rows": opinions.rows,
            "counted": len(opinions.posts),
            "reposts": opinions.reposts,
            "duplicates": opinions.duplicates,
            "unscored": opinions.unscored,
        },
        **shares,
        "time": over_time,
        "breakdowns": _breakdowns(opinions, members),
        "terms": distinctive_terms(opinions, terms.counts),
        "examples": example_posts(opinions),
        "hashtag_network": hashtag_network(opinions, terms.hashtags),
        "stances": study and study.figures(show_names),
        "model": _model_figures(opinions.model, model_name),
        "notices": notices.lines(),
    }
    return {section: content for section, content in figures.items() if content}
