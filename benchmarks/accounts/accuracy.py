"""Macro F1 of the account methods: stratified 5-fold, learning from 80% and from 5% of the labels.

python -m benchmarks.accounts.accuracy [--methods A,B] [--seeds 0,1,2] [--target]
"""

import argparse
from collections import defaultdict
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from benchmarks.accounts.data import SETS, load, splits
from benchmarks.common import print_table
from moodgraph.accounts.data.matrices import side_by_side, tf_idf
from moodgraph.accounts.methods.paper.baselines import classifier
from moodgraph.accounts.methods.registry import prepare
from moodgraph.accounts.prediction import predict
from moodgraph.accounts.settings import Settings
from moodgraph.stats.metrics import measure

SHARES = (0.8, 0.05)
TARGETS = {"twiusd_biden": "Biden", "twiusd_trump": "Trump"}


def linear_fusion(graph):
    """Logistic regression on words, neighbours, the neighbours' words and 32 components of the graph."""
    words, links = tf_idf(graph.words), graph.links()
    left, sizes, _ = randomized_svd(tf_idf(links), 32, random_state=0)
    features = side_by_side([words, tf_idf(links), normalize(links @ words), normalize(left * sizes)])
    return classifier(LogisticRegression(max_iter=1000), features, Settings())


def scorer(dataset, method, settings):
    """From some labels to scores for every account. Plain `auto` gives calibrated probabilities."""
    if method == "auto" and settings.target is None:
        return lambda known: (
            predict(
                replace(dataset, targets=[replace(dataset.targets[0], known=known, given=known)]),
                method,
                Settings(),
            )[0].probabilities
        )
    graph = dataset.graph
    learner = linear_fusion(graph) if method == "linear-fusion" else prepare(method, graph, settings)
    return lambda known: learner(known).logits


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", default="auto,text-only,graph-only,linear-fusion")
    parser.add_argument("--seeds", default="0,1,2")
    parser.add_argument("--target", action="store_true", help="auto with a target, on the sets that have one")
    arguments = parser.parse_args()
    methods, sets = (["auto"], list(TARGETS)) if arguments.target else (arguments.methods.split(","), SETS)
    scores, details = defaultdict(list), defaultdict(list)
    for name in sets:
        for seed in map(int, arguments.seeds.split(",")):
            dataset = load(name, seed)
            target = dataset.targets[0]
            for method in methods:
                score = scorer(dataset, method, Settings(target=TARGETS[name] if arguments.target else None))
                for share in SHARES:
                    folds = [
                        (held, score(taught)[held.rows]) for taught, held in splits(target.known, share, seed)
                    ]
                    scores[method, name, share].append(100 * np.mean([held.macro_f1(p) for held, p in folds]))
                    if method == "auto" and not arguments.target:
                        truth = np.concatenate([held.truth for held, _ in folds])
                        details[name, share].append(
                            measure(truth, np.vstack([p for _, p in folds]), target.classes)
                        )

    def cell(method, name):
        return " / ".join(f"{np.mean(scores[method, name, share]):.1f}" for share in SHARES)

    print_table(["Method", *sets], [[method, *(cell(method, name) for name in sets)] for method in methods])
    rows = []
    for (name, share), runs in details.items():
        recall = {
            label: np.mean([run["per_class"][label]["recall"] for run in runs]) for label in runs[0]["labels"]
        }
        hardest = min(recall, key=recall.get)
        rows.append(
            [
                name,
                f"{share:.0%}",
                ", ".join(f"{score:.1f}" for score in scores["auto", name, share]),
                f"{1 - np.mean([run['accuracy'] for run in runs]):.0%}",
                f"{hardest}, {1 - recall[hardest]:.0%}",
                f"{np.mean([run['calibration_error'] for run in runs]):.3f}",
            ]
        )
    if rows:
        print_table(["Set", "Labels", "Macro F1 by seed", "Wrong", "Most missed", "Calibration error"], rows)


if __name__ == "__main__":
    main()
