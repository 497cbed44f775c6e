"""The post methods by name."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from moodgraph.errors import InputError

if TYPE_CHECKING:
    from moodgraph.training.job import Fitted, Job

TEXT_VIEWS = ("cnn", "bert")
GRAPH_VIEWS = ("dgcnn", "segbert")

# The module and function that train each method whose model can be saved.
_TRAINERS = {
    "auto": "auto.train_auto",
    **dict.fromkeys(
        [*TEXT_VIEWS, *GRAPH_VIEWS, *(f"{text}+{graph}" for text in TEXT_VIEWS for graph in GRAPH_VIEWS)],
        "multiview.train_multiview",
    ),
    "t+mln": "walks.train_walks",
    "vgcn-bert": "vgcn_bert.train_vgcn_bert",
    "entropy-pca": "entropy_pca.train_entropy_pca",
    **dict.fromkeys(["svm", "logistic", "mlp"], "baselines.train_baseline"),
}
SAVED_METHODS = list(_TRAINERS)
COMPARE_ONLY_METHODS = ["random-forest", "boosting", "knn"]
COMPARED_BY_DEFAULT = ("logistic", "cnn", "cnn+dgcnn", "entropy-pca")


def trainer(method: str) -> "Callable[[Job], Fitted]":
    if method in COMPARE_ONLY_METHODS:
        raise InputError(f"A {method} model cannot be saved. Use it in `moodgraph compare`.")
    if method not in _TRAINERS:
        raise InputError(f"There is no method {method!r}. Choose from {', '.join(_TRAINERS)}.")
    module, function = _TRAINERS[method].split(".")
    train: Callable[[Job], Fitted] = getattr(import_module(f"moodgraph.training.methods.{module}"), function)
    return train
