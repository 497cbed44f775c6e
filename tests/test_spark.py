"""Spark in local mode."""

import re
import shutil
import sys
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import moodgraph

pytestmark = pytest.mark.skipif(not shutil.which("java"), reason="needs Java 17 or later")
POSTS = ["so good", None, "", "never again, awful 😡", "ძალიან ცუდი", "x" * 30_001]


@pytest.fixture(scope="module")
def spark():
    from pyspark.sql import SparkSession

    settings = {"spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.delenv("POLARS_MAX_THREADS", raising=False)
        with SparkSession.builder.master("local[1]").config(map=settings).getOrCreate() as session:
            yield session


def collected(frame):
    return pl.from_arrow(frame.toArrow())


def test_tasks_and_targets_give_what_python_gives(spark, tasks_model):
    rows = [("acme is great but bolt is awful", "bolt"), ("i hate acme", "acme"), (None, None)]
    frame = spark.createDataFrame(rows, "text string, topic string").coalesce(1)
    table = pl.DataFrame(rows, ["text", "topic"], orient="row")
    for asked in {"tasks": "all", "target": ["acme", "bolt"]}, {"target_column": "topic"}:
        found = moodgraph.spark.score(frame, model=tasks_model, **asked).collect()
        assert [row.asDict() for row in found] == tasks_model.score(table, **asked).to_dicts()


def test_results_equal_those_in_python(spark):
    table = pl.DataFrame({"a.b": range(len(POSTS)), "Post `1`": POSTS, "Note": "mine"})
    frame = spark.createDataFrame(table.to_arrow(compat_level=pl.CompatLevel.oldest())).repartition(3)
    with pytest.warns(match="input_Note"):
        scored, expected = (
            moodgraph.spark.score(frame, "post `1`"),
            moodgraph.score(table, text_column="Post `1`"),
        )
    assert_frame_equal(collected(scored).sort("a.b"), expected, abs_tol=1e-5)
    assert collected(scored.limit(0)).columns == expected.columns


def test_a_worker_opens_the_model_once_and_keeps_to_its_cores(spark):
    class Counted(moodgraph.Model):
        """Tells in the notes how many batches this copy has scored, and on how many threads."""

        def __reduce__(self):
            return Counted, (self.manifest, self.files)

        def results(self, texts, threads, *question):
            self.calls = getattr(self, "calls", 0) + 1
            note = f"{self.calls} {threads} {pl.thread_pool_size()}"
            return super().results(texts, threads, *question).with_columns(note=pl.lit(note))

    fast = moodgraph.load()
    frame = spark.range(0, 8, numPartitions=8).selectExpr("'fine' AS text")
    scored = moodgraph.spark.score(frame, model=Counted(fast.manifest, fast.files))
    calls, threads, pools = zip(*(map(int, row.note.split()) for row in scored.collect()), strict=True)
    assert max(calls) > 1
    assert {*threads, *pools} == {1}


def test_a_model_folder_travels_with_the_job(spark, toy, tmp_path):
    texts, labels = toy(60)
    model = moodgraph.train(texts, [f"{label}.1" for label in labels], "logistic")
    model.save(tmp_path / "model")
    frame = spark.createDataFrame([(text,) for text in texts], "text string")
    scored = moodgraph.spark.score(frame, model=tmp_path / "model")
    shutil.rmtree(tmp_path / "model")
    assert_frame_equal(collected(scored), model.score(texts), abs_tol=1e-5)


def test_streaming_with_bytes_that_are_not_text(spark, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "posts.txt").write_bytes(b"so good\nawful caf\xe9\n")
    scored = moodgraph.spark.score(spark.readStream.text(str(tmp_path / "in")), "value")
    writer = scored.writeStream.format("memory").queryName("scored").trigger(availableNow=True)
    writer.start(checkpointLocation=str(tmp_path / "state")).awaitTermination()
    assert [row.prediction for row in spark.table("scored").select("prediction").collect()] == [
        "positive",
        "negative",
    ]


@pytest.mark.parametrize(
    ("columns", "cause"), [("id int", "0 columns named"), ("text array<string>", "lists")]
)
def test_a_wrong_column_is_refused_before_any_job(spark, columns, cause):
    with pytest.raises(moodgraph.InputError, match=cause):
        moodgraph.spark.score(spark.createDataFrame([], columns))


def test_the_manuals_examples(spark, tmp_path):
    table = pl.DataFrame({"id": [1, 2], "text": ["so good", "awful"]})
    table.write_parquet(tmp_path / "posts.parquet")
    (tmp_path / "incoming").mkdir()
    table.write_ndjson(tmp_path / "incoming" / "posts.jsonl")
    moodgraph.load().save(tmp_path / "my-model")
    page = (Path(__file__).parents[1] / "docs" / "spark.md").read_text("utf-8")
    code = "".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    # Java keeps the folder that it started in.
    code = re.sub(
        r'"(\w+\.parquet|incoming|my-model|results|state)"', lambda name: repr(str(tmp_path / name[1])), code
    )
    exec(code, {"spark": spark})
    for output in "scored.parquet", "results":
        scored = pl.read_parquet(tmp_path / output / "*.parquet").sort("id")
        assert scored["prediction"].to_list() == ["positive", "negative"]
