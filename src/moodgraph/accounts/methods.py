"""The account methods, by name. Each imports only the libraries that it uses."""

from moodgraph.accounts.evidence import Evidence
from moodgraph.accounts.settings import METHODS, Settings, check_choice
from moodgraph.accounts.task import Learner
from moodgraph.errors import needs_extra


def prepare(method: str, evidence: Evidence, settings: Settings) -> Learner:
    check_choice("method", method, METHODS)
    with needs_extra("train"):
        if method == "auto":
            from moodgraph.accounts.auto.learner import auto

            return auto(evidence, settings)
        if method == "agn-tsa":
            from moodgraph.accounts.paper.agn_tsa import agn_tsa

            return agn_tsa(evidence, settings)
        from moodgraph.accounts.paper import comparisons

        linear = {
            "text-only": comparisons.text_only,
            "graph-only": comparisons.graph_only,
            "decision-fusion": comparisons.decision_fusion,
        }
        if method in linear:
            return linear[method](evidence, settings)
        return comparisons.classical(method, evidence, settings)
