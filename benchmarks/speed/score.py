"""Speed and memory of `score` beside its peers, in one run. Use a quiet machine, and allow four minutes.

MOODGRAPH_DATA=... python -m benchmarks.speed.score [--earlier SRC] [--scale 0.1]
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import polars as pl

import moodgraph
from benchmarks.common import MOODGRAPH, data_folder, posts, print_table, process_cost, seconds
from benchmarks.speed.peers import Roberta, vader_speed
from moodgraph.scoring.model import BUNDLED
from moodgraph.scoring.parallel import default_threads

ROUNDS = 3
VADER_POSTS = 15_000  # of each set in each round, evenly spaced; its speed does not depend on their number
SAMPLES_PER_SECOND = 100

# A process of its own for every measurement, so that no word is known from an earlier one.
_ON_A_LIST = """
import sys, time, polars, moodgraph
texts, step, model = polars.read_csv(sys.argv[1])["text"].to_list(), int(sys.argv[2]), moodgraph.load()
def scoring():
    for start in range(0, len(texts), step):
        model.score(texts[start : start + step])
wall, cpu = time.perf_counter(), time.process_time()
scoring()
print("seconds", time.perf_counter() - wall, time.process_time() - cpu)
"""


def corpora(scale):
    older, unlabelled = posts("sentiment140").unique("text", maintain_order=True), posts("unlabelled")
    mixed = pl.concat([unlabelled.sample(250_000, seed=0)["text"], older["text"][-250_000:]])
    mixed = mixed.sample(fraction=1, shuffle=True, seed=0)
    sets = {
        "Sentiment140": older["text"][:500_000],
        "Mixed": mixed,
        "Recent": pl.read_parquet(data_folder() / "recent" / "unlabelled.parquet")["text"],
        "Photo captions": unlabelled.filter(source="geo-2015-2018")["text"],
        "Arabic": unlabelled.filter(lang="ar")["text"],
        "Airline, just after loading": posts("airline")["text"][:1000],
        "some": mixed[:100_000],
        "few": mixed[:3000],
        "small": older["text"][:100_000],
        "large": older["text"][:1_000_000],
    }
    return {name: texts[: max(int(scale * len(texts)), 100)] for name, texts in sets.items()}


class Bench:
    def __init__(self, folder, scale):
        self.folder, self.sets = folder, corpora(scale)
        for name, texts in self.sets.items():
            texts.to_frame("text").with_row_index("id").write_csv(self.path(name))

    def path(self, name):
        return self.folder / f"{name}.csv"

    def command(self, name, *options, before=()):
        output = self.folder / "scored.csv"
        output.unlink(missing_ok=True)
        return process_cost([*before, *MOODGRAPH, "score", self.path(name), "-o", output, *options])

    def on_a_list(self, name, step=10**9, before=()):
        """Wall and CPU seconds."""
        command = [*before, sys.executable, "-c", _ON_A_LIST, self.path(name), step]
        printed = subprocess.run(list(map(str, command)), capture_output=True, text=True).stdout
        return [float(number) for number in printed.partition("seconds")[2].split()[:2]]

    def beside_vader(self, name, timed):
        """The medians of rounds in which the two take turns."""
        texts = self.sets[name]
        sample = texts.gather_every(-(-len(texts) // VADER_POSTS)).to_list()
        rounds = [(vader_speed(sample), len(texts) / timed(name)) for _ in range(ROUNDS)]
        vader, ours = np.median(rounds, axis=0)
        return [name, f"{len(texts):,}", f"{vader:,.0f}", f"{ours:,.0f}", f"{ours / vader:.2f}"]

    def share_under_the_lock(self, name):
        """The time for which some thread holds the interpreter's lock, over the CPU time."""
        spy, stacks = shutil.which("py-spy", path=Path(sys.executable).parent), self.folder / "stacks.txt"
        sampling = [
            "record",
            "--gil",
            "--nonblocking",
            "-r",
            SAMPLES_PER_SECOND,
            "-f",
            "raw",
            "-o",
            stacks,
            "--",
        ]
        if not (spy and (times := self.on_a_list(name, before=[spy, *sampling]))):
            return "needs py-spy"
        lines = [
            line for line in stacks.read_text().splitlines() if "scoring (" in line or "_worker (" in line
        ]
        return f"{sum(int(line.split()[-1]) for line in lines) / SAMPLES_PER_SECOND / times[1]:.0%}"


def speeds(bench):
    ways = {
        "Whole process, CSV to CSV": (
            ["Sentiment140", "Mixed", "Recent", "Photo captions"],
            lambda name: bench.command(name).seconds,
        ),
        "Python, on a list": (
            ["Arabic", "Photo captions", "Airline, just after loading"],
            lambda name: bench.on_a_list(name)[0],
        ),
    }
    for way, (names, timed) in ways.items():
        header = [
            f"{way}, {default_threads()} cores",
            "Posts",
            "VADER's bare loop, posts/s",
            "Posts/s",
            "× VADER",
        ]
        print_table(header, [bench.beside_vader(name, timed) for name in names])


