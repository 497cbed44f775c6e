"""The settings of the multi-view networks."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from msgspec import Meta

from moodgraph.errors import InputError
from moodgraph.features.paper.expansion import MOST_NODES
from moodgraph.settings import Count, CountOrZero, PositiveOrZero, Probability, Settings
from moodgraph.training.methods.names import GRAPH_VIEWS
from moodgraph.training.options import TrainOptions

_Layers = Annotated[int, Meta(ge=1, le=24)]
_Width = Annotated[int, Meta(ge=1, le=2048)]
_WITH_WORDS = ("cnn", "bert", *GRAPH_VIEWS)
# The views that read each setting, where not all do.
_READ_BY = {
    **dict.fromkeys(["vectors", "vector_passes", "width", "words", "min_count", "buckets"], _WITH_WORDS),
    **dict.fromkeys(["word_dropout", "table_rate"], _WITH_WORDS),
    **dict.fromkeys(["graph", "parser", "expansion", "expansion_vectors", "expansion_nodes"], GRAPH_VIEWS),
    **dict.fromkeys(["graph_width", "graph_layers", "k"], ("dgcnn",)),
    **dict.fromkeys(["layers", "heads"], ("bert", "segbert")),
    "filters": ("cnn",),
    "graph_filters": ("dgcnn", "walks"),
    "frozen_layers": ("encoder",),
}


@dataclass(frozen=True)
class MultiViewSettings(Settings):
    vectors: str = "fasttext"  # or she, random, a word2vec file, or an encoder whose token table starts them
    vector_passes: Annotated[float, Meta(ge=0, le=100)] = 0.0  # FastText's; 0 follows the number of posts
    width: Annotated[int, Meta(ge=1, le=1000)] = 64
    words: Annotated[int, Meta(ge=1, le=2_000_000)] = 100_000
    min_count: Count = 2
    buckets: Annotated[int, Meta(ge=1, le=1 << 22)] = 65_536
    filters: _Width = 64
    graph: Literal["co-occurrence", "dependency"] = "co-occurrence"
    parser: str = "en_core_web_sm"  # a spaCy pipeline's name or folder
    graph_width: _Width = 16
    graph_layers: _Layers = 4
    graph_filters: _Width = 32
    k: Annotated[int, Meta(ge=1, le=1000)] = 48
    layers: _Layers = 2
    heads: _Width = 4
    expansion: Literal["none", "ne", "sne", "relevant"] = "none"
    expansion_vectors: Literal["fasttext", "she"] = "fasttext"
    expansion_nodes: Annotated[int, Meta(ge=1, le=MOST_NODES)] = 20
    hidden: _Width = 64
    attention: bool = True  # false joins the views by plain concatenation
    gentle_attention: bool = True  # false scales it as the paper does
    dropout: Probability = 0.3
    word_dropout: Probability = 0.1
    table_rate: PositiveOrZero = 0.8
    frozen_layers: CountOrZero = 0  # a pretrained encoder's lowest layers that are left as they are

    @classmethod
    def for_size(cls, posts: int) -> Self:
        """The defaults. With many posts a network underfits, and meets each word often."""
        large = float(np.interp(np.log(posts), np.log([30_000, 1_000_000]), [0, 1]))
        return cls(dropout=round(0.3 - 0.2 * large, 2), table_rate=round(0.8 - 0.4 * large, 2))

    def recorded(self) -> dict[str, Any]:
        """For the model's description, which may be passed on and so does not say where files are kept."""
        local = Path(self.vectors).expanduser()
        return asdict(self) | ({"vectors": local.name} if local.exists() else {})

    def chosen(self, options: TrainOptions, views: Collection[str]) -> Self:
        """With the user's settings. One that these views would ignore is refused."""
        settings = options.method_settings(self)
        causes = {
            name: f"on {'+'.join(views)}" + ", which has no graph view" * (readers == GRAPH_VIEWS)
            for name, readers in _READ_BY.items()
            if not set(readers) & set(views)
        }
        if len(views) == 1:
            causes |= dict.fromkeys(["attention", "gentle_attention"], "on a single view")
        elif not settings.attention:
            causes["gentle_attention"] = "without attention"
        if settings.graph != "dependency":
            causes.setdefault("parser", "without graph=dependency")
        if settings.vectors not in ("fasttext", "she") and settings.expansion == "none":
            causes.setdefault("vector_passes", "on these vectors")
        for name, cause in causes.items():
            if getattr(settings, name) != getattr(self, name):
                raise InputError(f"The setting {name} has no effect {cause}. Leave it out.")
        return settings
