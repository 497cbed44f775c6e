import html
import json
import re
from pathlib import Path

import polars as pl
import pytest


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def scored(tmp_path):
    """Write a scored file whose predictions are given, so that no test leans on a model's judgement."""

    def write(
        predictions, labels=("negative", "neutral", "positive"), name="scored.csv", sure=0.8, **columns
    ):
        numbered = {"text": [f"post number {row}" for row in range(len(predictions))]}
        table = pl.DataFrame(numbered | columns | {"prediction": predictions})
        table = table.with_columns(confidence=pl.Series(sure) if isinstance(sure, list) else sure)
        own, rest = pl.col("confidence"), (1 - pl.col("confidence")) / (len(labels) - 1)
        chances = {
            f"p_{label}": pl.when(pl.col("prediction") == label).then(own).otherwise(rest) for label in labels
        }
        table.with_columns(**chances, note=None).write_csv(tmp_path / name)
        return tmp_path / name

    return write


@pytest.fixture
def figures(cli):
    def run(*arguments):
        done = cli("report", *arguments, "--json")
        assert done.status == 0, done.err
        return json.loads(done.out)

    return run


@pytest.fixture
def refusal(cli):
    def run(*arguments):
        done = cli(*arguments)
        assert (done.status, done.err.count("\n")) == (2, 1), done.err
        return done.err

    return run


@pytest.fixture(scope="session")
def examples(pytestconfig):
    return pytestconfig.rootpath / "examples" / "posts.csv"


@pytest.fixture(scope="session")
def words_of():
    """The text of a page, without its scripts and tags."""

    def read(path):
        body = re.sub(r"(?s)<(script|style).*?</\1>", "", Path(path).read_text("utf-8"))
        return " ".join(html.unescape(re.sub(r"<[^>]*>", "", body)).split())

    return read
