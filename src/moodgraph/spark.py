"""Score a Spark data frame, batch or streaming."""

import hashlib
import os
import pickle
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from moodgraph.errors import InputError, needs_extra

with needs_extra("spark"):
    import pyarrow as pa
    from pyspark import TaskContext, cloudpickle
    from pyspark.sql import Column, DataFrame, functions, types
    from pyspark.sql.pandas.functions import arrow_udf

# Workers import this module, and Polars must not start before a task has said how many cores it has.
if TYPE_CHECKING:
    from moodgraph.scoring.model import Model
    from moodgraph.scoring.query import TaskOption
    from moodgraph.scoring.targets import TargetOption

_MOST_OPEN_MODELS = 4
_open_models: dict[str, "Model"] = {}  # in a worker process, which Spark keeps between tasks


def _results(
    key: str, packed: bytes, asked: dict[str, Any], batches: Iterator[pa.Array]
) -> Iterator[pa.Array]:
    """Each post's results or, with several targets, a list of them."""
    task = TaskContext.get()
    cores = task.cpus() if task else 1
    for pool in "POLARS_MAX_THREADS", "RAYON_NUM_THREADS":
        os.environ.setdefault(pool, str(cores))
    import polars as pl

    if key not in _open_models:
        if len(_open_models) == _MOST_OPEN_MODELS:
            del _open_models[next(iter(_open_models))]
        _open_models[key] = pickle.loads(packed)
    model = _open_models[key]
    query = model.query(**asked)
    for posts in batches:
        texts, *targets = (pl.Series(column, dtype=pl.String) for column in posts.flatten())
        rows = model.results(texts, cores, query, *targets).to_struct()
        starts = pa.array(range(0, len(rows) + 1, query.rows_per_post), pa.int32())
        results = rows.rechunk().to_arrow(compat_level=pl.CompatLevel.oldest())
        yield results if query.rows_per_post == 1 else pa.ListArray.from_arrays(starts, results)


def _texts(frame: DataFrame, name: str, parameter: str) -> Column:
    fields = frame.schema.fields
    found = [f for f in fields if f.name == name] or [f for f in fields if f.name.lower() == name.lower()]
    if len(found) != 1:
        listed = ", ".join(map(repr, frame.columns[:20]))
        raise InputError(
            f"There are {len(found)} columns named {name!r}. Give `{parameter}` one of: {listed}."
        )
    if isinstance(found[0].dataType, types.ArrayType | types.MapType | types.StructType):
        raise InputError(f"The column {name!r} holds lists or records. Name a column of text.")
    column = frame["`" + found[0].name.replace("`", "``") + "`"]
    if isinstance(found[0].dataType, types.FloatType | types.DoubleType):
        column = functions.when(~functions.isnan(column), column)
    # Spark passes on whatever bytes its source held.
    return functions.make_valid_utf8(column.cast("string"))


def score(
    dataframe: DataFrame,
    text_column: str = "text",
    model: "Model | str | os.PathLike[str] | None" = None,
    *,
    tasks: "TaskOption | None" = None,
    target: "TargetOption | None" = None,
    target_column: str | None = None,
) -> DataFrame:
    """`dataframe` with the result columns of `moodgraph.score` added, whose other parameters it shares.

    The model is read here and travels with the job, so workers need moodgraph but not the model's folder.
    """
    import polars as pl

    from moodgraph.scoring.frames import is_repeated, renamed_with_warning
    from moodgraph.scoring.model import as_model

    scorer = as_model(model, target is not None or target_column is not None)
    query = scorer.query(tasks, target, target_column)
    inputs = [_texts(dataframe, text_column, "text_column").alias("text")]
    if target_column is not None:
        inputs.append(_texts(dataframe, target_column, "target_column").alias("target"))
    # As plain values, which a worker can unpickle before it starts Polars.
    asked = {
        "tasks": [task.name for task in query.tasks] + ["language"] * query.language,
        "target": {each.name: each.aliases for each in query.targets} or None,
        "target_column": target_column,
    }
    packed = cloudpickle.dumps(scorer)  # type: ignore[no-untyped-call]
    key, several = hashlib.sha256(packed).hexdigest(), query.rows_per_post > 1
    row = types.StructType()
    for name, kind in query.columns.schema.items():
        row.add(name, types.StringType() if kind == pl.String else types.DoubleType())

    def moodgraph_score(batches: Iterator[pa.Array]) -> Iterator[pa.Array]:
        return _results(key, packed, asked, batches)

    # Spark would otherwise copy the call into a later filter, and score every post twice.
    scoring = arrow_udf(moodgraph_score, types.ArrayType(row) if several else row).asNondeterministic()  # type: ignore[call-overload]
    both = dataframe.withColumn(key, scoring(functions.struct(*inputs)))
    if several:
        both = both.withColumn(key, functions.explode(key))
    both = both.drop(*(name for name in dataframe.columns if is_repeated(name, query)))
    both = both.withColumnsRenamed(renamed_with_warning(dataframe.columns, query))
    return both.select("*", f"`{key}`.*").drop(key)
