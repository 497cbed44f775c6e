"""The real networks and the folds that the account benchmarks share."""

from functools import cache

import numpy as np
import polars as pl
from sklearn.model_selection import StratifiedKFold, train_test_split

from benchmarks.common import data_folder
from moodgraph.accounts.data.dataset import Dataset, load_dataset
from moodgraph.accounts.methods.registry import prepare
from moodgraph.io import Notices

SETS = ["twiusd_biden", "twiusd_trump", "us_congress", "conref_italy"]


@cache
def load(name: str, seed: int = 0) -> Dataset:
    """us_congress is cut to three random posts an account: with all of them it is too easy."""
    folder = data_folder() / "accounts" / name
    posts = pl.read_parquet(folder / "posts.parquet")
    if name == "us_congress":
        posts = posts.sample(fraction=1, shuffle=True, seed=seed).group_by("author").head(3)
    return load_dataset(posts, folder / "labels.csv", folder / "edges.parquet", Notices())


def splits(known, share, seed):
    for taught, tested in StratifiedKFold(5, shuffle=True, random_state=seed).split(known.rows, known.truth):
        if share < 0.8:
            count = round(share * len(known))
            taught, _ = train_test_split(
                taught, train_size=count, stratify=known.truth[taught], random_state=seed
            )
        yield known.take(taught), known.take(tested)


def mean_macro_f1(name, method, settings, seeds, share=0.8):
    """In percent, over five folds for each seed."""
    scores = []
    for seed in seeds:
        dataset = load(name, seed)
        learner = prepare(method, dataset.graph, settings)
        folds = splits(dataset.targets[0].known, share, seed)
        scores += [held.macro_f1(learner(taught).logits[held.rows]) for taught, held in folds]
    return 100 * np.mean(scores)
