"""Score all of Sentiment140 on a standalone cluster of two one-core workers, on loopback.

    MOODGRAPH_DATA=... python -m benchmarks.speed.spark

A first job is timed after start-up. In a second, one worker and its processes are killed midway.
"""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import polars as pl
import pyspark
from pyspark.sql import SparkSession

import moodgraph
from benchmarks.common import MOODGRAPH, posts, print_table, process_cost, seconds
from moodgraph.scoring.parallel import default_threads

FILES, TIMED_FILES = 32, 8
HOST = "127.0.0.1"
NUMBERS = ["p_negative", "p_neutral", "p_positive"]


@contextmanager
def spark_session(master):
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP=HOST)
    settings = {
        "spark.driver.host": HOST,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
        "spark.sql.files.openCostInBytes": "1g",  # a task for each file
    }
    with SparkSession.builder.master(master).config(map=settings).getOrCreate() as session:
        yield session


def kill(daemon):
    with suppress(ProcessLookupError):
        os.killpg(daemon.pid, signal.SIGKILL)
    daemon.wait()


def start_daemon(stack, name, *options):
    command = [Path(pyspark.__file__).parent / "bin" / "spark-class", f"org.apache.spark.deploy.{name}"]
    daemon = subprocess.Popen(
        [*command, "--host", HOST, "--webui-port", "0", *options],
        env=os.environ | {"SPARK_LOCAL_IP": HOST, "PYSPARK_PYTHON": sys.executable},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    stack.callback(kill, daemon)
    return daemon


def executors(spark):
    return len(spark.sparkContext.statusTracker().getExecutorInfos()) - 1  # the driver is listed too


def start_cluster(stack, folder):
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    master = f"spark://{HOST}:{port}"
    start_daemon(stack, "master.Master", "--port", str(port))
    workers = [
        start_daemon(stack, "worker.Worker", "--cores", "1", "--work-dir", folder / f"worker{number}", master)
        for number in range(2)
    ]
    spark = stack.enter_context(spark_session(master))
    while executors(spark) < 2:
        time.sleep(0.5)
    return spark, workers


def main(stack, folder):
    table = posts("sentiment140").select("text").with_row_index("id").cast({"id": pl.Int64})
    files = [str(folder / f"{number:02}.parquet") for number in range(FILES)]
    for path, part in zip(files, table.iter_slices(len(table) // FILES), strict=True):
        part.write_parquet(path)
    command = process_cost([*MOODGRAPH, "score", *files, "-o", folder / "expected.parquet"])
    spark, workers = start_cluster(stack, folder)

    def job(inputs, output):
        moodgraph.spark.score(spark.read.parquet(*inputs)).write.parquet(str(folder / output))

    job(files[-2:], "warm")
    timed = seconds(lambda: job(files[:TIMED_FILES], "timed"))
    speeds = len(table) / command.seconds / default_threads(), len(table) * TIMED_FILES / FILES / timed / 2

    tracker = spark.sparkContext.statusTracker()

    def tasks_done():
        stages = filter(None, map(tracker.getStageInfo, tracker.getActiveStageIds()))
        return sum(stage.numCompletedTasks for stage in stages if stage.numTasks == FILES)

    with ThreadPoolExecutor() as pool:
        running = pool.submit(job, files, "scored")
        while (done := tasks_done()) < FILES // 2:
            assert not running.done(), running.result()
            time.sleep(0.3)
        kill(workers[0])
        running.result()
    left = executors(spark)

    scored = pl.read_parquet(folder / "scored" / "*.parquet").sort("id")
    expected = pl.read_parquet(folder / "expected.parquet")
    assert scored["id", "text", "note"].equals(expected["id", "text", "note"])
    gap = max((scored[NUMBERS] - expected[NUMBERS]).select(pl.all().abs().max()).row(0))
    print_table(
        ["", "Measured"],
        [
            ["Command line, posts/s a core", f"{speeds[0]:,.0f}"],
            ["Spark, posts/s a core", f"{speeds[1]:,.0f} ({speeds[1] / speeds[0]:.0%})"],
            ["Tasks done when a worker was killed; executors left", f"{done} of {FILES}; {left}"],
            ["Rows in; out; distinct", f"{len(table):,}; {len(scored):,}; {scored['id'].n_unique():,}"],
            ["Largest difference from the command line's probabilities", f"{gap:.6f}"],
        ],
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as cleanup:
        main(cleanup, Path(scratch))
