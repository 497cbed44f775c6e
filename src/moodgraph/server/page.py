"""The page on which to try a post."""

from pathlib import Path

import jinja2

from moodgraph.analysis import palette
from moodgraph.scoring import results
from moodgraph.scoring.model import Model

_REASONS = {
    results.EMPTY: "The post holds nothing to read.",
    results.TOO_LONG: f"The post is {results.TOO_LONG}, which is the most that a model reads.",
    results.UNKNOWN_LANGUAGE: "The post seems to be in a language that this model has not learned.",
    results.TARGET_ABSENT: "The post does not name the target. Other names go after it, as in Acme=@acme.",
}


def render_page(model: Model) -> str:
    tasks = list({task.name: task for task in model.manifest.tasks}.values())
    described = {
        "tasks": [task.name for task in tasks],
        "takesTarget": any(task.takes_target for task in model.manifest.tasks),
        "needsTarget": all(task.takes_target for task in model.manifest.tasks),
        "colours": [list(palette.colours(task.labels).items()) for task in tasks],
        "tints": palette.TINTS,
        "reasons": list(_REASONS.items()),
    }
    template = jinja2.Template(Path(__file__).with_name("page.html").read_text("utf-8"), autoescape=True)
    return str(template.render(model=described, ink=palette.INK, muted=palette.MUTED))
