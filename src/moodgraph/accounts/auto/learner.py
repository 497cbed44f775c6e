"""The two stages together."""

from functools import cache, partial

import numpy as np

from moodgraph.accounts.auto.opinions import Panel
from moodgraph.accounts.auto.stacking import Stack
from moodgraph.accounts.auto.views import View, text_views
from moodgraph.accounts.evidence import Evidence
from moodgraph.accounts.settings import Settings
from moodgraph.accounts.task import Known, Learner, Verdict

# Full balance calls the rare classes too often for the best macro F1.
_BALANCE = 0.7
_MOST_STACKED = 20_000
# With few labels the luck of the folds matters, and a small network can afford to average it away.
_ROUNDS = 3
_FEW_LABELS = 1000
_SMALL_NETWORK = 1_000_000  # accounts, posts and edges together


def _round(evidence: Evidence, text: dict[str, View], known: Known, balance: float, seed: int) -> Verdict:
    wrote, linked = evidence.word_totals > 0, evidence.neighbours > 0
    # An account is judged by a stack that uses only what the account has.
    groups = [
        ({"text", "edges", "both"}, wrote & linked, wrote & linked),
        ({"text"}, wrote & ~linked, wrote),
        ({"edges"}, linked & ~wrote, linked),
    ]
    opinions = Panel(evidence, text, known, seed).consult()
    rates = (1 - balance) * np.log(known.counts() + 0.5).astype(np.float32)
    logits = np.tile(rates, (evidence.size, 1))
    held_out = logits.copy()
    for needs, judged, able in groups:
        if not judged.any():
            continue
        teachers = np.flatnonzero(able[known.rows]) if able[known.rows].any() else np.arange(len(known))
        teachers = np.random.default_rng(seed).permutation(teachers)[:_MOST_STACKED]
        usable = [opinion for opinion in opinions.by_name.values() if opinion.needs in needs]
        activity = [row for kind, rows in opinions.activity.items() if kind in needs for row in rows]
        stack = Stack(usable, activity, known.take(teachers), balance, seed)
        logits[judged], unseen = stack.judge(np.flatnonzero(judged))
        held_out[judged] = logits[judged]
        taught = known.rows[teachers]
        held_out[taught[judged[taught]]] = unseen[judged[taught]]
    return Verdict(logits, held_out[known.rows], opinions.relation_weights)


def auto(evidence: Evidence, settings: Settings) -> Learner:
    text = cache(partial(text_views, evidence))
    size = evidence.size + len(evidence.authors) + sum(edges.nnz for edges in evidence.relations.values())

    def fit(known: Known) -> Verdict:
        count = _ROUNDS if len(known) < _FEW_LABELS and size < _SMALL_NETWORK else 1
        seeds = range(settings.seed, settings.seed + count)
        rounds = [_round(evidence, text(seed), known, _BALANCE * settings.balance, seed) for seed in seeds]
        return Verdict(
            np.mean([one.logits for one in rounds], axis=0),
            np.mean(np.array([one.held_out for one in rounds]), axis=0),
            {name: sum(one.relation_weights[name] for one in rounds) / count for name in evidence.relations},
        )

    return fit
