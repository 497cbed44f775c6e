"""How posts feel and where accounts stand, from text and graph together."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from moodgraph.errors import InputError as InputError

if TYPE_CHECKING:
    from moodgraph.io import read_edges as read_edges
    from moodgraph.io import read_posts as read_posts

# Loaded on first use, so that scoring starts quickly and never imports PyTorch.
_HOMES = {
    "Model": "moodgraph.scoring.model",
    "distil": "moodgraph.training.distil",
    "evaluate": "moodgraph.analysis.evaluation",
    "load": "moodgraph.scoring.model",
    "score": "moodgraph.scoring.model",
    "stance": "moodgraph.accounts",
    "train": "moodgraph.training.train",
    "read_edges": "moodgraph.io",
    "read_posts": "moodgraph.io",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'moodgraph' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted(["InputError", *_HOMES])
