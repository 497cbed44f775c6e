"""Time each feature through each interface, on small and large inputs. Use a quiet machine.

    MOODGRAPH_DATA=... python -m benchmarks.speed.everything [fast] [accurate] [features]

The command line is a whole process, from CSV to CSV. The others have started and met a few other posts.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import polars as pl

import moodgraph
from benchmarks.common import MOODGRAPH, data_folder, posts, print_table, process_cost, seconds
from benchmarks.speed.peers import Roberta, vader_speed
from benchmarks.speed.serve import SERVE, in_batches, serving
from benchmarks.speed.spark import spark_session
from moodgraph.report.figures import report_figures
from moodgraph.report.report_page import write_report
from moodgraph.scoring.parallel import default_threads
from moodgraph.sklearn import PostClassifier

INTERFACES = ["Command line", "Python", "scikit-learn", "HTTP", "Spark"]


def command(*arguments):
    return process_cost([*MOODGRAPH, *arguments]).seconds


def joined(texts, count):
    return [" ".join(texts[start : start + count]) for start in range(0, len(texts), count)]


def scoring(model, inputs, peer_name, peer_speed, folder):
    """Posts a second. Every input meets a newly opened model, except on Spark."""
    warm = posts("goemotions").filter(pl.col("label").is_in(["negative", "neutral", "positive"]))[:64]
    classifier = PostClassifier(start=model, epochs=1).fit(warm["text"], warm["label"])
    cores, rows = default_threads(), []
    with spark_session(f"local[{cores}]") as spark:

        def on_spark(texts):
            parts = Path(tempfile.mkdtemp(dir=folder))
            for number in range(cores):
                pl.DataFrame({"text": texts[number::cores]}).write_parquet(parts / f"{number}.parquet")
            scored = moodgraph.spark.score(spark.read.parquet(str(parts)), model=model)
            return seconds(lambda: scored.write.parquet(str(parts / "scored")))

        on_spark(warm["text"].to_list())
        for name, texts in inputs.items():
            pl.DataFrame({"text": texts}).write_csv(folder / "posts.csv")
            with serving([*SERVE, "--model", model]) as server:
                server.load(in_batches(warm["text"].to_list(), 32), 2)
                load = server.load(in_batches(texts, min(256, len(texts) // 4)), 8)
            assert not load.failed
            times = [
                command("score", folder / "posts.csv", "-o", folder / "scored.csv", "--model", model),
                seconds(partial(moodgraph.load(model).score, texts)),
                seconds(partial(classifier.predict, texts)),
                load.seconds,
                on_spark(texts),
            ]
            speeds = [peer_speed(texts), *(len(texts) / time for time in times)]
            rows.append([name, f"{len(texts):,}", *(f"{speed:,.0f}" for speed in speeds)])
    print_table([f"`{model}`, posts/s", "Posts", peer_name, *INTERFACES], rows)


def fast(folder):
    others = posts("unlabelled").sample(fraction=1, shuffle=True, seed=7)
    old = posts("sentiment140").filter(split="test")["text"].to_list()
    inputs = {
        "Airline": posts("airline")["text"][:1000].to_list(),
        "Sentiment140": old,
        "With emoji": others.filter(source="emoji-2023")["text"][:60_000].to_list(),
        "US Congress": others.filter(source="congress-2022")["text"][:40_000].to_list(),
        "Photo captions": others.filter(source="geo-2015-2018")["text"][:60_000].to_list(),
        "Arabic": others.filter(lang="ar")["text"].to_list(),
        "Long, 100 joined": joined(old[:50_000], 100),
    }
    scoring("fast", inputs, "VADER", lambda texts: vader_speed(texts[: len(texts) // 10]), folder)


def accurate(folder):
    roberta = Roberta()
    inputs = {
        "Airline": posts("airline")["text"][:100].to_list(),
        "SemEval-2017": posts("semeval").filter(part="2017-test")["text"].sample(1200, seed=7).to_list(),
        "Long, 20 joined": joined(posts("sanders").filter(label="neutral")["text"][:320].to_list(), 20),
    }
    scoring("accurate", inputs, "RoBERTa-base", lambda texts: roberta.speed(texts[:256]), folder)


def labelled_features(table, folder):
    """Seconds through the command line, Python and scikit-learn."""
    file, model, texts, labels = folder / "labelled.csv", folder / "model", table["text"], table["label"]
    table.write_csv(file)
    jobs = {
        "evaluate": (["evaluate", file], lambda: moodgraph.evaluate(texts, labels)),
        "convert": (["convert", file, "-o", folder / "out.parquet"], lambda: moodgraph.read_posts(file)),
        "sample": (["sample", file, "-n", 300, "-o", folder / "sheet.csv"],),
        "report": (
            ["report", file, "-o", folder / "report.html"],
            lambda: write_report(report_figures(file), folder / "report.html"),
        ),
        "train --method logistic": (
            ["train", file, "--method", "logistic", "-o", model],
            lambda: moodgraph.train(texts, labels, "logistic"),
            lambda: PostClassifier("logistic").fit(texts, labels),
        ),
        "train --start fast --epochs 1": (
            ["train", file, "--start", "fast", "--epochs", 1, "-o", model],
            lambda: moodgraph.train(texts, labels, start="fast", epochs=1),
            lambda: PostClassifier(start="fast", epochs=1).fit(texts, labels),
        ),
        "distil --teacher fast --epochs 1": (
            ["distil", file, "--teacher", "fast", "--epochs", 1, "-o", model],
            lambda: moodgraph.distil(texts, "fast", epochs=1),
        ),
        "compare --methods svm --folds 2": (
            ["compare", file, "--methods", "svm", "--folds", 2],
            lambda: moodgraph.compare(texts, labels, ["svm"], folds=2),
        ),
    }
    for name, (arguments, *calls) in jobs.items():
        yield name, f"{len(table):,} posts", [command(*arguments), *map(seconds, calls)]


def other_features(folder):
    texts = posts("airline")["text"].to_list()
    with serving(SERVE) as server:
        for text in texts[3], joined(texts[:200], 200)[0]:
            times = [command("explain", text), seconds(partial(moodgraph.load().explain, text)), None]
            yield (
                "explain",
                f"{len(text):,} characters",
                [*times, server.load([{"text": text}], 1, "/explain")[0]],
            )
    for name in "conref_italy", "twiusd_trump":
        files = [
            data_folder() / "accounts" / name / file
            for file in ("posts.parquet", "labels.csv", "edges.parquet")
        ]
        arguments = [files[0], "--labels", files[1], "--edges", files[2], "-o", folder / "stances.csv"]
        yield "accounts", name, [command("accounts", *arguments), seconds(partial(moodgraph.stance, *files))]


def features(folder):
    table = posts("airline").select("text", "label").sample(fraction=1, shuffle=True, seed=7)
    timed = [row for size in (1400, 14_000) for row in labelled_features(table[:size], folder)]
    rows = [
        [
            f"`{name}`",
            size,
            *("" if time is None else f"{time:.2f}" for time in [*times, None, None, None][:4]),
        ]
        for name, size, times in sorted([*timed, *other_features(folder)], key=lambda row: row[0])
    ]
    print_table(["Seconds", "Input", *INTERFACES[:4]], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (fast, accurate, features)}
    for chosen in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[chosen](Path(scratch))
