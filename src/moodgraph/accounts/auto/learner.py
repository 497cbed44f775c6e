"""The two stages together."""

import numpy as np

from moodgraph.accounts.auto.opinions import Panel
from moodgraph.accounts.auto.stacking import Stack
from moodgraph.accounts.auto.views import text_views
from moodgraph.accounts.evidence import Evidence
from moodgraph.accounts.settings import Settings
from moodgraph.accounts.task import Known, Learner, Verdict

# Full balance calls the rare classes too often for the best macro F1.
_BALANCE = 0.7
_MOST_STACKED = 20_000


def auto(evidence: Evidence, settings: Settings) -> Learner:
    text = text_views(evidence, settings.seed)
    wrote, linked = evidence.word_totals > 0, evidence.neighbours > 0
    # An account is judged by a stack that uses only what the account has.
    groups = [
        ({"text", "edges", "both"}, wrote & linked, wrote & linked),
        ({"text"}, wrote & ~linked, wrote),
        ({"edges"}, linked & ~wrote, linked),
    ]

    def fit(known: Known) -> Verdict:
        opinions = Panel(evidence, text, known, settings.seed).consult()
        balance = _BALANCE * settings.balance
        rates = (1 - balance) * np.log(known.counts() + 0.5).astype(np.float32)
        logits = np.tile(rates, (evidence.size, 1))
        held_out = logits.copy()
        for needs, judged, able in groups:
            if not judged.any():
                continue
            teachers = np.flatnonzero(able[known.rows]) if able[known.rows].any() else np.arange(len(known))
            teachers = np.random.default_rng(settings.seed).permutation(teachers)[:_MOST_STACKED]
            usable = [opinion for opinion in opinions.by_name.values() if opinion.needs in needs]
            activity = [row for kind, rows in opinions.activity.items() if kind in needs for row in rows]
            stack = Stack(usable, activity, known.take(teachers), balance, settings.seed)
            logits[judged], unseen = stack.judge(np.flatnonzero(judged))
            held_out[judged] = logits[judged]
            taught = known.rows[teachers]
            held_out[taught[judged[taught]]] = unseen[judged[taught]]
        return Verdict(logits, held_out[known.rows], opinions.relation_weights)

    return fit
