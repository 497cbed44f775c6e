"""What the bundled post model knows of each account: its posts' vectors, and their feeling toward targets."""

import re
from collections.abc import Callable

import numpy as np
import polars as pl

from moodgraph.accounts.data.graph import AccountGraph
from moodgraph.accounts.data.matrices import tally
from moodgraph.accounts.methods.auto.views import View
from moodgraph.arrays import Floats, Ints
from moodgraph.errors import InputError
from moodgraph.scoring.model import TARGET_MODEL, as_model
from moodgraph.scoring.targets import Target, TargetOption, parse_targets

# The model reads a few hundred posts a second, far fewer than any other step.
_MOST_POSTS = 20_000
_MOST_POSTS_EACH = 4


def _chosen(graph: AccountGraph, among: Ints) -> Ints:
    """The same number of posts, at least one, from each account that has so many; its own before reposts."""
    posts = pl.DataFrame({"post": among, "author": graph.authors[among], "repost": graph.reposts[among]})
    posts = posts.sort("repost", graph.texts.gather(among).hash())
    place = posts.select(pl.int_range(pl.len()).over("author")).to_series().to_numpy()
    each = np.searchsorted(np.bincount(place).cumsum(), _MOST_POSTS, side="right")
    return posts["post"].to_numpy()[place < np.clip(each, 1, _MOST_POSTS_EACH)]


def _sums(graph: AccountGraph, texts: pl.Series, read: Callable[[pl.Series], Floats]) -> Floats:
    """Each account's sum of what is `read` from some of its `texts` that are not null, less the mean."""
    posts = _chosen(graph, texts.is_not_null().arg_true().to_numpy())
    distinct = texts.gather(posts).unique().sort()
    places = distinct.search_sorted(texts.gather(posts)).to_numpy()
    rows = np.ma.masked_invalid(read(distinct))
    centred = (rows - rows.mean(axis=0)).filled(0).astype(np.float32)
    sums: Floats = tally(graph.authors[posts], places, (graph.size, len(distinct))) @ centred
    return sums


def _post_vectors(graph: AccountGraph) -> Floats:
    """The direction in which each account's posts differ from the rest."""
    if not graph.tokens.words:
        raise InputError("The posts hold no words, so they have no vectors. Leave out `post_vectors`.")
    sums = _sums(graph, graph.texts, as_model(TARGET_MODEL).vectors)
    directions: Floats = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-9)
    return directions


def _with_handle(target: Target, texts: pl.Series) -> Target:
    """Posts often name a target only by a longer handle, such as @TeamAcme. The commonest is an alias."""
    name = re.sub(r"\W", "", target.spellings[0])
    if len(name) < 4:
        return target
    handles = texts.str.extract(rf"(?i)\B(@\w*{name}\w*)").drop_nulls().str.to_lowercase()
    return Target(target.name, (*target.aliases, *handles.mode().sort().head(1)))


def _feeling(graph: AccountGraph, target: Target) -> Floats:
    named = _with_handle(target, graph.texts).named_in(graph.texts)
    if named.null_count() == len(named):
        raise InputError(
            f"No post names the target {target.name!r}. "
            "Give `target` the names that the posts use, as in Acme=@acme,AcmeCorp."
        )
    model = as_model(TARGET_MODEL)
    sums = _sums(graph, named, lambda texts: model.probabilities(texts, target=[target.name] * len(texts)))
    counts = np.bincount(graph.authors[named.is_not_null().to_numpy()], minlength=graph.size)[:, None]
    means = sums / (np.minimum(counts, _MOST_POSTS_EACH) + 0.5)
    return np.column_stack([2 * means, 0.5 * (counts > 0)]).astype(np.float32)


def _feelings(graph: AccountGraph, targets: TargetOption) -> Floats:
    """For each target, how each account's feeling differs from the rest, and whether it shows one."""
    return np.column_stack([_feeling(graph, target) for target in parse_targets(targets)])


def model_views(graph: AccountGraph, targets: TargetOption | None, vectors: bool) -> dict[str, View]:
    """A target brings the vectors with it, unless the accounts are too many to read."""
    views = {} if targets is None else {"feelings": View(_feelings(graph, targets))}
    if vectors or (views and np.count_nonzero(graph.posts) <= _MOST_POSTS):
        views["vectors"] = View(_post_vectors(graph))
    return views
