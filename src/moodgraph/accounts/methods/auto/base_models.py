"""The first stage: many cheap models, none of which scores an account after seeing its label."""

from dataclasses import dataclass, field

import numpy as np

from moodgraph.accounts.data.graph import AccountGraph
from moodgraph.accounts.methods.auto.ridge import ridge_scores
from moodgraph.accounts.methods.auto.spreading import neighbour_mean, propagate_labels, weigh_relations
from moodgraph.accounts.methods.auto.views import View, graph_views
from moodgraph.accounts.methods.base import Labelled
from moodgraph.arrays import Floats, Ints, softmax

FOLDS = 5
_MOST_SELF_TRAINED = 50_000
_GUESS_WEIGHT = 0.3
# Relations beyond these, the lightest, count only in the sum of all relations.
_MOST_RELATIONS_APART = 8


@dataclass
class BaseScore:
    """By account and class. `needs` is "text", "edges" or "both"; `trusted` ones count from the start."""

    scores: Floats
    needs: str
    trusted: bool = True


@dataclass
class BaseScores:
    by_name: dict[str, BaseScore] = field(default_factory=dict)
    activity: dict[str, list[Floats]] = field(default_factory=lambda: {"text": [], "edges": []})
    relation_weights: dict[str, float] = field(default_factory=dict)


