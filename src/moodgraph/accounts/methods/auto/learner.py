"""The two stages together."""

from functools import cache

import numpy as np

from moodgraph.accounts.data.graph import AccountGraph
from moodgraph.accounts.methods.auto.base_models import BaseModels
from moodgraph.accounts.methods.auto.post_model import model_views
from moodgraph.accounts.methods.auto.stacking import Stack
from moodgraph.accounts.methods.auto.views import View, text_views
from moodgraph.accounts.methods.base import Fit, Labelled, Learner
from moodgraph.accounts.settings import Settings

# Full balance calls the rare classes too often for the best macro F1.
_BALANCE = 0.7
_MOST_STACKED = 20_000
# With few labels the luck of the folds matters, and a small network can afford to average it away.
_ROUNDS = 3
_FEW_LABELS = 1000
_SMALL_NETWORK = 1_000_000  # accounts, posts and edges together


def _round(graph: AccountGraph, text: dict[str, View], known: Labelled, balance: float, seed: int) -> Fit:
    wrote, linked = graph.word_totals > 0, graph.neighbours > 0
    # An account is scored by a stack that uses only what the account has.
    groups = [
        ({"text", "edges", "both"}, wrote & linked, wrote & linked),
        ({"text"}, wrote & ~linked, wrote),
        ({"edges"}, linked & ~wrote, linked),
    ]
    bases = BaseModels(graph, text, known, seed).fit()
    rates = (1 - balance) * np.log(known.counts() + 0.5).astype(np.float32)
    logits = np.tile(rates, (graph.size, 1))
    held_out = logits.copy()
    for needs, members, able in groups:
        if not members.any():
            continue
        training = np.flatnonzero(able[known.rows]) if able[known.rows].any() else np.arange(len(known))
        training = np.random.default_rng(seed).permutation(training)[:_MOST_STACKED]
        usable = [base for base in bases.by_name.values() if base.needs in needs]
        activity = [row for kind, rows in bases.activity.items() if kind in needs for row in rows]
        stack = Stack(usable, activity, known.take(training), balance, seed)
        logits[members], unseen = stack.predict(np.flatnonzero(members))
        held_out[members] = logits[members]
        rows = known.rows[training]
        held_out[rows[members[rows]]] = unseen[members[rows]]
    return Fit(logits, held_out[known.rows], bases.relation_weights)


def auto(graph: AccountGraph, settings: Settings) -> Learner:
    read = model_views(graph, settings.target, settings.post_vectors)
    text = cache(lambda seed: text_views(graph, seed) | read)
    size = graph.size + len(graph.authors) + sum(edges.nnz for edges in graph.relations.values())

    def fit(known: Labelled) -> Fit:
        count = _ROUNDS if len(known) < _FEW_LABELS and size < _SMALL_NETWORK else 1
        seeds = range(settings.seed, settings.seed + count)
        rounds = [_round(graph, text(seed), known, _BALANCE * settings.balance, seed) for seed in seeds]
        return Fit(
            np.mean([one.logits for one in rounds], axis=0),
            np.mean(np.array([one.held_out for one in rounds]), axis=0),
            {name: sum(one.relation_weights[name] for one in rounds) / count for name in graph.relations},
        )

    return fit
