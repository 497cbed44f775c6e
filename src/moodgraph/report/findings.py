"""The sections of a report that analyse the counted posts."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from moodgraph.analysis.checked import share_figures
from moodgraph.analysis.content.examples import example_posts
from moodgraph.analysis.content.networks import hashtag_network
from moodgraph.analysis.content.quotes import QuoteSample, quoted
from moodgraph.analysis.content.term_index import TermIndex, index_terms
from moodgraph.analysis.content.terms import Contrasts, mentions_of
from moodgraph.analysis.content.topics import Topics, find_topics
from moodgraph.analysis.groups import Rows, clear_differences, group_shares, members_of
from moodgraph.analysis.scored_posts import ScoredPosts
from moodgraph.analysis.trend import Timeline, trend
from moodgraph.errors import InputError
from moodgraph.report.breakdowns import SHOWN_GROUPS, Groups, breakdown_figures, period_terms, splits

if TYPE_CHECKING:
    from moodgraph.report.stances import Accounts

Section = dict[str, Any]

_FEWEST_TOPIC_POSTS, _FEWEST_TOPIC_TERMS = 100, 50
_TYPICAL_POSTS, _READABLE = 2, (40, 240)  # for each topic; characters
_MOST_SPLIT_TARGETS = 8


def targets_of(scored: ScoredPosts) -> list[str]:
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
    size, targets, found = len(scored.posts), targets_of(scored), []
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


def findings(
    tasks: Sequence[ScoredPosts],
    by: Sequence[str],
    timeline: Timeline | None,
    topic_count: int | None,
    quoting: bool,
    hidden: "Accounts | None",
) -> Section:
    """The sections, for the first of the `tasks` and then the rest. `hidden` accounts are not named."""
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
