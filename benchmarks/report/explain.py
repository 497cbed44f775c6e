"""Do the tokens that `explain` ranks highest matter more than random ones, and how long does it take?

python -m benchmarks.report.explain [MODEL]
"""

import random
import statistics
import sys

import numpy as np
import polars as pl

import moodgraph
from benchmarks.common import data_folder, print_table, seconds

POSTS, REMOVED, DRAWS = 500, 3, 5

model = moodgraph.load(*sys.argv[1:2], any_language=True)
folder, chance = data_folder() / "posts", random.Random(0)
sets = {
    "airline": pl.read_parquet(folder / "airline.parquet")["text"],
    "SemEval 2017-test": pl.read_parquet(folder / "semeval.parquet").filter(part="2017-test")["text"],
}


def without(text, tokens):
    for token in sorted(tokens, key=lambda token: -token["start"]):
        text = f"{text[: token['start']]} {text[token['end'] :]}"
    return text


def changes(explanation):
    """How far the prediction's probability moves without the top tokens, and without random ones."""
    tokens = explanation["tokens"]
    top = sorted(tokens, key=lambda token: -token["effect"])[:REMOVED]
    removals = [top, *(chance.sample(tokens, REMOVED) for _ in range(DRAWS))]
    after = model.probabilities([without(explanation["text"], removed) for removed in removals])
    moved = abs(explanation["confidence"] - after[:, model.labels.index(explanation["prediction"])])
    return moved[0], moved[1:].mean()


rows = []
for name, texts in sets.items():
    explanations = map(model.explain, chance.sample(texts.to_list(), POSTS))
    found = [changes(explanation) for explanation in explanations if len(explanation["tokens"]) > REMOVED]
    top, by_chance = np.mean(found, axis=0)
    rows.append([name, len(found), f"{top:.3f}", f"{by_chance:.3f}", f"{top / by_chance:.1f}×"])
print_table(["Set", "Posts", "Without the top three", "Without three at random", "Ratio"], rows)

typical = statistics.median(seconds(lambda text=text: model.explain(text)) for text in sets["airline"][:100])
longest = " ".join(sets["airline"][:400])[:30_000]
print(f"A post: {typical * 1000:.0f} ms. 30,000 characters: {seconds(lambda: model.explain(longest)):.1f} s.")