def other_figures(bench):
    count, texts = len(bench.sets["some"]), bench.sets["few"].to_list()
    whole, batched = (count / bench.on_a_list("some", step)[0] for step in (count, 256))
    cold = [process_cost([*MOODGRAPH, "score", "--text", "What a lovely day"]).seconds for _ in range(5)]
    warm = [seconds(lambda text=text: moodgraph.score([text])) for text in texts[:1000]]
    small, large = (bench.command(name).peak_mb for name in ("small", "large"))
    rows = [
        ["Mixed posts in one list", f"{whole:,.0f} posts/s"],
        ["The same, 256 at a time", f"{batched:,.0f} posts/s, {batched / whole:.0%}"],
        ["Share of scoring's CPU time under the interpreter's lock", bench.share_under_the_lock("Mixed")],
        ["One post from a cold start, median", f"{statistics.median(cold):.2f} s"],
        ["One post in a warm process, median", f"{1000 * statistics.median(warm):.2f} ms"],
        [f"Peak memory, {len(bench.sets['small']):,} posts", f"{small:.0f} MB"],
        ["Peak memory, ten times the posts", f"{large:.0f} MB, {large / small:.2f}×"],
    ]
    for folder in sorted(filter(Path.is_dir, BUNDLED.iterdir()), reverse=True):
        size = sum(file.stat().st_size for file in folder.iterdir())
        rows.append([f"Size of `{folder.name}`", f"{size / 1e6:.1f} MB"])
    print_table(["", "Measured"], rows)


def encoders(bench, earlier):
    texts = bench.sets["few"]
    versions = {"`accurate`, whole process": []}
    if earlier:
        versions["The earlier `accurate`, whole process"] = ["env", f"PYTHONPATH={earlier}"]
    found = {
        name: len(texts) / bench.command("few", "--model", "accurate", before=before).seconds
        for name, before in versions.items()
    }
    found["RoBERTa-base pipeline, after loading"] = roberta = Roberta().speed(texts[:128].to_list())
    rows = [[name, f"{speed:,.0f}", f"{speed / roberta:.1f}"] for name, speed in found.items()]
    print_table([f"{len(texts):,} mixed posts", "Posts/s", "× RoBERTa"], rows)


def fasttext_labels(train, folder):
    import fasttext

    def lines(texts):
        return [" ".join(text.lower().split()) for text in texts]

    rows = zip(train["label"], lines(train["text"]), strict=True)
    (folder / "train.txt").write_text("".join(f"__label__{label} {text}\n" for label, text in rows), "utf-8")
    model = fasttext.train_supervised(str(folder / "train.txt"), wordNgrams=2, thread=1, verbose=0)
    return lambda texts: [labels[0].removeprefix("__label__") for labels in model.predict(lines(texts))[0]]


def vader_labels():
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    polarity = SentimentIntensityAnalyzer().polarity_scores

    def labels(texts):
        compound = np.array([polarity(text)["compound"] for text in texts])
        return np.select([compound >= 0.05, compound <= -0.05], ["positive", "negative"], "neutral")

    return labels


def quick_peers(bench):
    semeval = posts("semeval")
    test = semeval.filter(part="2017-test")
    train = semeval.filter(~pl.col("text").is_in(test["text"].implode()))
    peers = {
        "VADER": vader_labels(),
        "`moodgraph.score`": lambda texts: moodgraph.score(texts)["prediction"],
    }
    if find_spec("fasttext"):
        name = "fastText with bigrams, trained on earlier SemEval posts"
        peers[name] = fasttext_labels(train.sample(fraction=1, shuffle=True, seed=0), bench.folder)
    rows, texts = [], bench.sets["small"].to_list()
    for name, labels in peers.items():
        speed = len(texts) / seconds(lambda labels=labels: labels(texts))
        predicted = pl.Series(labels(test["text"].to_list())).fill_null("unscored")
        recalls = test.select("label", right=pl.col("label") == predicted).group_by("label").mean()
        rows.append([name, f"{speed:,.0f}", f"{100 * recalls['right'].mean():.1f}"])
    print_table(
        [f"{len(texts):,} Sentiment140 posts in a list", "Posts/s", "SemEval-2017 macro recall"], rows
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--earlier", help="The `src` folder of an earlier version, to time its `accurate` too."
    )
    parser.add_argument("--scale", type=float, default=1, help="The fraction of each set to use.")
    options, start = parser.parse_args(), time.perf_counter()
    with tempfile.TemporaryDirectory() as scratch:
        # An installed package has its bytecode ready, which a checkout gets from a first run.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = scratch
        bench = Bench(Path(scratch), options.scale)
        bench.command("Airline, just after loading")
        speeds(bench)
        other_figures(bench)
        quick_peers(bench)
        encoders(bench, options.earlier)
    print(f"This took {time.perf_counter() - start:.0f} s.")


if __name__ == "__main__":
    main()
