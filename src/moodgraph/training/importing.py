"""A Hugging Face classifier as a model that scores without PyTorch."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl
from tokenizers import Tokenizer

from moodgraph.arrays import Floats
from moodgraph.errors import InputError, needs_extra
from moodgraph.features.imported import ImportedFeatures, with_placeholders
from moodgraph.io.options import several
from moodgraph.labels import renamed_labels
from moodgraph.scoring.manifest import About, Manifest, Preprocessing, Task
from moodgraph.scoring.model import Model
from moodgraph.scoring.results import SEPARATOR, default_task_name
from moodgraph.text.identifier import NAMES

with needs_extra("train"):
    import torch

    from moodgraph.nets.build import spec
    from moodgraph.nets.imported import ImportedClassifier
    from moodgraph.training.export import export
    from moodgraph.training.pretrained import Classifier, most_pieces, portable_tokenizer, saved_config

_EXAMPLES = Path(__file__).with_name("example_posts.txt")  # model-written
_LEARNED_PLACEHOLDERS = re.compile("cardiffnlp|twitter-(xlm-)?roberta|twitter-xlm", re.IGNORECASE)
_MOST_DIFFERENCE = 0.03  # between the original's probabilities and ours, on average


def _example_posts() -> tuple[pl.Series, pl.Series]:
    """Posts that set the range of the int8 layers' inputs, and others on which the result is checked."""
    lines = _EXAMPLES.read_text("utf-8").splitlines()
    checked, ranging = lines[::3], [*lines[1::3], *lines[2::3]]
    return (
        pl.Series([*ranging, " ".join(ranging[:8]), " ".join(ranging[8:])]),
        pl.Series([*checked, " ".join(checked[:10])]),
    )


def _language_claim(languages: str | Sequence[str] | None) -> dict[str, list[str]]:
    by_name = {key.lower(): code for code, name in NAMES.items() if len(code) == 2 for key in (code, name)}
    named = [name.strip().lower() for entry in several(languages) for name in entry.split(",")]
    if unknown := [name for name in named if name not in by_name]:
        raise InputError(
            f"Cannot tell posts in the language {unknown[0]!r}. Give `languages` as codes: en,es."
        )
    return {"codes": sorted({by_name[name] for name in named})} if named else {}


def _features(original: Classifier, hide_handles: bool) -> ImportedFeatures:
    given = original.tokenizer
    tokenizer = Tokenizer.from_str(portable_tokenizer(given, original.network).to_str())
    tokenizer.no_padding()
    tokenizer.enable_truncation(most_pieces(given, original.network), direction=given.truncation_side)
    bertweet = type(given).__name__ == "BertweetTokenizer" and bool(given.normalization)
    return ImportedFeatures(tokenizer, given.pad_token_id or 0, hide_handles, bertweet)


def _exported(
    original: Classifier, features: ImportedFeatures, manifest: Manifest, rounded: bool, posts: pl.Series
) -> Model:
    config = saved_config(original.network) | {"id2label": dict(enumerate(original.labels))}
    with torch.random.fork_rng():
        network = ImportedClassifier(config, rounded)
    network.classifier.load_state_dict(original.network.state_dict())
    files = features.files() | export(network, features.encode(posts))
    return Model(manifest.replace(network=spec(ImportedClassifier, config=config, rounded=rounded)), files)


def _difference(model: Model, posts: pl.Series, expected: Floats) -> float:
    found = model.in_any_language().probabilities(posts)
    return float(np.abs(found - expected).max(axis=1).mean())


def import_model(
    name: str | os.PathLike[str],
    *,
    label_map: Mapping[str, str] | None = None,
    multi_label: bool = False,
    hide_handles: bool | None = None,
    languages: str | Sequence[str] | None = None,
) -> Model:
    """Make a model from a Hugging Face text classifier, given as a folder or as OWNER/MODEL.

    It keeps the classifier's tokenizer, labels and probabilities, and is checked against the original.
    `label_map` renames labels. `multi_label` is for a classifier that gives a post several labels without
    saying so in its configuration. `hide_handles` writes handles as `@user` and links as `http`; by default
    that is done for Cardiff NLP's models, which learned from such posts. With `languages`, posts in any
    other language are left unscored.
    """
    name, claim = os.fspath(name), _language_claim(languages)
    original = Classifier.open(name, multi_label)
    labels = renamed_labels(original.labels, label_map)
    task = Task(name=default_task_name(labels), labels=tuple(labels), calibration=original.calibration)
    if task.any_of and any(SEPARATOR in label for label in labels):
        raise InputError(
            f"A label holds {SEPARATOR!r}, which parts a post's labels. Rename it with `label_map`."
        )
    if hide_handles is None:
        hide_handles = bool(_LEARNED_PLACEHOLDERS.search(name))
    features, (ranging, checked) = _features(original, hide_handles), _example_posts()
    source = Path(name).resolve().name if Path(name).is_dir() else name
    manifest = Manifest(
        method="imported",
        tasks=(task,),
        preprocessing=Preprocessing(kind=features.kind, settings=features.settings()),
        network={},
        languages=claim,
        about=About(name=source),
    )
    expected = original.probabilities((with_placeholders(checked) if hide_handles else checked).to_list())
    refusal = InputError(
        f"A {original.network.config.model_type} network such as {name!r} does not keep its answers when "
        "exported. Use it as the teacher in `moodgraph distil` instead."
    )
    for rounded in True, False:
        try:
            model = _exported(original, features, manifest, rounded, ranging)
            difference = _difference(model, checked, expected)
        except Exception as error:  # of any architecture's code, the tracer or ONNX Runtime
            raise refusal from error
        if difference <= _MOST_DIFFERENCE:
            break
    else:
        raise refusal
    layers = "are rounded to int8" if rounded else "stay in float32, because int8 changed its answers"
    form = "with handles as @user and links as http" if hide_handles else "as they were typed"
    origin = (
        f"Imported from {source}, whose licence and limits apply. Its layers {layers}. On {len(checked)} "
        f"example posts, its probabilities differ from the original's by {difference:.3f} on average. "
        f"It reads a post's first {most_pieces(original.tokenizer, original.network)} pieces, {form}."
    )
    model.manifest = model.manifest.replace(about=About(name=source, sections={"Origin": origin}))
    return model
