"""The model card, written from the model's own description."""

from moodgraph.scoring.manifest import Manifest, OneOf
from moodgraph.scoring.results import LONGEST_POST

_PRIORS = {
    "macro-f1": "a bias per class chosen for macro F1 on validation data, so that rare classes are not lost",
    "teacher": "class rates taken over from its teacher, whose first choices are the validation labels",
    "observed": "the training data's class rates",
    "uniform": "equal class rates, so that no class is favoured",
    "even": "a bias per class chosen for macro F1 as if all classes were equally common, favouring none",
}


def _code(label: str) -> str:
    """A user's label as Markdown that shows it and nothing else."""
    return "`" + label.replace("`", "'").replace("|", "\\|") + "`"


def _training(manifest: Manifest) -> str:
    task = manifest.tasks[0]
    counts = zip(task.labels, manifest.data.counts, strict=False)
    classes = "\n".join(f"| {_code(label)} | {count:,} |" for label, count in counts)
    calibration = (
        f"a temperature and {_PRIORS[task.calibration.prior]}"
        if isinstance(task.calibration, OneOf)
        else "a slope and a bias for each label. A label holds above a threshold chosen for its F1"
    )
    return (
        f"Method `{manifest.method}`, seed {manifest.seed}; all settings are in `model.json`.\n\n"
        + f"| Label | Training posts |\n| --- | --: |\n{classes}\n\n" * bool(classes)
        + f"Probabilities are calibrated with {calibration}."
    )


def measured_on(manifest: Manifest) -> str:
    """Which posts the model's own figures come from."""
    data = manifest.data
    if data.folds:
        return (
            f"The figures are from {data.folds}-fold nested cross-validation on {data.tested:,} posts: "
            "each was answered by a fit, a choice of settings and a calibration that had not seen it."
        )
    if data.tested:
        return f"The figures are from {data.tested:,} posts that guided neither training nor calibration."
    return "The figures are from the validation posts, as none could be spared for a test, so they run high."


def with_interval(manifest: Manifest, figure: str) -> str:
    low, high = manifest.metrics["intervals"][figure]
    return f"{manifest.metrics[figure]:.1%} (95% interval {low:.1%} to {high:.1%})"


def _validation(manifest: Manifest) -> str:
    if not (metrics := manifest.metrics):
        return ""
    if manifest.data.tested:
        accuracy, recall, f1 = (
            with_interval(manifest, name) for name in ("accuracy", "macro_recall", "macro_f1")
        )
        return f"Accuracy is {accuracy}, macro recall {recall} and macro F1 {f1}. {measured_on(manifest)}"
    return (
        f"On {manifest.data.validation:,} held-out posts: accuracy {metrics['accuracy']:.1%}, "
        f"macro recall {metrics['macro_recall']:.1%}, macro F1 {metrics['macro_f1']:.1%}. "
        "These posts also guided the training or its calibration, so the figures run a little high."
    )


def _tasks(manifest: Manifest) -> str:
    if len(manifest.tasks) == 1 and not (manifest.tasks[0].takes_target or manifest.tasks[0].any_of):
        return ""
    rows = (
        f"| {_code(task.name)}{' toward a target' * task.takes_target} "
        f"| {'any' if task.any_of else 'one'} of {', '.join(map(_code, task.labels))} "
        f"| {', '.join(task.languages or ['all that the model knows'])} |"
        for task in manifest.tasks
    )
    return "| Task | Labels | Languages |\n| --- | --- | --- |\n" + "\n".join(rows)


def model_card(manifest: Manifest) -> str:
    is_ours = manifest.method != "imported"
    sections = {
        "Tasks": _tasks(manifest),
        "Training": _training(manifest) if is_ours else "",
        "Validation": _validation(manifest),
        "Choice of method": manifest.details.get("choice", ""),
        **manifest.about.sections,
        "Use": (
            "Expect lower accuracy on posts unlike the training data; `moodgraph evaluate` measures it. "
            + "Handles and links are hidden from the model. " * is_ours
            + f"Posts over {LONGEST_POST:,} characters are not scored."
        ),
    }
    body = "".join(f"\n## {heading}\n\n{text.strip()}\n" for heading, text in sections.items() if text)
    return f"# {manifest.about.name or 'A moodgraph model'}\n{body}"
