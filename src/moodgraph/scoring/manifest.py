"""What a model says about itself: the typed content of `model.json`."""

from typing import Any, Literal, Self

import msgspec
import numpy as np

from moodgraph.arrays import Floats, softmax

LANGUAGE = "language"  # the task that every model has, and that no network answers
PLAIN_ENGLISH = "en"
ROMANISED_HINDI = "hi-Latn"


class _Record(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    def replace(self, **changes: Any) -> Self:
        """A copy with other values in some fields."""
        return msgspec.structs.replace(self, **changes)


class OneOf(_Record, frozen=True, kw_only=True, tag_field="kind", tag="one-of"):
    """Exactly one label holds. The probabilities are softmax(logits / temperature + bias)."""

    temperature: float = 1.0
    bias: tuple[float, ...] = ()  # none leaves the logits as they are
    prior: str = "uniform"  # how the bias was chosen

    def probabilities(self, logits: Floats) -> Floats:
        return softmax(logits.astype(np.float64) / self.temperature + (self.bias or 0.0))


class AnyOf(_Record, frozen=True, kw_only=True, tag_field="kind", tag="any-of"):
    """Each label holds if its probability, sigmoid(slope · logit + bias), reaches its threshold."""

    slopes: tuple[float, ...]
    bias: tuple[float, ...]
    thresholds: tuple[float, ...]

    @classmethod
    def unchanged(cls, labels: int) -> Self:
        """Plain sigmoids, of which a half or more holds."""
        return cls(slopes=(1.0,) * labels, bias=(0.0,) * labels, thresholds=(0.5,) * labels)

    def probabilities(self, logits: Floats) -> Floats:
        probabilities: Floats = 0.5 + 0.5 * np.tanh((logits.astype(np.float64) * self.slopes + self.bias) / 2)
        return probabilities


class Task(_Record, frozen=True, kw_only=True):
    """A question that a network answers, in the columns of its logits from `start` on.

    Two tasks may share a name if one of them takes a target.
    """

    name: str
    labels: tuple[str, ...]
    calibration: OneOf | AnyOf = OneOf()
    start: int = 0
    takes_target: bool = False
    languages: tuple[str, ...] | None = None  # None for all that the model claims

    @property
    def any_of(self) -> bool:
        return isinstance(self.calibration, AnyOf)

    @property
    def columns(self) -> slice:
        return slice(self.start, self.start + len(self.labels))

    def probabilities(self, logits: Floats) -> Floats:
        """From all of a network's logits."""
        return self.calibration.probabilities(logits[:, self.columns])


class Route(_Record, frozen=True, kw_only=True):
    """Who answers the posts in some languages. A post takes the first route that fits it.

    `member` answers the tasks that it has, and the model's own network answers the rest. The answer of
    `partner` is blended in, with the weight that `partner_weights` gives each task. With `fading`, that
    weight rises to 1 as the partner's confidence goes from the first number to the second.
    """

    languages: tuple[str, ...] | None = None  # ISO 639-1 codes or `ROMANISED_HINDI`; None fits every post
    member: str | None = None
    partner: str | None = None
    partner_weights: dict[str, float] = {}
    fading: tuple[float, float] | None = None


class Preprocessing(_Record, frozen=True, kw_only=True):
    kind: str
    settings: dict[str, Any]


class TrainingData(_Record, frozen=True, kw_only=True):
    counts: tuple[int, ...] = ()  # training posts for each label of the first task
    validation: int = 0
    tested: int = 0  # posts that chose nothing, and on which `metrics` were measured
    folds: int = 0  # if those are the training posts, by nested cross-validation


class About(_Record, frozen=True, kw_only=True):
    name: str | None = None
    accuracy: str | None = None  # a sentence, for reports
    sections: dict[str, str] = {}  # more for the card: Markdown by heading


class Manifest(_Record, frozen=True, kw_only=True):
    """A member is a whole model, whose files start with its name and a dot, or a bundled model's name."""

    method: str
    tasks: tuple[Task, ...]
    preprocessing: Preprocessing
    network: dict[str, Any]
    languages: dict[str, list[str]] = {}  # the `codes` and `scripts` that it claims; empty claims all
    members: dict[str, "Manifest | str"] = {}
    routes: tuple[Route, ...] = ()
    router: Literal["identifier", "foreign-words"] = "identifier"  # what tells the routes' English
    seed: int = 0
    settings: dict[str, Any] = {}
    data: TrainingData = TrainingData()
    history: list[dict[str, float]] = []
    details: dict[str, Any] = {}
    metrics: dict[str, Any] = {}  # of the first task
    about: About = About()

    def task(self, name: str, takes_target: bool = False) -> Task | None:
        found = (task for task in self.tasks if (task.name, task.takes_target) == (name, takes_target))
        return next(found, None)
