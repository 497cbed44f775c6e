from typing import NamedTuple

import numpy as np
import polars as pl
import pytest

from moodgraph.accounts.data.dataset import load_dataset
from moodgraph.io import Notices

SHARED = ["council", "street", "vote", "bridge", "market", "river", "budget", "meeting"]
OWN = {"for": ["cycle", "lanes", "safer", "greener"], "against": ["parking", "traffic", "costly", "queues"]}


class Town(NamedTuple):
    posts: pl.DataFrame
    labels: pl.DataFrame
    edges: pl.DataFrame
    truth: dict

    def accuracy(self, scored):
        open_ones = scored.filter(pl.col("given_label").is_null())
        return np.mean(
            [self.truth[name] == called for name, called in open_ones["account", "prediction"].rows()]
        )

    def dataset(self, **options):
        return load_dataset(self.posts, self.labels, self.edges, Notices(), **options)


def make_town(size=120, labelled=40, telling=0.4, loyal=0.9, noise=0, seed=0):
    """Two camps. `telling` is the share of words, and `loyal` the share of follows, that keep to the camp."""
    random = np.random.default_rng(seed)
    truth = {f"user{number}": ["for", "against"][number % 2] for number in range(size)}
    posts = [
        (name, " ".join(random.choice(OWN[camp] if random.random() < telling else SHARED) for _ in range(4)))
        for name, camp in truth.items()
        for _ in range(2)
    ]
    edges = []
    for number in range(size):
        for other in random.integers(size, size=4):
            other = other // 2 * 2 + number % 2 if random.random() < loyal else other
            edges.append((f"user{number}", f"user{other}", "follow"))
        edges += [(f"user{number}", f"user{other}", "random") for other in random.integers(size, size=noise)]
    return Town(
        pl.DataFrame(posts, ["author", "text"], orient="row"),
        pl.DataFrame(list(truth.items())[:labelled], ["account", "label"], orient="row"),
        pl.DataFrame(edges, ["source", "target", "relation"], orient="row"),
        truth,
    )


@pytest.fixture(scope="session")
def build_town():
    return make_town


@pytest.fixture(scope="session")
def town():
    return make_town()
