"""The account methods, by name. Each imports only the libraries that it uses."""

from moodgraph.accounts.data.graph import AccountGraph
from moodgraph.accounts.methods.base import Learner
from moodgraph.accounts.settings import Settings
from moodgraph.errors import needs_extra


def prepare(method: str, graph: AccountGraph, settings: Settings) -> Learner:
    with needs_extra("train"):
        if method == "auto":
            from moodgraph.accounts.methods.auto.learner import auto

            return auto(graph, settings)
        if method == "agn-tsa":
            from moodgraph.accounts.methods.paper.agn_tsa import agn_tsa

            return agn_tsa(graph, settings)
        from moodgraph.accounts.methods.paper import baselines

        linear = {
            "text-only": baselines.text_only,
            "graph-only": baselines.graph_only,
            "decision-fusion": baselines.decision_fusion,
        }
        if method in linear:
            return linear[method](graph, settings)
        return baselines.classical(method, graph, settings)
