"""What a user can choose about training."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Annotated, Any, Literal, Self, TypeVar

from msgspec import Meta

from moodgraph.errors import InputError
from moodgraph.settings import Count, Positive, Settings

Prior = Literal["macro-f1", "observed", "uniform", "even"]
Fusion = Literal["end-to-end", "ensemble"]
Device = Literal["auto", "cpu", "cuda"]
MethodSettings = TypeVar("MethodSettings", bound=Settings)

_WITHOUT_STEPS = ("logistic", "svm", "random-forest", "boosting", "knn")
_WITHOUT_WORD_VECTORS = (*_WITHOUT_STEPS, "mlp", "entropy-pca", "vgcn-bert")


@dataclass(frozen=True)
class TrainOptions(Settings):
    """None leaves a choice to the method."""

    method: str = "auto"
    encoder: Any = None  # a Hugging Face name or folder, as the text view
    start: Any = None  # the name or folder of a model to tune
    seed: Annotated[int, Meta(ge=0, le=2**32 - 1)] = 0
    epochs: Count | None = None
    batch_size: Count | None = None
    learning_rate: Positive | None = None
    balance: bool = True  # weigh the loss so that every class counts equally
    prior: Prior = "macro-f1"
    fusion: Fusion = "end-to-end"
    multi_label: bool = False  # any number of labels may hold for a post
    validation_share: Annotated[float, Meta(gt=0, le=0.5)] = 0.1
    settings: Mapping[str, Any] = field(default_factory=dict)  # the method's own
    device: Device = "auto"
    checkpoints: Any = None  # a folder
    resume: bool = False
    verbose: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.start is not None and (self.method != "auto" or self.encoder is not None):
            raise InputError("`start` brings its own network. Leave out `method` and `encoder`.")
        if self.settings and self.method == "auto" and self.start is None:
            raise InputError("Each method has its own `settings`. Name one with `method`.")
        if self.resume and self.checkpoints is None:
            raise InputError("There is nothing to resume from. Give `checkpoints` too.")

    @classmethod
    def names(cls) -> list[str]:
        return [each.name for each in fields(cls)]

    @property
    def is_auto(self) -> bool:
        return self.method == "auto" and self.start is None and self.encoder is None

    @property
    def title(self) -> str:
        return "tuning" if self.start is not None else self.method

    @property
    def reads_unlabelled(self) -> bool:
        """Whether the method learns word vectors or, as `auto` may, which terms are rare."""
        if self.encoder is not None and "+" not in self.method:
            return False
        is_random = (
            self.settings.get("vectors") == "random" and self.settings.get("expansion", "none") == "none"
        )
        return self.start is None and self.method not in _WITHOUT_WORD_VECTORS and not is_random

    def without_effect(self) -> list[str]:
        """The options that were changed, and that this method would ignore."""
        ignored = {
            **dict.fromkeys(["epochs", "batch_size", "learning_rate"], self.method in _WITHOUT_STEPS),
            "fusion": self.method.count("+") == 0 or self.method == "t+mln",
            "balance": self.multi_label or self.method == "knn",
            "prior": self.multi_label,
        }
        return [
            name for name in ignored if ignored[name] and getattr(self, name) != getattr(TrainOptions, name)
        ]

    def effective(self) -> Self:
        """With defaults in place of the options that are without effect."""
        return replace(self, **{name: getattr(TrainOptions, name) for name in self.without_effect()})

    def refuse_without_effect(self, unlabelled: bool = False, validation: bool = False) -> None:
        """The flags say which further posts were given."""
        if validation and self.validation_share != TrainOptions.validation_share:
            raise InputError("`validation_share` has no effect where `validation` is given. Leave one out.")
        for name in self.without_effect() + ["unlabelled"] * (unlabelled and not self.reads_unlabelled):
            cause = (
                "with `multi_label`"
                if name in ("balance", "prior") and self.multi_label
                else f"on {self.title}"
            )
            raise InputError(f"`{name}` has no effect {cause}. Leave it out.")

    def refuse_several_labels(self) -> None:
        if self.multi_label and self.method in ("mlp", "random-forest", "boosting", "knn"):
            raise InputError(
                f"{self.method} learns one label to a post, so not `multi_label`. Name another method."
            )

    def method_settings(self, defaults: MethodSettings) -> MethodSettings:
        """A method's defaults, with the user's `settings` checked and applied."""
        return defaults.changed(self.settings, self.title.replace("tuning", "Tuning"))
