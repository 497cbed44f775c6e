"""What the balancer's weight does as a column of the PCA, on 60,000 rows of Sentiment140.

As in the paper, twelve standardised columns become eight components. Here they are eleven components of the
text, and either a twelfth or the weight.
"""

import numpy as np
import polars as pl
from sklearn.decomposition import PCA
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.common import data_folder, print_table
from moodgraph.features.term_counts import TermRules
from moodgraph.features.term_weights import entropy_weights
from moodgraph.features.terms import TermFeatures
from moodgraph.training.job import balancing_weights
from moodgraph.training.methods.entropy_pca import HIDDEN
from moodgraph.training.methods.pca import fit_pca

TRAINING = 54_000
posts = (
    pl.scan_parquet(data_folder() / "posts/sentiment140/*.parquet")
    .filter(split="train")
    .tail(60_000)
    .collect()
)
classes = (posts["label"] == "positive").to_numpy().astype(int)
features, encoded = TermFeatures.fit(
    posts["text"][:TRAINING], TermRules("english"), entropy_weights, 2, 10_000
)
text = fit_pca(encoded.sparse(), 12, 0).project(features.encode(posts["text"]).sparse()).astype(float)
weights = balancing_weights(classes).astype(float)
leaky = np.column_stack([weights, text[:, :11]])


def fitted(columns):
    network = MLPClassifier(HIDDEN, batch_size=128, early_stopping=True, n_iter_no_change=3, random_state=0)
    return make_pipeline(StandardScaler(), PCA(8), network).fit(columns[:TRAINING], classes[:TRAINING])


def accuracy(model, columns):
    return f"{100 * model.score(columns[TRAINING:], classes[TRAINING:]):.1f}"


with_weight = fitted(leaky)
print(f"The two weights are {weights.min():.4f} and {weights.max():.4f}\n")
print_table(
    ["Columns given to PCA", "Accuracy"],
    [
        ["Text alone", accuracy(fitted(text), text)],
        ["Text and the weight", accuracy(with_weight, leaky)],
        [
            "The same model on new posts, whose weight can only be 1",
            accuracy(with_weight, np.column_stack([np.ones(len(text)), text[:, :11]])),
        ],
    ],
)
