"""How posts feel and where accounts stand, from text and graph together."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from moodgraph.errors import InputError as InputError

if TYPE_CHECKING:
    from moodgraph.accounts import cross_validate_stance as cross_validate_stance
    from moodgraph.accounts import stance as stance
    from moodgraph.analysis.content.topics import topics as topics
    from moodgraph.analysis.evaluation import evaluate as evaluate
    from moodgraph.analysis.sampling import sample as sample
    from moodgraph.analysis.shares import differences as differences
    from moodgraph.analysis.shares import shares as shares
    from moodgraph.io import read_edges as read_edges
    from moodgraph.io import read_posts as read_posts
    from moodgraph.report.figures import report_figures as report_figures
    from moodgraph.report.report_page import write_report as write_report
    from moodgraph.scoring.model import Model as Model
    from moodgraph.scoring.model import load as load
    from moodgraph.scoring.model import score as score
    from moodgraph.training.auditing import audit as audit
    from moodgraph.training.comparison.running import compare as compare
    from moodgraph.training.distillation.distil import distil as distil
    from moodgraph.training.importing import import_model as import_model
    from moodgraph.training.train import train as train

# ONNX Runtime's builds report usage unless this is set before they are imported. Every module of ours is
# imported after this one, in any process, and child processes inherit it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # or a download would say which libraries are installed

# Loaded on first use, so that scoring starts quickly and never imports PyTorch.
_HOMES = {
    "Model": "moodgraph.scoring.model",
    "audit": "moodgraph.training.auditing",
    "compare": "moodgraph.training.comparison.running",
    "cross_validate_stance": "moodgraph.accounts",
    "differences": "moodgraph.analysis.shares",
    "distil": "moodgraph.training.distillation.distil",
    "evaluate": "moodgraph.analysis.evaluation",
    "import_model": "moodgraph.training.importing",
    "load": "moodgraph.scoring.model",
    "read_edges": "moodgraph.io",
    "read_posts": "moodgraph.io",
    "report_figures": "moodgraph.report.figures",
    "sample": "moodgraph.analysis.sampling",
    "score": "moodgraph.scoring.model",
    "shares": "moodgraph.analysis.shares",
    "stance": "moodgraph.accounts",
    "topics": "moodgraph.analysis.content.topics",
    "train": "moodgraph.training.train",
    "write_report": "moodgraph.report.report_page",
}


def __getattr__(name: str) -> Any:
    if name in ("sklearn", "spark"):
        return import_module(f"moodgraph.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'moodgraph' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted(["InputError", *_HOMES])
