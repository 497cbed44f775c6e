"""Everything that a report says, as JSON. The page and the tables are made from this alone."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from moodgraph import display
from moodgraph.analysis.checked import checked_posts, with_sheet
from moodgraph.analysis.content.topics import check_topic_count
from moodgraph.analysis.evaluation import shares_table
from moodgraph.analysis.groups import Rows
from moodgraph.analysis.scored_posts import REPEATS, REPOSTS, ScoredPosts, Scoring, gather_posts, group_column
from moodgraph.analysis.sheets import read_sheet
from moodgraph.analysis.trend import Period, Timeline
from moodgraph.errors import InputError
from moodgraph.io import Notices, ReadOptions, is_paths
from moodgraph.io.files import as_list
from moodgraph.io.options import several
from moodgraph.io.schema.zones import time_zone
from moodgraph.report.breakdowns import SHOWN_GROUPS
from moodgraph.report.findings import Section, findings, targets_of
from moodgraph.scoring.model import Model
from moodgraph.scoring.results import UNKNOWN_LANGUAGE
from moodgraph.scoring.tally import unscored_languages_notice
from moodgraph.text.languages import identify_texts

_MOST_PRINTED_LABELS = 8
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
    scoring = Scoring(model, tasks, target, target_column, prediction_column, label_map)
    by = list(dict.fromkeys(several(by)))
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
        "targets": targets_of(scored),
        "counts": _counts(scored, notices),
        "unscored_languages": _unscored_languages(scored),
        **findings(every_task, by, timeline, topics, quotes, None if show_names else stances),
        "stances": stances and stances.figures(show_names),
        "model": _model_figures(scored.model, model_name),
        "prediction_column": prediction_column,
        "notices": notices.lines()[: -len(notices.left_out) or None],
    }
    return ReportFigures({section: content for section, content in figures.items() if content})
