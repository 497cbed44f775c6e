"""The first stage: many cheap opinions on each account, none of which has seen that account's label."""

from dataclasses import dataclass, field

import numpy as np

from moodgraph.accounts.auto.ridge import ridge_scores
from moodgraph.accounts.auto.spreading import neighbour_mean, propagate_labels, weigh_relations
from moodgraph.accounts.auto.views import View, graph_views
from moodgraph.accounts.evidence import Evidence
from moodgraph.accounts.task import Known
from moodgraph.arrays import Floats, Ints, softmax

FOLDS = 5
_MOST_PUPILS = 50_000
_GUESS_WEIGHT = 0.3
# Relations beyond these, the lightest, count only in the sum of all relations.
_MOST_RELATIONS_APART = 8


@dataclass
class Opinion:
    """Scores by account and class. `needs` is "text", "edges" or "both"; `trusted` ones start with a say."""

    scores: Floats
    needs: str
    trusted: bool = True


@dataclass
class Opinions:
    by_name: dict[str, Opinion] = field(default_factory=dict)
    activity: dict[str, list[Floats]] = field(default_factory=lambda: {"text": [], "edges": []})
    relation_weights: dict[str, float] = field(default_factory=dict)


class Panel:
    """Works on arrays by account, fold and class. In a fold, the labels of that fold are unknown."""

    def __init__(self, evidence: Evidence, text: dict[str, View], known: Known, seed: int) -> None:
        self.evidence, self.text, self.known, self.seed = evidence, text, known, seed
        self.random = np.random.default_rng(seed)
        self.fold = self.random.integers(FOLDS, size=evidence.size)
        self.fold[known.rows] = known.folds(FOLDS, seed)
        self.visible = (self.fold[known.rows, None] != np.arange(FOLDS)).astype(np.float32)
        self.labels = np.repeat(known.one_hot()[:, None], FOLDS, axis=1)
        self.voters = (np.arange(evidence.size) < evidence.subjects).astype(np.float32)
        self.opinions = Opinions()

    def _record(self, name: str, scores: Floats, needs: str, trusted: bool = True) -> Floats:
        merged = np.einsum("afc->ac", scores) / FOLDS
        merged[self.known.rows] = scores[self.known.rows, self.fold[self.known.rows]]
        self.opinions.by_name[name] = Opinion(merged, needs, trusted)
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
        wrote = self.evidence.word_totals > 0
        scores = self.opinions.by_name["topics"].scores + self.opinions.by_name["phrases"].scores
        scores = (scores - scores[wrote].sum(axis=0) / max(int(wrote.sum()), 1)) * wrote[:, None]
        labels = self.known.one_hot()
        scores[self.known.rows] = labels - labels.mean(axis=0)
        return weigh_relations(self.evidence.relations, scores)

    def _standardised(self, scores: Floats) -> Floats:
        rows = self.known.rows
        size = float(np.sqrt(np.mean(scores[rows, self.fold[rows]] ** 2)))
        return scores / max(size, 1e-3)

    def _consult_graph(self, topics: Floats) -> tuple[list[View], Floats]:
        """Returns the views for a second round, and a first guess at every account, as logits."""
        weights = self.opinions.relation_weights = self._weigh_relations()
        apart = sorted(weights, key=weights.__getitem__, reverse=True)[:_MOST_RELATIONS_APART]
        links = self.evidence.links(weights)
        weighted = [self.evidence.relations[name] * np.float32(weights[name]) for name in apart]
        graph = graph_views(links, weighted, self.text["words"].rows, self.seed)
        del weighted

        guess = 0.3 * self._standardised(topics)
        for name, view in graph.items():
            scores = self._fit(name, [view], "edges")
            if name == "neighbours' topics":
                guess += 0.5 * self._standardised(scores)
        views = [self.text["phrases"], self.text["topics"], *graph.values()]
        joint = self._fit("joint", views, "both")

        votes = self._with_labels(joint, self.labels - 1 / self.known.classes)
        near = self._record("one hop", neighbour_mean(links, votes, self.voters), "edges")
        self._record("two hops", neighbour_mean(links, near), "edges")
        for name in apart:
            edges = self.evidence.relations[name]
            for way, ahead, back in [("out", edges, edges.T), ("in", edges.T, edges)]:
                heard = neighbour_mean(back, votes, self.voters)
                self._record(f"{name}, {way}, one hop", heard, "edges", trusted=False)
                self._record(f"{name}, {way}, two hops", neighbour_mean(ahead, heard), "edges", trusted=False)
                self.opinions.activity["edges"].append(ahead.sum(axis=1))

        seeds = self._with_labels(np.zeros_like(joint), self._balanced_labels()[:, None])
        spread = self._record("propagation", propagate_labels(links, seeds), "edges")
        for share, scores in [(1, joint), (0.5, near), (0.5, spread)]:
            guess += share * self._standardised(scores)
        return views, guess

    def _pupils(self) -> Ints:
        """The accounts that self-training learns from: the labelled first, then a sample of the rest."""
        order = self.random.random(self.evidence.subjects)
        order[self.known.rows] -= 1
        return np.sort(np.argsort(order)[:_MOST_PUPILS])

    def _self_train(self, views: dict[str, list[View]], guess: Floats) -> None:
        """Learn again from the guesses. Each account is scored in the fold that left its own guess out."""
        pupils, everyone = self._pupils(), np.arange(self.evidence.size)
        shares = self._with_labels(softmax(guess), self.labels)[pupils]
        sure = np.where(np.isin(pupils, self.known.rows), 1, _GUESS_WEIGHT)
        weights = (sure[:, None] * (self.fold[pupils, None] != np.arange(FOLDS))).astype(np.float32)
        for needs, joined in views.items():
            scores = ridge_scores(joined, pupils, shares, weights, steps=6)
            self.opinions.by_name[f"self-trained, {needs}"] = Opinion(scores[everyone, self.fold], needs)

    def consult(self) -> Opinions:
        evidence = self.evidence
        reposts = np.bincount(evidence.authors[evidence.reposts], minlength=evidence.size)
        counts = [evidence.posts, reposts, evidence.posts - reposts, evidence.word_totals]
        self.opinions.activity["text"] = [count.astype(np.float32) for count in counts]
        phrases = self._fit("phrases", [self.text["phrases"]], "text")
        topics = self._fit("topics", [self.text["topics"]], "text")
        self._fit("hashtags", [self.text["hashtags"]], "text")
        second_round = {"text": [self.text["phrases"]]}
        if evidence.relations:
            second_round["both"], guess = self._consult_graph(topics)
        else:
            guess = self._standardised(phrases) + self._standardised(topics)
        self._self_train(second_round, guess)
        return self.opinions
