"""Speed, memory and accuracy of `score` beside its peers, in one run. Use a quiet machine.

MOODGRAPH_DATA=... python -m benchmarks.speed.score
"""

import statistics
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import moodgraph
from benchmarks.common import MOODGRAPH, data_folder, print_table, process_cost, seconds
from benchmarks.speed.peers import vader_speed
from moodgraph.scoring.model import BUNDLED
from moodgraph.scoring.parallel import default_threads

POSTS = 500_000


def macro_recall(test, predicted):
    right = test.select("label", right=pl.col("label") == pl.Series(predicted).fill_null("unscored"))
    return f"{100 * right.group_by('label').mean()['right'].mean():.1f}"


def vader(texts, test):
    polarity = SentimentIntensityAnalyzer().polarity_scores
    compound = np.array([polarity(text)["compound"] for text in test["text"]])
    predicted = np.select([compound >= 0.05, compound <= -0.05], ["positive", "negative"], "neutral")
    return vader_speed(texts), macro_recall(test, predicted)


def fasttext_peer(texts, train, test, folder):
    import fasttext

    def lines(texts):
        return [" ".join(text.lower().split()) for text in texts]

    rows = zip(train["label"], lines(train["text"]), strict=True)
    (folder / "train.txt").write_text("".join(f"__label__{label} {text}\n" for label, text in rows), "utf-8")
    model = fasttext.train_supervised(str(folder / "train.txt"), wordNgrams=2, thread=1, verbose=0)
    predicted = [labels[0].removeprefix("__label__") for labels in model.predict(lines(test["text"]))[0]]
    return len(texts) / seconds(lambda: model.predict(lines(texts))), macro_recall(test, predicted)


def main(folder):
    data = data_folder() / "posts"
    posts = pl.read_parquet(data / "sentiment140").unique("text", maintain_order=True).with_row_index("id")
    semeval = pl.read_parquet(data / "semeval.parquet")
    test = semeval.filter(part="2017-test")
    train = semeval.filter(~pl.col("text").is_in(test["text"].implode())).sample(
        fraction=1, shuffle=True, seed=0
    )
    texts = posts["text"][:POSTS].to_list()

    def command(table):
        table.write_csv(folder / "posts.csv")
        return process_cost([*MOODGRAPH, "score", folder / "posts.csv", "-o", folder / "scored.csv"])

    ours = macro_recall(test, moodgraph.score(test["text"])["prediction"])
    column = pd.Series(texts)
    speeds = {
        "VADER, bare loop": vader(texts, test),
        "`moodgraph score`, whole process, CSV to CSV": (POSTS / command(posts[:POSTS]).seconds, ours),
        "`moodgraph.score`, list": (POSTS / seconds(lambda: moodgraph.score(texts)), ours),
        "`moodgraph.score`, pandas": (POSTS / seconds(lambda: moodgraph.score(column)), ours),
        "fastText with bigrams, trained on earlier SemEval posts": fasttext_peer(texts, train, test, folder),
    }
    baseline = speeds["VADER, bare loop"][0]
    print_table(
        [f"{POSTS:,} posts, {default_threads()} cores", "Posts/s", "× VADER", "SemEval-2017 macro recall"],
        [
            [name, f"{speed:,.0f}", f"{speed / baseline:.3g}", recall]
            for name, (speed, recall) in speeds.items()
        ],
    )

    cold = [process_cost([*MOODGRAPH, "score", "--text", text]).seconds for text in texts[:5]]
    warm = [seconds(lambda text=text: moodgraph.score([text])) for text in test["text"][:1000]]
    print_table(
        ["", "Measured"],
        [
            *(
                [f"Peak memory, {count:,} posts", f"{command(posts[:count]).peak_mb:.0f} MB"]
                for count in (10**5, 10**6)
            ),
            ["One post from a cold start, median", f"{statistics.median(cold):.2f} s"],
            ["One post in a warm process, median", f"{1000 * statistics.median(warm):.2f} ms"],
            *(
                [
                    f"Size of `{folder.name}`",
                    f"{sum(file.stat().st_size for file in folder.iterdir()) / 1e6:.1f} MB",
                ]
                for folder in sorted(BUNDLED.iterdir(), reverse=True)
            ),
        ],
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
