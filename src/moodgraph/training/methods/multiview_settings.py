"""The settings of the multi-view networks."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from moodgraph.errors import InputError
from moodgraph.features.paper.graph_features import check_choice, check_expansion

_MOST = {"width": 1000, "words": 2_000_000, "buckets": 1 << 22, "layers": 24, "k": 1000, "min_count": 1 << 30}
_MOST["graph_layers"] = _MOST["layers"]
_MOST |= dict.fromkeys(["filters", "graph_width", "graph_filters", "hidden", "heads"], 2048)


@dataclass(frozen=True)
class MultiViewSettings:
    vectors: str = "fasttext"  # or she, random, a word2vec file, or an encoder whose token table starts them
    vector_passes: float = 0.0  # FastText's over the posts; 0 follows their number
    width: int = 64
    words: int = 100_000
    min_count: int = 2
    buckets: int = 65_536
    filters: int = 64
    graph: str = "co-occurrence"
    parser: str = "en_core_web_sm"
    graph_width: int = 16
    graph_layers: int = 4
    graph_filters: int = 32
    k: int = 48
    layers: int = 2
    heads: int = 4
    expansion: str = "none"
    expansion_vectors: str = "fasttext"
    expansion_nodes: int = 20
    hidden: int = 64
    attention: bool = True  # false joins the views by plain concatenation
    gentle_attention: bool = True  # false scales it as the paper does
    dropout: float = 0.3
    word_dropout: float = 0.1
    table_rate: float = 0.8
    frozen_layers: int = 0  # a pretrained encoder's lowest layers that are left as they are

    @classmethod
    def for_size(cls, posts: int) -> Self:
        """The defaults. With many posts a network underfits, and meets each word often."""
        large = float(np.interp(np.log(posts), np.log([30_000, 1_000_000]), [0, 1]))
        return cls(dropout=round(0.3 - 0.2 * large, 2), table_rate=round(0.8 - 0.4 * large, 2))

    def recorded(self) -> dict[str, Any]:
        """For the model's description, which may be passed on and so does not say where files are kept."""
        local = Path(self.vectors).expanduser()
        return asdict(self) | ({"vectors": local.name} if local.exists() else {})

    def __post_init__(self) -> None:
        check_choice("graph", self.graph, ("co-occurrence", "dependency"))
        check_expansion(self.expansion, self.expansion_vectors, self.expansion_nodes)
        for name, most in _MOST.items():
            if not 1 <= (value := getattr(self, name)) <= most:
                raise InputError(f"The setting {name} cannot be {value}. Give 1 to {most:,}.")
        if self.vector_passes > 100:
            raise InputError(f"The setting vector_passes cannot be {self.vector_passes}. Give 0 to 100.")
