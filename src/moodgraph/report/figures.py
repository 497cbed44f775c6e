"""Everything that a report says, as JSON. The page and the tables are made from this alone."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from moodgraph import display
from moodgraph.analysis.checked import checked_posts, share_figures, with_sheet
from moodgraph.analysis.content.examples import example_posts
from moodgraph.analysis.content.networks import hashtag_network
from moodgraph.analysis.content.quotes import QuoteSample, quoted
from moodgraph.analysis.content.term_index import TermIndex, index_terms
from moodgraph.analysis.content.terms import Contrasts, mentions_of
from moodgraph.analysis.content.topics import Topics, check_topic_count, find_topics
from moodgraph.analysis.evaluation import shares_table
from moodgraph.analysis.groups import Rows, clear_differences, group_shares, members_of
from moodgraph.analysis.scored_posts import REPEATS, REPOSTS, ScoredPosts, Scoring, gather_posts, group_column
from moodgraph.analysis.sheets import read_sheet
from moodgraph.analysis.trend import Period, Timeline, trend
from moodgraph.errors import InputError
from moodgraph.io import Notices, ReadOptions, is_paths
from moodgraph.io.files import as_list
from moodgraph.io.options import several
from moodgraph.io.schema.zones import time_zone
from moodgraph.report.breakdowns import SHOWN_GROUPS, Groups, breakdown_figures, period_terms, splits
from moodgraph.scoring.model import Model
from moodgraph.scoring.results import UNKNOWN_LANGUAGE
from moodgraph.scoring.tally import unscored_languages_notice
from moodgraph.text.languages import identify_texts

if TYPE_CHECKING:
    from moodgraph.report.stances import Accounts

Section = dict[str, Any]

_FEWEST_TOPIC_POSTS, _FEWEST_TOPIC_TERMS = 100, 50
_TYPICAL_POSTS, _READABLE = 2, (40, 240)  # for each topic; characters
_MOST_SPLIT_TARGETS = _MOST_PRINTED_LABELS = 8
_NOTABLY_UNSCORED = 0.01  # as a proportion of the counted posts


class ReportFigures(display.Figures):
    """A report's figures: a dictionary that prints as its main tables."""

    def tables(self) -> list[display.Table]:
        tables = [shares_table(self["shares"])]
        for groups in self.get("breakdowns", []):
            if groups["kind"] in ("column", "target"):
                tables.append(self._groups_table(groups["name"], groups["rows"], groups.get("target")))
        if "topics" in self:
            tables.append(self._groups_table("topic found", self["topics"]["rows"]))
        return tables + [
            shares_table(task["shares"])._replace(title=task["task"]) for task in self.get("tasks", [])
        ]

    def _groups_table(self, name: str, groups: Rows, target: str | None = None) -> display.Table:
        labels = self["labels"][:_MOST_PRINTED_LABELS]
        rows = [
            [group["value"], f"{group['posts']:,}", *(f"{group[f'share_{label}']:.1%}" for label in labels)]
            for group in groups[: SHOWN_GROUPS["column"]]
        ]
        return display.Table([name, "posts", *labels], rows, f"Toward {target}" if target else "")


def _model_figures(model: Model | None, name: str | None) -> Section | None:
    if model is None:
        return None
    metrics, about = model.manifest.metrics, model.manifest.about
    return {
        "name": name or about.name or "custom",
        "method": model.manifest.method,
        "known_accuracy": about.accuracy,
        "validation": {key: metrics[key] for key in ("posts", "accuracy", "macro_f1") if key in metrics},
    }


def _counts(scored: ScoredPosts, notices: Notices) -> Section:
    """`rows` is the sum of the rest. `left_out` has what the reader skipped and the filters dropped."""
    own = {REPOSTS, REPEATS, *(f"Unscored, {note}" for note in scored.unscored)}
    left_out = {reason: rows for reason, rows in notices.left_out.items() if reason not in own}
    return {
        "rows": notices.rows_in(len(scored.posts)),
        "counted": len(scored.posts),
        "reposts": scored.reposts,
        "duplicates": scored.duplicates,
        "unscored": scored.unscored,
    } | ({"left_out": left_out} if left_out else {})


def _unscored_languages(scored: ScoredPosts) -> Section | None:
    texts = scored.unscored_posts.filter(note=UNKNOWN_LANGUAGE)["text"]
    if len(texts) < _NOTABLY_UNSCORED * len(scored.posts):
        return None
    codes = Counter(
        code for part in texts.to_frame().iter_slices() for code in identify_texts(part["text"]).codes()
    )
    return {"posts": len(texts), "notice": unscored_languages_notice(codes, scored.model)}


def _targets(scored: ScoredPosts) -> list[str]:
    if "target" not in scored.posts.columns:
        return []
    return (
        scored.posts["target"]
        .value_counts()
        .sort("count", "target", descending=[True, False])["target"]
        .to_list()
    )


