import numpy as np
import polars as pl
import pytest

LABELS = ["negative", "neutral", "positive"]


@pytest.fixture(scope="session")
def with_results():
    """A scored table whose predictions are given, so that no test leans on a model's judgement."""

    def make(predictions, sure=0.8, **columns):
        table = pl.DataFrame({"text": [f"post number {row}" for row in range(len(predictions))]} | columns)
        table = table.with_columns(prediction=pl.Series(predictions), confidence=pl.lit(sure))
        own, rest = pl.col("confidence"), (1 - pl.col("confidence")) / 2
        return table.with_columns(
            pl.when(prediction=label).then(own).otherwise(rest).alias(f"p_{label}") for label in LABELS
        ).with_columns(note=pl.lit(None, pl.String))

    return make


@pytest.fixture(scope="session")
def table(with_results):
    """Brand a's 900 posts are 65% negative and b's 100 are 15%. The model calls many positive, unsurely."""
    random = np.random.default_rng(0)
    truth = np.repeat(LABELS * 2, [585, 165, 150, 15, 35, 50])
    order = random.permutation(1000)
    truth, wrong = truth[order], (truth[order] == "negative") & (random.random(1000) < 0.4)
    return with_results(
        np.where(wrong, "positive", truth),
        sure=pl.Series(np.where(wrong, 0.4, random.uniform(0.6, 0.95, 1000))),
        id=[f"9{row:018}" for row in range(1000)],
        created_at=[f"2024-01-{1 + row // 100:02}" for row in range(1000)],
        brand=np.where(order < 900, "a", "b"),
        truth=truth,
    )


@pytest.fixture
def posts(table, tmp_path):
    table.write_csv(tmp_path / "posts.csv")
    return tmp_path / "posts.csv"


@pytest.fixture
def refusal(cli):
    def run(*arguments):
        done = cli(*arguments)
        assert (done.status, done.err.count("\n")) == (2, 1), done.err
        return done.err

    return run
