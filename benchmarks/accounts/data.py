"""The real networks that the account benchmarks share."""

import polars as pl

from benchmarks.common import data_folder
from moodgraph.accounts.study import Study, open_study
from moodgraph.io import Notices

SETS = ["twiusd_biden", "twiusd_trump", "us_congress", "conref_italy"]


def load(name: str, seed: int = 0) -> Study:
    """us_congress is cut to three random posts an account: with all of them it is too easy."""
    folder = data_folder() / "accounts" / name
    posts = pl.read_parquet(folder / "posts.parquet")
    if name == "us_congress":
        posts = posts.sample(fraction=1, shuffle=True, seed=seed).group_by("author").head(3)
    return open_study(posts, folder / "labels.csv", folder / "edges.parquet", Notices())