class BaseModels:
    """Works on arrays by account, fold and class. In a fold, the labels of that fold are unknown."""

    def __init__(self, graph: AccountGraph, text: dict[str, View], known: Labelled, seed: int) -> None:
        self.graph, self.text, self.known, self.seed = graph, text, known, seed
        self.random = np.random.default_rng(seed)
        self.fold = self.random.integers(FOLDS, size=graph.size)
        self.fold[known.rows] = known.folds(FOLDS, seed)
        self.visible = (self.fold[known.rows, None] != np.arange(FOLDS)).astype(np.float32)
        self.labels = np.repeat(known.one_hot()[:, None], FOLDS, axis=1)
        self.voters = (np.arange(graph.size) < graph.subjects).astype(np.float32)
        self.read = {name: text[name] for name in ("vectors", "feelings") if name in text}
        self.found = BaseScores()

    def _record(self, name: str, scores: Floats, needs: str, trusted: bool = True) -> Floats:
        merged = np.einsum("afc->ac", scores) / FOLDS
        merged[self.known.rows] = scores[self.known.rows, self.fold[self.known.rows]]
        self.found.by_name[name] = BaseScore(merged, needs, trusted)
        return scores

    def _fit(self, name: str, views: list[View], needs: str) -> Floats:
        return self._record(name, ridge_scores(views, self.known.rows, self.labels, self.visible), needs)

    def _with_labels(self, scores: Floats, labels: Floats) -> Floats:
        rows, mixed = self.known.rows, scores * self.voters[:, None, None]
        mixed[rows] = np.where(self.visible[:, :, None], labels, mixed[rows])
        return mixed

    def _balanced_labels(self) -> Floats:
        labels = self.known.one_hot() * self.known.weights(1)[:, None]
        centred: Floats = labels - labels.mean(axis=1, keepdims=True)
        return centred.astype(np.float32)

    def _weigh_relations(self) -> dict[str, float]:
        """By the labels and, since those may be few, by what the text says of the other accounts."""
        wrote = self.graph.word_totals > 0
        scores = self.found.by_name["topics"].scores + self.found.by_name["phrases"].scores
        scores = (scores - scores[wrote].sum(axis=0) / max(int(wrote.sum()), 1)) * wrote[:, None]
        labels = self.known.one_hot()
        scores[self.known.rows] = labels - labels.mean(axis=0)
        return weigh_relations(self.graph.relations, scores)

    def _standardised(self, scores: Floats) -> Floats:
        rows = self.known.rows
        size = float(np.sqrt(np.mean(scores[rows, self.fold[rows]] ** 2)))
        return scores / max(size, 1e-3)

    def _fit_graph(self, topics: Floats) -> tuple[list[View], Floats]:
        """Returns the views for a second round, and a first guess at every account, as logits."""
        weights = self.found.relation_weights = self._weigh_relations()
        apart = sorted(weights, key=weights.__getitem__, reverse=True)[:_MOST_RELATIONS_APART]
        links = self.graph.links(weights)
        weighted = [self.graph.relations[name] * np.float32(weights[name]) for name in apart]
        by_name = graph_views(links, weighted, self.text["words"].rows, self.seed)
        del weighted
        if self.read:
            heard = np.column_stack(
                [neighbour_mean(links, view.rows, self.voters) for view in self.read.values()]
            )
            by_name["neighbours' posts"] = View(heard)

        guess = 0.3 * self._standardised(topics)
        for name, view in by_name.items():
            scores = self._fit(name, [view], "edges")
            if name == "neighbours' topics":
                guess += 0.5 * self._standardised(scores)
        views = [self.text["phrases"], self.text["topics"], *self.read.values(), *by_name.values()]
        joint = self._fit("joint", views, "both")

        votes = self._with_labels(joint, self.labels - 1 / self.known.classes)
        near = self._record("one hop", neighbour_mean(links, votes, self.voters), "edges")
        self._record("two hops", neighbour_mean(links, near), "edges")
        for name in apart:
            edges = self.graph.relations[name]
            for way, ahead, back in [("out", edges, edges.T), ("in", edges.T, edges)]:
                heard = neighbour_mean(back, votes, self.voters)
                self._record(f"{name}, {way}, one hop", heard, "edges", trusted=False)
                self._record(f"{name}, {way}, two hops", neighbour_mean(ahead, heard), "edges", trusted=False)
                self.found.activity["edges"].append(ahead.sum(axis=1))

        seeds = self._with_labels(np.zeros_like(joint), self._balanced_labels()[:, None])
        spread = self._record("propagation", propagate_labels(links, seeds), "edges")
        for weight, scores in [(1, joint), (0.5, near), (0.5, spread)]:
            guess += weight * self._standardised(scores)
        return views, guess

    def _self_training_rows(self) -> Ints:
        """The accounts that self-training learns from: the labelled first, then a sample of the rest."""
        order = self.random.random(self.graph.subjects)
        order[self.known.rows] -= 1
        return np.sort(np.argsort(order)[:_MOST_SELF_TRAINED])

    def _self_train(self, views: dict[str, list[View]], guess: Floats) -> None:
        """Learn again from the guesses. Each account is scored in the fold that left its own guess out."""
        rows, everyone = self._self_training_rows(), np.arange(self.graph.size)
        wanted = self._with_labels(softmax(guess), self.labels)[rows]
        sure = np.where(np.isin(rows, self.known.rows), 1, _GUESS_WEIGHT)
        weights = (sure[:, None] * (self.fold[rows, None] != np.arange(FOLDS))).astype(np.float32)
        for needs, joined in views.items():
            scores = ridge_scores(joined, rows, wanted, weights, steps=6)
            self.found.by_name[f"self-trained, {needs}"] = BaseScore(scores[everyone, self.fold], needs)

    def fit(self) -> BaseScores:
        graph = self.graph
        reposts = np.bincount(graph.authors[graph.reposts], minlength=graph.size)
        counts = [graph.posts, reposts, graph.posts - reposts, graph.word_totals]
        self.found.activity["text"] = [count.astype(np.float32) for count in counts]
        phrases = self._fit("phrases", [self.text["phrases"]], "text")
        topics = self._fit("topics", [self.text["topics"]], "text")
        self._fit("hashtags", [self.text["hashtags"]], "text")
        for name, view in self.read.items():
            self._fit(name, [view], "text")
        second_round = {"text": [self.text["phrases"], *self.read.values()]}
        if self.read:
            topics = self._fit("all text", [self.text["topics"], *second_round["text"]], "text")
        if graph.relations:
            second_round["both"], guess = self._fit_graph(topics)
        else:
            guess = self._standardised(phrases) + self._standardised(topics)
        self._self_train(second_round, guess)
        return self.found
