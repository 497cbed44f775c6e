"""From trained networks to the two models: calibration, routes and claims, all on development posts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
import torch

from moodgraph import Model
from moodgraph.arrays import Floats
from moodgraph.features.kinds import Features
from moodgraph.nets.build import spec
from moodgraph.nets.encoder import EncoderHeads
from moodgraph.scoring.cascade import with_members
from moodgraph.scoring.manifest import (
    PLAIN_ENGLISH,
    ROMANISED_HINDI,
    AnyOf,
    Manifest,
    Preprocessing,
    Route,
    Task,
)
from moodgraph.scoring.runtime import Runtime
from moodgraph.training.calibration import calibrate_any_of, calibrate_one_of
from moodgraph.training.export import export
from recipes import encoders, fast, mixes, offensive, teaching
from recipes.corpus import ANSWERS, ANY_OF, COLUMNS, TASKS

Parts = tuple[Manifest, dict[str, bytes]]

# The development sets that calibrate each English task, and the most posts from each.
_CALIBRATING = {
    "sentiment": {"semeval": 4_000, "semeval2018_valence": 500, "goemotions": 500},
    "toward": {"target_semeval": 1_500, "target_newsmtsc": 800, "target_twitter1517": 300},
    "emotion": {"emotion_semeval2018": 900, "goemotions": 500},
    "toxicity": {"tweeteval_offensive": 1_400, "hate_dynabench": 1_000, "hate_measuring": 300},
    "irony": {"tweeteval_irony": 1_000},
}
_OTHER_POSTS = 400  # of each set and language
_HINDI_POSTS = 1_500  # of each romanised set, which has a route of its own
_ROMANISED = pl.col("language").is_in(["hi-en", "ur"])
_FALSE_ALARMS = 0.1  # the most of those posts that `hate` may flag
_PARTNER_WEIGHTS = np.arange(0, 8) / 10


def development_posts(labelled: pl.DataFrame) -> pl.DataFrame:
    most = {source: count for sets in _CALIBRATING.values() for source, count in sets.items()}
    others = (
        pl.when(_ROMANISED)
        .then(_HINDI_POSTS)
        .when(pl.col("language") != "en")
        .then(_OTHER_POSTS)
        .otherwise(0)
    )
    place = pl.int_range(pl.len()).over("source", "language")
    return mixes.joined(
        [labelled.filter("development").filter(place < pl.col("source").replace_strict(most, default=others))]
    )


def _network(
    method: str,
    description: dict[str, Any],
    features: Features,
    files: dict[str, bytes],
    history: Any,
    logits: Floats,
) -> dict[str, Any]:
    described = {
        "method": method,
        "network": description,
        "kind": features.kind,
        "settings": features.settings(),
    }
    return described | {"files": files, "history": history, "logits": torch.tensor(logits)}


def exported_encoder(encoder: encoders.Encoder, development: pl.DataFrame, english: bool) -> dict[str, Any]:
    """Its files, and their logits for the development posts in its languages."""
    own = ((development["language"] == "en") == english).to_numpy()
    network = teaching.Quantised(encoder, development.filter(own))
    logits = np.full((len(development), len(ANSWERS)), np.nan, np.float32)
    logits[own] = network.logits(development.filter(own))
    description = spec(
        EncoderHeads, config=encoder["config"], classes=len(ANSWERS), vector_width=encoders.VECTOR_WIDTH
    )
    return _network("encoder", description, network.features, network.files, encoder["history"], logits)


def exported_student(student: dict[str, Any], development: pl.DataFrame) -> dict[str, Any]:
    features, network = fast.opened(student)
    files = features.files() | export(network, features.encode(development["text"][:64]))
    logits = Runtime(files).run(features.encode(development["text"]), "logits")
    return _network("cnn+dgcnn", student["network"], features, files, student["history"], logits)


@dataclass(frozen=True)
class Bundler:
    """`english`, `multilingual` and `student` are exported networks, with their logits for `development`."""

    development: pl.DataFrame
    english: dict[str, Any]
    multilingual: dict[str, Any]
    student: dict[str, Any]

    def _rows(self, task: str, languages: pl.Expr | None = None) -> np.ndarray:
        """The posts with labels for `task`: by default its English sets, and else those of `languages`."""
        chosen = pl.col("source").is_in(list(_CALIBRATING[task])) if languages is None else languages
        known = pl.col(COLUMNS[task]).is_not_null()
        labelled = pl.any_horizontal(known) if task in ANY_OF else pl.all_horizontal(known)
        return self.development.select(chosen & labelled).to_series().to_numpy()

    def _labels(self, task: str, rows: np.ndarray) -> Floats:
        return self.development.filter(rows).with_columns(offensive.LABEL).select(COLUMNS[task]).to_numpy()

    def _with_few_false_alarms(self, toxicity: AnyOf, logits: Floats, rows: np.ndarray) -> AnyOf:
        """Thresholds for F1 flag many harmless posts that name a group, as the hate sets' other posts do."""
        posts = self.development.filter(rows)
        harmless = (posts["source"].str.starts_with("hate") & (posts["toxicity_hate"] == 0)).to_numpy()
        hate = float(np.quantile(toxicity.probabilities(logits[harmless])[:, 1], 1 - _FALSE_ALARMS))
        # A post is called offensive only if that is more likely than not.
        return toxicity.replace(thresholds=tuple(map(max, toxicity.thresholds, (0.5, hate))))

    def _task(self, name: str, network: dict[str, Any], rows: np.ndarray) -> Task:
        task = Task(
            name="sentiment" if name == "toward" else name,
            labels=TASKS[name],
            start=ANSWERS.index(COLUMNS[name][0]),
            takes_target=name == "toward",
            languages=None if name == "sentiment" else (PLAIN_ENGLISH,),
        )
        logits, labels = network["logits"].numpy()[rows][:, task.columns], self._labels(name, rows)
        calibration = (
            calibrate_any_of(logits, labels) if name in ANY_OF else calibrate_one_of(logits, labels, "even")
        )
        if name == "toxicity":
            calibration = self._with_few_false_alarms(calibration, logits, rows)
        return task.replace(calibration=calibration)

    def _parts(self, network: dict[str, Any], rows: dict[str, np.ndarray]) -> Parts:
        manifest = Manifest(
            method=network["method"],
            tasks=tuple(self._task(name, network, own) for name, own in rows.items()),
            preprocessing=Preprocessing(kind=network["kind"], settings=network["settings"]),
            network=network["network"],
            history=network["history"],
        )
        return manifest, network["files"]

    def fast(self) -> Parts:
        rows = {name: self._rows(name) for name in TASKS if name != "toward"}
        others = self._rows("sentiment", pl.col("language") != "en")
        # As many posts in other languages as in English.
        rows["sentiment"] |= others & (
            np.arange(len(others)) % round(others.sum() / rows["sentiment"].sum()) == 0
        )
        return self._parts(self.student, rows)

    def _partner_weight(
        self, name: str, own: Manifest, network: dict[str, Any], partner: Manifest, rows: np.ndarray
    ) -> float:
        """The weight of `fast` in the blend that has the least loss, with classes weighed equally."""
        labels = self._labels(name, rows)
        first, second = (
            manifest.task(name).probabilities(source["logits"].numpy()[rows])
            for manifest, source in ((own, network), (partner, self.student))
        )
        blends = np.clip(first + _PARTNER_WEIGHTS[:, None, None] * (second - first), 1e-6, 1 - 1e-6)
        if name in ANY_OF:
            likelihoods = labels * np.log(blends) + (1 - labels) * np.log1p(-blends)
        else:
            likelihoods = labels / labels.sum(axis=0) * np.log(blends)
        return float(_PARTNER_WEIGHTS[np.nansum(likelihoods, axis=(1, 2)).argmax()])

    def accurate(self, partner: Manifest) -> Parts:
        """It names its partner, since the package holds `fast` already."""
        rows = {name: self._rows(name) for name in TASKS}
        manifest, files = self._parts(self.english, rows)
        foreign = self._rows("sentiment", (pl.col("language") != "en") & ~_ROMANISED)
        member = self._parts(self.multilingual, {"sentiment": foreign})

        def other_route(languages: tuple[str, ...] | None, rows: np.ndarray) -> Route:
            weight = self._partner_weight("sentiment", member[0], self.multilingual, partner, rows)
            return Route(
                languages=languages,
                member="multilingual",
                partner="partner",
                partner_weights={"sentiment": weight},
            )

        weights = {
            task.name: self._partner_weight(task.name, manifest, self.english, partner, rows[task.name])
            for task in partner.tasks
        }
        routes = (
            Route(languages=(PLAIN_ENGLISH,), partner="partner", partner_weights=weights),
            other_route((ROMANISED_HINDI,), self._rows("sentiment", _ROMANISED)),
            other_route(None, foreign),
        )
        manifest = manifest.replace(members={"partner": "fast"}, routes=routes)
        return with_members(manifest, files, multilingual=member)


def whole(parts: Parts, **members: Parts) -> Model:
    return Model(*with_members(*parts, **members))