def _chosen_groups(scored: ScoredPosts, by: Sequence[str]) -> list[Groups]:
    """With several targets, a column splits each target's posts, since their sum would mean little."""
    size, targets, found = len(scored.posts), _targets(scored), []
    if len(targets) > 1:
        found.append(Groups.of("target", "target", members_of(scored.posts["target"]), size))
    for name in by:
        if targets and name.lower() == "target":
            continue
        members = members_of(scored.column(name))
        if scored.is_first_task and not members["value"].count():
            raise InputError(f"No counted post has a value in {name!r}. Give `by` another column.")
        if not 1 < len(targets) <= _MOST_SPLIT_TARGETS:
            found.append(Groups.of("column", name, members, size))
            continue
        about = scored.posts["target"].gather(members["post"])
        found += [
            Groups.of("column", name, members.filter(about == target), size, target) for target in targets
        ]
    return found


def _other_groups(
    scored: ScoredPosts, by: Sequence[str], index: TermIndex, hidden: "Accounts | None"
) -> list[Groups]:
    mentions = mentions_of(scored.posts["text"])
    others = {"hashtag": index.hashtags, "mention": hidden.of_strangers(mentions) if hidden else mentions}
    if not any(scored.column(name).equals(scored.posts["lang"]) for name in by):
        others["language"] = members_of(scored.posts["lang"])
    return [
        Groups.of(kind, kind, members, len(scored.posts))
        for kind, members in others.items()
        if members["value"].count()
    ]


def _topics(scored: ScoredPosts, index: TermIndex, count: int | None) -> Topics | None:
    too_few = len(scored.posts) < _FEWEST_TOPIC_POSTS or len(index.names) < _FEWEST_TOPIC_TERMS
    return (
        None if count == 0 or (count is None and too_few) else find_topics(scored.posts["text"], index, count)
    )


def _topic_rows(scored: ScoredPosts, topics: Topics, groups: Groups, quotes: QuoteSample | None) -> Rows:
    rows = group_shares(scored, groups.posts, groups.groups, groups.names)
    for row, phrases, central in zip(rows, topics.phrases, topics.typical, strict=True):
        texts = scored.posts["text"].gather(central[:30]).unique(maintain_order=True).to_frame()
        texts = texts.sort(~pl.first().str.len_chars().is_between(*_READABLE), maintain_order=True)
        row |= {
            "phrases": phrases,
            "typical": quoted(texts.to_series().head(_TYPICAL_POSTS)) if quotes else [],
        }
    if quotes:
        quotes.request(rows, groups.posts, groups.groups, per_class=4)
    return rows


def _task_figures(
    task: ScoredPosts, by: Sequence[str], timeline: Timeline | None, quotes: QuoteSample
) -> Section:
    """A task has its own posts, since it may read fewer languages than the first."""
    figures = share_figures(task)
    for share, flags in zip(figures["shares"], task.predicted.T, strict=True):
        quotes.request_texts(share, task.posts["text"].gather(np.flatnonzero(flags)[:8]))
    return {"task": task.task, "any_of": task.any_of, "posts": len(task.posts), **figures} | {
        "periods": timeline.over(task.posts["created_at"]).shares(task) if timeline else [],
        "breakdowns": [
            groups.about() | {"rows": group_shares(task, *groups.largest(SHOWN_GROUPS[groups.kind]))}
            for groups in _chosen_groups(task, by)
        ],
    }


def _differences(scored: ScoredPosts, every: Sequence[Groups]) -> Rows:
    found = clear_differences(scored, {place: groups.members() for place, groups in enumerate(every)})
    return [row | {"target": None} | every[row["name"]].about() for row in found]


def _campaigns(scored: ScoredPosts, quoting: bool) -> Rows:
    texts = quoted(pl.Series([campaign["text"] for campaign in scored.campaigns], dtype=pl.String))
    return [
        campaign | {"text": text if quoting else None}
        for campaign, text in zip(scored.campaigns, texts, strict=True)
    ]


def _findings(
    tasks: Sequence[ScoredPosts],
    by: Sequence[str],
    timeline: Timeline | None,
    topic_count: int | None,
    quoting: bool,
    hidden: "Accounts | None",
) -> Section:
    scored, size = tasks[0], len(tasks[0].posts)
    shares, index, quotes = share_figures(scored), index_terms(scored.posts["text"]), QuoteSample(scored)
    posts, labels = scored.predicted.nonzero()
    quotes.request(shares["shares"], posts, labels, per_class=10)
    contrasts, chosen = Contrasts(scored, index, quotes), _chosen_groups(scored, by)
    every = chosen + _other_groups(scored, by, index, hidden)
    figures = shares | {
        "breakdowns": [breakdown_figures(scored, groups, timeline, contrasts, quotes) for groups in every],
        "terms": contrasts.of_classes(),
        "hashtag_network": hashtag_network(scored, index.hashtags, quotes),
    }
    if timeline:
        who = [groups.grouping for groups in every if groups.kind != "hashtag" and not groups.target]
        figures["time"] = time = trend(scored, timeline, who)
        time["terms"] = period_terms(time, timeline, contrasts)
        quotes.request(time["periods"], *timeline.members)
    if topics := _topics(scored, index, topic_count):
        posts, names = np.flatnonzero(topics.assigned >= 0), pl.Series("value", topics.names)
        every.append(Groups("topic", "topic", None, names, posts, topics.assigned[posts], len(names), size))
        figures["topics"] = {
            "rows": _topic_rows(scored, topics, every[-1], quotes if quoting else None),
            "unassigned": size - len(posts),
            "splits": splits(topics.assigned, len(names), chosen, timeline),
        }
    figures["differences"] = _differences(scored, every)
    figures["tasks"] = [_task_figures(task, by, timeline, quotes) for task in tasks[1:]]
    figures["campaigns"] = _campaigns(scored, quoting)
    if quoting:
        figures |= {
            "examples": example_posts(scored),
            "quotes": quotes.fill(timeline.times if timeline else None),
        }
    return figures


