"""The words, hashtags and mentions of all the posts, and the ones that set a class apart."""

from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from moodgraph.analysis.groups import Rows
from moodgraph.analysis.scored_posts import ScoredPosts
from moodgraph.features.graph import Kind, kind_of
from moodgraph.scoring.parallel import chunks, default_threads, in_order
from moodgraph.scoring.results import polar_labels
from moodgraph.text.normalise import MENTION_PATTERN
from moodgraph.text.spelling import spell
from moodgraph.text.tokens import split

MOST_TERMS = 15
_LONGEST_TERM = 60
# They carry sentiment, so models keep them, but they do not say what it is about.
_FILLERS = frozenset(
    """not no nor never but so very too just even still only also any all some more much can could would
    should must if because when while where why what how out up off over""".split()  # noqa: SIM905
)
_FEWEST_POSTS = 2
_SMALLEST_Z = 1.0
_PRIOR = 0.25  # the weight of a term's overall rate, as a share of the posts compared


class Terms(NamedTuple):
    counts: pl.DataFrame  # term, class, posts
    hashtags: pl.DataFrame  # post, value
    mentions: pl.DataFrame  # post, value


def _is_term(token: str) -> bool:
    """A hashtag, emoji or keyword; not a number, nor a stop word with or without its 's."""
    if len(token) > _LONGEST_TERM or token.lstrip("#").isdigit() or (len(token) == 1 and token.isascii()):
        return False
    words = (word for word in spell(token) if word not in _FILLERS)
    return any(kind_of(word) in (Kind.KEYWORD, Kind.HASHTAG) for word in words)


def _terms_of(opinions: ScoredPosts, part: tuple[int, pl.Series]) -> Terms:
    first, texts = part
    tokens = split(texts)
    typed = pl.Series(tokens.words, dtype=pl.String)
    lower = typed.str.to_lowercase()
    terms = lower.unique().sort()
    posts = tokens.posts() + np.int32(first)
    pairs = pl.DataFrame({"post": posts, "term": terms.search_sorted(lower).gather(tokens.ids)}).unique()
    counts = pairs.select("term", pl.Series("class", opinions.classes[pairs["post"].to_numpy()]))
    counts = counts.group_by("term", "class").len("posts")

    tagged = np.flatnonzero(typed.str.contains(r"^#.*\pL").to_numpy()[tokens.ids])
    hashtags = pl.DataFrame({"post": posts[tagged], "value": typed.gather(tokens.ids[tagged])})
    text = pl.col("text")
    handles = text.str.replace_all(r"https?://\S+", " ").str.extract_all(rf"(?-u:\B)(?:{MENTION_PATTERN})")
    mentions = (
        texts.to_frame("text").with_row_index("post", first).filter(text.str.contains("@", literal=True))
    )
    return Terms(
        counts.with_columns(term=terms.gather(counts["term"])),
        hashtags,
        mentions.select("post", value=handles).explode("value", empty_as_null=False),
    )


def find_terms(opinions: ScoredPosts) -> Terms:
    texts, threads = opinions.posts["text"], default_threads()
    parts = chunks(texts, texts.str.len_bytes().to_numpy().astype(np.int64), threads)
    firsts = np.cumsum([0, *map(len, parts)]).tolist()
    found = in_order(partial(_terms_of, opinions), zip(firsts, parts, strict=False), threads)
    counts, hashtags, mentions = (pl.concat(frames) for frames in zip(*found, strict=True))
    return Terms(counts.group_by("term", "class").agg(pl.col("posts").sum()), hashtags, mentions)


def _setting_apart(counts: pl.DataFrame, own: int, others: list[int], sizes: list[int]) -> Rows:
    """By the z-score of the log odds with an informative prior ("Fightin' Words", Monroe et al. 2008)."""
    size, other_size = sizes[own], sum(sizes[other] for other in others)
    if not size or not other_size:
        return []
    here, there, posts = pl.col("posts"), pl.col("other_posts"), pl.col("posts").cast(pl.Int64)
    table = (
        counts.group_by("term")
        .agg(
            posts=(posts * (pl.col("class") == own)).sum(),
            other_posts=(posts * pl.col("class").is_in(others)).sum(),
        )
        .filter(here >= _FEWEST_POSTS)
    )
    total = size + other_size
    weight = min(_PRIOR * total, 500)
    rate = (here + there) / (total + 1)
    cells = [
        used + weight * chance
        for count, among in ((here, size), (there, other_size))
        for used, chance in ((count, rate), (among - count, 1 - rate))
    ]
    z = (cells[0] * cells[3] / (cells[1] * cells[2])).log() / pl.sum_horizontal(
        1 / cell for cell in cells
    ).sqrt()
    ranked = table.with_columns(share=here / size, other_share=there / other_size, z=z.round(3))
    ranked = ranked.filter(pl.col("z") >= _SMALLEST_Z).sort("z", "term", descending=[True, False])
    return [row for row in ranked.head(50 * MOST_TERMS).to_dicts() if _is_term(row["term"])]


def distinctive_terms(opinions: ScoredPosts, counts: pl.DataFrame) -> Rows:
    """Negative against positive and back, or for other labels each against all the rest.

    Each row's `against` names the other class, and is null for all the rest.
    """
    labels, everyone = opinions.labels, range(len(opinions.labels))
    sizes = np.bincount(opinions.classes, minlength=len(labels)).tolist()
    contests = [(own, [other for other in everyone if other != own]) for own in everyone]
    if (poles := polar_labels(labels)) and sizes[poles[0]] and sizes[poles[1]]:
        contests = [(poles[1], [poles[0]]), (poles[0], [poles[1]])]
    rows = []
    for own, others in contests:
        sides = {"label": labels[own], "against": labels[others[0]] if len(others) == 1 else None}
        for kind, is_tag in ("word", False), ("hashtag", True):
            of_kind = counts.filter(pl.col("term").str.starts_with("#") == is_tag)
            found = _setting_apart(of_kind, own, others, sizes)[:MOST_TERMS]
            rows += [sides | {"kind": kind} | row for row in found]
    return rows
