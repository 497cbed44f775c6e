"""Score a Spark data frame, batch or streaming."""

import hashlib
import os
import pickle
from collections.abc import Iterator
from typing import TYPE_CHECKING

from moodgraph.errors import InputError, needs_extra

with needs_extra("spark"):
    import pyarrow as pa
    from pyspark import TaskContext, cloudpickle
    from pyspark.sql import Column, DataFrame, functions, types
    from pyspark.sql.pandas.functions import arrow_udf

# Workers import this module, and Polars must not start before a task has said how many cores it has.
if TYPE_CHECKING:
    from moodgraph.scoring.model import Model

_MOST_OPEN_MODELS = 4
_open_models: dict[str, "Model"] = {}  # in a worker process, which Spark keeps between tasks


def _results(key: str, packed: bytes, batches: Iterator[pa.Array]) -> Iterator[pa.Array]:
    task = TaskContext.get()
    cores = task.cpus() if task else 1
    for pool in "POLARS_MAX_THREADS", "RAYON_NUM_THREADS":
        os.environ.setdefault(pool, str(cores))
    import polars as pl

    if key not in _open_models:
        if len(_open_models) == _MOST_OPEN_MODELS:
            del _open_models[next(iter(_open_models))]
        _open_models[key] = pickle.loads(packed)
    for texts in batches:
        results = _open_models[key].results(pl.Series(texts, dtype=pl.String), cores)
        yield results.to_struct().to_arrow(compat_level=pl.CompatLevel.oldest())


def _texts(frame: DataFrame, name: str) -> Column:
    fields = frame.schema.fields
    found = [f for f in fields if f.name == name] or [f for f in fields if f.name.lower() == name.lower()]
    if len(found) != 1:
        listed = ", ".join(map(repr, frame.columns[:20]))
        raise InputError(f"There are {len(found)} columns named {name!r}. Give text_column one of: {listed}.")
    if isinstance(found[0].dataType, types.ArrayType | types.MapType | types.StructType):
        raise InputError(f"The column {name!r} holds lists or records. Name a column of text.")
    column = frame["`" + found[0].name.replace("`", "``") + "`"]
    if isinstance(found[0].dataType, types.FloatType | types.DoubleType):
        column = functions.when(~functions.isnan(column), column)
    # Spark passes on whatever bytes its source held.
    return functions.make_valid_utf8(column.cast("string"))


def score(
    dataframe: DataFrame, text_column: str = "text", model: "Model | str | os.PathLike[str]" = "fast"
) -> DataFrame:
    """`dataframe` with the result columns of `moodgraph.score` added.

    The model is read here and travels with the job, so workers need moodgraph but not the model's folder.
    """
    from moodgraph.scoring.frames import renamed_with_warning
    from moodgraph.scoring.model import as_model
    from moodgraph.scoring.results import TEXT_RESULTS, result_names

    scorer, texts = as_model(model), _texts(dataframe, text_column)
    packed = cloudpickle.dumps(scorer)  # type: ignore[no-untyped-call]
    key = hashlib.sha256(packed).hexdigest()
    names = result_names(scorer.labels)
    kinds = [types.StringType() if name in TEXT_RESULTS else types.DoubleType() for name in names]
    schema = types.StructType(list(map(types.StructField, names, kinds)))

    def moodgraph_score(batches: Iterator[pa.Array]) -> Iterator[pa.Array]:
        return _results(key, packed, batches)

    # Spark would otherwise copy the call into a later filter, and score every post twice.
    scoring = arrow_udf(moodgraph_score, schema).asNondeterministic()  # type: ignore[call-overload]
    both = dataframe.withColumn(key, scoring(texts))
    both = both.withColumnsRenamed(renamed_with_warning(dataframe.columns, scorer.labels))
    return both.select("*", f"`{key}`.*").drop(key)
