"""The model card, written from the model's own description."""

from moodgraph.scoring.folder import Manifest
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


def model_card(manifest: Manifest) -> str:
    """`manifest["about"]` may hold a `name` and further `sections`, as Markdown by heading."""
    about, metrics, data = manifest.get("about", {}), manifest["metrics"], manifest["data"]
    classes = "\n".join(
        f"| {_code(label)} | {count:,} |"
        for label, count in zip(manifest["labels"], data["counts"], strict=True)
    )
    sections = {
        "Training": (
            f"Method `{manifest['method']}`, seed {manifest['seed']}; all settings are in `model.json`.\n\n"
            f"| Label | Training posts |\n| --- | --: |\n{classes}\n\n"
            "Probabilities are calibrated with a temperature and "
            f"{_PRIORS[manifest['calibration']['prior']]}."
        ),
        "Validation": (
            f"On {data['validation']:,} held-out posts: accuracy {metrics['accuracy']:.1%}, "
            f"macro recall {metrics['macro_recall']:.1%}, macro F1 {metrics['macro_f1']:.1%}. "
            "These posts also guided the training or its calibration, so the figures run a little high."
        ),
        **({"Choice of method": manifest["details"]["choice"]} if "choice" in manifest["details"] else {}),
        **about.get("sections", {}),
        "Use": (
            "Expect lower accuracy on posts unlike the training data; `moodgraph evaluate` measures it. "
            "Handles and links are hidden from the model. "
            f"Posts over {LONGEST_POST:,} characters are not scored."
        ),
    }
    body = "".join(f"\n## {heading}\n\n{text.strip()}\n" for heading, text in sections.items())
    return f"# {about.get('name', 'A moodgraph model')}\n{body}"