def _refuse_idle(needed: str, is_given: bool, **dependents: object) -> None:
    if not is_given and (idle := [name for name, value in dependents.items() if value]):
        raise InputError(f"`{idle[0]}` has no effect without {needed}. Leave it out.")


def report_figures(
    files: Any,
    *,
    model: Model | str | os.PathLike[str] | None = None,
    model_name: str | None = None,
    tasks: str | Sequence[str] | None = None,
    target: Any = None,
    target_column: str | None = None,
    prediction_column: str | None = None,
    reading: ReadOptions | None = None,
    timezone: str | None = None,
    period: Period | None = None,
    by: str | Sequence[str] = (),
    topics: int | None = None,
    quotes: bool = True,
    checked: Any = None,
    label_column: str | None = None,
    label_map: Mapping[str, str] | None = None,
    accounts: Any = None,
    edges: Any = (),
    show_names: bool = False,
    notices: Notices | None = None,
    verbose: bool = False,
    **options: Any,
) -> ReportFigures:
    """Everything that a report says, as a dictionary that can be saved as JSON or given to `write_report`.

    `files` is the posts, scored or not: paths, or a pandas or Polars table. Without a `model`, a scored
    file's own results are used, or the labels in `prediction_column`; other posts get the default model.
    `tasks`, `target` and `target_column` are as in `score`.

    `by` names the columns to compare, `timezone` sets the days, and `period` the step over time. `topics`
    is the number of topics, or 0 for none. With `quotes=False` no post is quoted. `checked` is a labelled
    random sample, which corrects every share; `label_column` and `label_map` apply to it. `accounts` holds
    the stances from `stance`, with more `edges` for their network, and `show_names` names those accounts.
    `options` are the reading options. A section without data has no key.
    """
    reading, notices = ReadOptions.of(reading, timezone=timezone, **options), notices or Notices()
    zone, edges = time_zone(reading.timezone or "UTC"), several(edges)
    _refuse_idle("`accounts`", accounts is not None, edges=edges, show_names=show_names)
    _refuse_idle(
        "`checked`",
        checked is not None,
        label_column=label_column,
        label_map=label_map and not prediction_column,
    )
    if topics is not None:
        check_topic_count(topics, "topics", fewest=0)
    if isinstance(model, str | os.PathLike):
        model_name = model_name or Path(os.fspath(model).removeprefix("bundled:")).absolute().name
    scoring, by = (
        Scoring(model, tasks, target, target_column, prediction_column, label_map),
        list(dict.fromkeys(several(by))),
    )
    if accounts is None:
        stances = None
        every_task = checked_posts(
            files, checked, scoring, reading, notices, by, label_column, label_map, verbose
        )
    else:
        from moodgraph.report.stances import read_accounts

        sheet = None if checked is None else read_sheet(checked, reading, notices, label_column, label_map)
        stances = read_accounts(
            accounts, files, edges or None, sheet.reading_for(files) if sheet else reading, notices
        )
        kept = {name: group_column(stances.posts, name, reading) for name in by}
        every_task = [
            with_sheet(task, sheet, notices)
            for task in gather_posts(stances.frames(), scoring, kept, notices)
        ]
    scored = every_task[0]
    timeline = Timeline.of(scored.posts["created_at"], zone, period)
    _refuse_idle("dated posts", timeline is not None, period=period, timezone=zone != "UTC")
    paths = as_list(files) if is_paths(files) else []
    figures = {
        "files": ["standard input" if str(path) == "-" else path.absolute().name for path in paths],
        "filters": reading.filters(),
        "labels": scored.labels,
        "any_of": scored.any_of,
        "targets": _targets(scored),
        "counts": _counts(scored, notices),
        "unscored_languages": _unscored_languages(scored),
        **_findings(every_task, by, timeline, topics, quotes, None if show_names else stances),
        "stances": stances and stances.figures(show_names),
        "model": _model_figures(scored.model, model_name),
        "prediction_column": prediction_column,
        "notices": notices.lines()[: -len(notices.left_out) or None],
    }
    return ReportFigures({section: content for section, content in figures.items() if content})
