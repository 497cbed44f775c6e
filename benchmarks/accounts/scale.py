"""Time and memory of `moodgraph accounts` on generated networks, each ten times the one before.

python -m benchmarks.accounts.scale [ACCOUNTS ...]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.common import MOODGRAPH, print_table, process_cost

EDGES_EACH, POSTS_EACH, WORDS_EACH, VOCABULARY, LABELLED = 10, 2, 12, 50_000, 0.05
STANCES = pl.Series(["for", "neutral", "against"])
RELATIONS = pl.Series(["follow", "repost", "mention"])


def generate(folder: Path, accounts: int) -> None:
    """An account's stance is its number modulo 3. Words and edge targets have heavy tails."""
    random = np.random.default_rng(0)
    names = "user" + pl.Series(random.permutation(accounts)).cast(pl.String)

    def leaning(owners: np.ndarray, picks: np.ndarray, rate: float) -> np.ndarray:
        return np.where(random.random(len(picks)) < rate, picks // 3 * 3 + owners % 3, picks)

    authors = np.repeat(np.arange(accounts), POSTS_EACH)
    speakers = np.repeat(authors, WORDS_EACH)
    words = leaning(speakers, (VOCABULARY ** random.random(len(speakers))).astype(int), 0.1)
    spellings = pl.Series(
        ["".join(random.choice(list("bcdfgklmnprstaeiou"), 6)) for _ in range(VOCABULARY + 3)]
    )
    texts = spellings.gather(words).reshape((-1, WORDS_EACH)).arr.join(" ")
    pl.DataFrame({"author": names.gather(authors), "text": texts}).write_parquet(folder / "posts.parquet")

    sources = random.integers(accounts, size=accounts * EDGES_EACH)
    targets = leaning(sources, ((accounts - 3) * random.random(len(sources)) ** 3).astype(int), 0.4)
    edges = {"source": names.gather(sources), "target": names.gather(targets)}
    edges["relation"] = RELATIONS.gather(random.integers(3, size=len(sources)))
    pl.DataFrame(edges).write_parquet(folder / "edges.parquet")

    truth = pl.DataFrame({"account": names, "label": STANCES.gather(np.arange(accounts) % 3)})
    truth.write_parquet(folder / "truth.parquet")
    truth.sample(fraction=LABELLED, seed=0).write_csv(folder / "labels.csv")


def main() -> None:
    rows = []
    for accounts in map(int, sys.argv[1:] or [100_000, 1_000_000]):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            generate(folder, accounts)
            files = ["--labels", folder / "labels.csv", "--edges", folder / "edges.parquet"]
            cost = process_cost(
                [*MOODGRAPH, "accounts", folder / "posts.parquet", *files, "-o", folder / "out.parquet"]
            )
            scored = pl.read_parquet(folder / "out.parquet").filter(pl.col("given_label").is_null())
            scored = scored.join(pl.read_parquet(folder / "truth.parquet"), on="account")
            right = (scored["prediction"] == scored["label"]).mean()
        sizes = [f"{accounts * each:,}" for each in (1, POSTS_EACH, EDGES_EACH)]
        rows.append([*sizes, f"{cost.seconds:.0f} s", f"{cost.peak_mb / 1024:.1f} GB", f"{right:.1%}"])
    print_table(["Accounts", "Posts", "Edges", "Time", "Peak memory", "Accuracy"], rows)


if __name__ == "__main__":
    main()
