"""Let a tuned encoder answer posts, for a student to learn."""

import numpy as np
import polars as pl

from moodgraph.arrays import Floats, softmax
from moodgraph.scoring.runtime import Runtime
from moodgraph.training.export import export
from recipes.corpus import ANSWERS, ANY_OF, COLUMNS
from recipes.encoders import Encoder, opened

_EXAMPLES = 256  # posts that set the scales of the int8 layers
_LABEL_WEIGHT = 0.5  # of people's label, beside a teacher's answer


class Quantised:
    """An encoder as a model folder holds it, which is also its quickest form."""

    def __init__(self, encoder: Encoder, examples: pl.DataFrame) -> None:
        self.features, network = opened(encoder)
        examples = examples.sample(min(_EXAMPLES, len(examples)), seed=0)
        self.files = self.features.files() | export(network, self.features.encode(examples["text"]))
        self._runtime = Runtime(self.files)

    def logits(self, posts: pl.DataFrame) -> Floats:
        encoded = self.features.encode(posts["text"], posts.get_column("target", default=None))
        return self._runtime.run(encoded, "logits")


def probabilities(logits: Floats) -> pl.DataFrame:
    parts = []
    for task, columns in COLUMNS.items():
        own = logits[:, [ANSWERS.index(column) for column in columns]]
        parts.append(0.5 + 0.5 * np.tanh(own / 2) if task in ANY_OF else softmax(own))
    return pl.DataFrame(np.hstack(parts), ANSWERS)


def answers(encoder: Encoder, posts: pl.DataFrame) -> pl.DataFrame:
    """The `ANSWERS` for each post, read from its `english` if it has one."""
    texts = pl.coalesce(pl.selectors.by_name("english", "text", require_all=False))
    posts = posts.select(pl.selectors.by_name("target", require_all=False), text=texts)
    distinct = posts.unique(maintain_order=True)
    found = distinct.hstack(probabilities(Quantised(encoder, distinct).logits(distinct)))
    return posts.join(found, on=posts.columns, how="left", nulls_equal=True, maintain_order="left").select(
        ANSWERS
    )


def taught(
    posts: pl.DataFrame, answered: pl.DataFrame, tasks: tuple[str, ...] = tuple(COLUMNS)
) -> pl.DataFrame:
    """The posts with a teacher's answers for `tasks`, blended with any labels that people gave."""
    blends = {}
    for task in tasks:
        for column in COLUMNS[task]:
            answer = pl.lit(answered[column])
            if task == "toward":
                answer = pl.when(pl.col("target").is_not_null()).then(answer)
            blends[column] = pl.coalesce(answer + _LABEL_WEIGHT * (pl.col(column) - answer), answer)
    blank = {name: pl.lit(None, pl.Float32) for name in ANSWERS if name not in posts.columns}
    posts = posts.with_columns(**blank).with_columns(**blends)
    # Labels from a set of two classes do not add up to 1 beside a teacher's neutral.
    return posts.with_columns(pl.col(COLUMNS["sentiment"]) / pl.sum_horizontal(COLUMNS["sentiment"]))
