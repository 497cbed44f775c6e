"""Soft labels for unlabelled posts: a model's guess, weighed by what the writer's emoji or emoticon says.

Taken alone, an emoji would call every post positive or negative. As evidence, it spares the neutral.
"""

import numpy as np
import polars as pl

from moodgraph import Model
from moodgraph.training.job import Labelled
from moodgraph.training.prepare import readable

GLAD = "😀😃😄😁😊☺😍🥰😘🤩🥳🤗😎😋😻❤🧡💛💚💙💜💕💖💗💓💞💘👍👏🙌🎉🎊✨🌟🏆🫶"
UPSET = "😠😡🤬👿😤😞😔😟☹🙁😣😖😫😢😥😰😨😒🙄🤢🤮💔👎🖕💩🤡😾🤦"
POSTS = {"emoji": 50_000, "emoticon": 160_000}  # of each polarity
# How likely a glad sign is on a negative, neutral and positive post: if removed, and if still there.
_LIKELIHOOD = np.array([[0.1, 0.35, 1.0], [0.03, 0.12, 1.0]], np.float32)


def weakly_labelled(posts: pl.DataFrame, model: Model, seed: int) -> Labelled:
    glad, upset = (pl.col("text").str.contains(f"[{signs}]") for signs in (GLAD, UPSET))
    signed = (
        posts.filter(pl.col("label").is_not_null() | (glad ^ upset))
        .select(
            "text",
            glad=(pl.col("label") == "positive").fill_null(glad),
            sign=pl.when(pl.col("label").is_null()).then(pl.lit("emoji")).otherwise(pl.lit("emoticon")),
        )
        .sample(fraction=1, shuffle=True, seed=seed)
        .filter(pl.int_range(pl.len()).over("sign", "glad") < pl.col("sign").replace_strict(POSTS))
        # Half the emoji are removed, so that the words beside them must carry the feeling.
        .with_columns(shown=(pl.col("sign") == "emoji") & (pl.int_range(pl.len()) % 2 == 0))
        .with_columns(
            pl.when("shown").then("text").otherwise(pl.col("text").str.replace_all(f"[{GLAD}{UPSET}]", ""))
        )
    )
    signed = signed.filter(readable(signed["text"]))
    likelihood = _LIKELIHOOD[signed["shown"].cast(pl.Int8).to_numpy()]
    shares = Model(model.manifest | {"languages": {}}, model.files).probabilities(signed["text"])
    shares *= np.where(signed["glad"].to_numpy()[:, None], likelihood, likelihood[:, ::-1])
    shares = (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32)
    return Labelled(signed["text"], shares.argmax(axis=1), np.ones(len(signed), np.float32), shares)
