"""Go on training a saved model on new posts, whose labels may be other ones."""

from dataclasses import asdict, dataclass, replace
from itertools import compress

import numpy as np
import polars as pl
import torch
from torch import Tensor, nn

from moodgraph.errors import InputError
from moodgraph.features.kinds import Features
from moodgraph.features.probe import ProbeFeatures
from moodgraph.features.words import WordFeatures
from moodgraph.labels import label_key
from moodgraph.nets.build import Spec, build
from moodgraph.scoring.cascade import Cascade
from moodgraph.scoring.manifest import PLAIN_ENGLISH
from moodgraph.scoring.model import Model, as_model
from moodgraph.settings import CountOrZero, PositiveOrZero, Settings
from moodgraph.text.tokens import tokenise
from moodgraph.text.vocabulary import Vocabulary
from moodgraph.training.export import restore_network
from moodgraph.training.job import Fitted, Job
from moodgraph.training.loop import Schedule, fit
from moodgraph.training.methods.probe import first_layer

WORD_ROWS = "words.table.weight"
_MOSTLY = 0.75
_SAMPLE = 2000  # posts, to tell their languages


@dataclass(frozen=True)
class WordTuning(Settings):
    new_words: CountOrZero = 50_000  # at most
    table_rate: PositiveOrZero = 0.3


def with_rows(
    features: WordFeatures, description: Spec, weights: dict[str, Tensor], words: list[str]
) -> WordFeatures:
    """Add rows for `words` to `description` and `weights`. They start at zero, so subwords still speak."""
    table, end = weights[WORD_ROWS], 1 + len(features.vocabulary.words)
    weights[WORD_ROWS] = torch.cat([table[:end], table.new_zeros(len(words), table.shape[1]), table[end:]])
    description["words"] = description["words"] | {"rows": len(weights[WORD_ROWS])}
    return replace(features, vocabulary=Vocabulary(features.vocabulary.words + words))


def _new_words(known: Vocabulary, job: Job, most: int) -> list[str]:
    found = Vocabulary.count(tokenise(job.train.texts), 2, len(known.words) + most)
    return list(compress(found.words, known.rows_of(known.mended(found.words)) == 0))[:most]


def mostly_english(model: Model, texts: pl.Series) -> bool:
    cascade = Cascade(model.network, texts.gather_every(1 + len(texts) // _SAMPLE))
    return bool(cascade.in_languages((PLAIN_ENGLISH,)).mean() >= _MOSTLY)


def part_to_tune(model: Model, texts: pl.Series) -> Model:
    """Of a model with members: its own, English network or, for other posts, its multilingual encoder."""
    if not model.manifest.routes:
        return model
    others = [member for member in model.network.members.values() if member.is_encoder]
    if others and not mostly_english(model, texts):
        return Model(others[0].manifest.replace(languages=model.manifest.languages), others[0].files)
    return Model(
        model.manifest.replace(languages={"codes": [PLAIN_ENGLISH], "scripts": ["LATIN"]}), model.files
    )


def _known_rows(start: Model, job: Job) -> dict[str, int]:
    """Where the start's logits have each label. A task of the job's own kind goes first."""
    kind = job.train.targets is not None, job.options.multi_label
    tasks = sorted(start.manifest.tasks, key=lambda task: (task.takes_target, task.any_of) != kind)
    return {
        label_key(label): row for task in tasks[::-1] for row, label in enumerate(task.labels, task.start)
    }


def _unwrapped(start: Model) -> tuple[Features, Spec, nn.Module]:
    """What there is to tune. A probe's terms are left behind."""
    features, description = start.features, start.manifest.network
    if "classes" in description.get("base", description):
        network = restore_network(start)
        if isinstance(features, ProbeFeatures):
            return features.pieces, description["base"], network.get_submodule("base")
        if hasattr(network, "logits"):
            return features, description, network
    raise InputError(f"A model of the method {start.manifest.method} cannot be tuned. Train without `start`.")


def tune(job: Job) -> Fitted:
    start = part_to_tune(as_model(job.options.start), job.train.texts)
    features, saved, network = _unwrapped(start)
    if job.train.targets is not None and features.kind != "sentences":
        raise InputError("This model cannot read a target. Give `start` as accurate, or give `encoder`.")
    description: Spec = saved | {"classes": len(job.labels)}
    weights = network.state_dict()
    if job.options.settings and not isinstance(features, WordFeatures):
        raise InputError("Tuning this model has no settings. Leave out `settings`.")
    settings = job.options.method_settings(WordTuning())
    if isinstance(features, WordFeatures):
        new = _new_words(features.vocabulary, job, settings.new_words)
        features = with_rows(features, description, weights, new)

    # A class that the model knows by name keeps what it learned, unless a probe can start them all.
    known = _known_rows(start, job)
    for name in "logits.weight", "logits.bias":
        rows = [known.get(label_key(label)) for label in job.labels]
        blank = torch.zeros_like(weights[name][0])
        weights[name] = torch.stack([blank if row is None else weights[name][row] for row in rows])
    is_familiar = all(label_key(label) in known for label in job.labels)
    if start.network.is_encoder and not is_familiar:
        weights |= first_layer(network, features, job)
    network = build(description)
    network.load_state_dict(weights)

    posts = len(job.train)
    if start.network.is_encoder:
        from moodgraph.nets.encoder import EncoderView
        from moodgraph.training.methods.encoder import encoder_schedule

        config = description.get("config") or description["views"]["encoder"]["config"]
        view = next(module for module in network.modules() if isinstance(module, EncoderView))
        schedule = encoder_schedule(posts, config)
        if is_familiar:
            view.freeze(config.get("num_hidden_layers", 0) // 3)  # they have met posts before
        else:  # it has learned to overlook what tells new classes apart
            schedule = replace(
                schedule, epochs=schedule.epochs + 1, learning_rate=1.5 * schedule.learning_rate
            )
    else:
        epochs, batch_size = (
            np.clip([600 / posts**0.5, posts**0.5 / 2], [2, 8], [20, 256]).astype(int).tolist()
        )
        schedule = Schedule(epochs, batch_size, learning_rate=2e-3, table_rate=settings.table_rate)
    schedule = schedule.overridden(job.options)
    history = fit(network, job.train.encoded(features), job.validation.encoded(features), job, schedule)
    method = "encoder" if start.manifest.method == "probe" else start.manifest.method
    return Fitted(features, network, description, asdict(schedule), history, {}, method, start)
