"""`logistic` against the same model as a scikit-learn pipeline: SemEval-2013, one thread, CPU seconds."""

import time

import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union

from benchmarks.common import data_folder, print_table
from moodgraph.sklearn import PostClassifier

posts = pl.read_parquet(data_folder() / "posts/semeval.parquet")
train = posts.filter(pl.col("part").is_in(["2013-train", "2013-dev"]))
test, many = posts.filter(part="2013-test"), posts.filter(part="2016-test")["text"].to_list()
texts, labels = train["text"].to_list(), train["label"].to_list()

classifiers = {
    "moodgraph `logistic`": PostClassifier("logistic"),
    "scikit-learn": make_pipeline(
        make_union(
            TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True),
            TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=2, sublinear_tf=True),
        ),
        LogisticRegression(solver="newton-cg", class_weight="balanced"),
    ),
    "moodgraph `entropy-pca`": PostClassifier("entropy-pca"),
}
rows = []
for name, classifier in classifiers.items():
    classifier.fit(texts[:200], labels[:200])  # loads the libraries
    started = time.process_time()
    classifier.fit(texts, labels)
    trained = time.process_time()
    classifier.predict_proba(many)
    rate = len(many) / (time.process_time() - trained)
    accuracy = classifier.score(test["text"].to_list(), test["label"].to_list())
    rows.append([name, f"{100 * accuracy:.1f}", f"{trained - started:.1f}", f"{rate:,.0f}"])
print_table(["Classifier", "Accuracy", "CPU seconds to train", "Posts a CPU second"], rows)
