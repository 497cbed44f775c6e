"""What a user can choose about training."""

import dataclasses
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar, get_args

from moodgraph.errors import InputError

Prior = Literal["macro-f1", "observed", "uniform", "even"]
Fusion = Literal["end-to-end", "ensemble"]
Device = Literal["auto", "cpu", "cuda"]
Settings = TypeVar("Settings")


@dataclass(frozen=True)
class TrainOptions:
    """None leaves a choice to the method."""

    method: str = "auto"
    encoder: str | None = None  # a Hugging Face name or folder, as the text view
    start: str | os.PathLike[str] | None = None  # a bundled or saved model to tune
    seed: int = 0
    epochs: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    balance: bool = True  # weigh the loss so that every class counts equally
    prior: Prior = "macro-f1"
    fusion: Fusion = "end-to-end"
    validation_share: float = 0.1
    settings: Mapping[str, Any] = field(default_factory=dict)  # the method's own
    device: Device = "auto"
    checkpoints: str | os.PathLike[str] | None = None  # a folder
    resume: bool = False
    verbose: bool = False

    def __post_init__(self) -> None:
        for name, choices in ("prior", Prior), ("fusion", Fusion), ("device", Device):
            if (value := getattr(self, name)) not in get_args(choices):
                raise InputError(f"There is no {name} {value!r}. Choose from {', '.join(get_args(choices))}.")
        for name in "epochs", "batch_size", "learning_rate":
            if (value := getattr(self, name)) is not None and not value > 0:
                raise InputError(f"The {name.replace('_', ' ')} cannot be {value}. Give a number above 0.")
        if not 0 < self.validation_share <= 0.5:
            raise InputError(f"The validation share cannot be {self.validation_share}. Give 0.01 to 0.5.")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"The seed cannot be {self.seed}. Give 0 to {2**32 - 1}.")
        if self.start is not None and (self.method != "auto" or self.encoder is not None):
            raise InputError("--start brings its own network. Leave out --method and --encoder.")
        if self.settings and self.method == "auto" and self.start is None:
            raise InputError("--set changes one method's settings. Name that method with --method.")
        if self.resume and self.checkpoints is None:
            raise InputError("There is nothing to resume from. Name the folder of checkpoints too.")

    def method_settings(self, defaults: Settings) -> Settings:
        """A method's dataclass of defaults, with the user's `settings` checked and applied."""
        known, chosen, owner = vars(defaults), {}, self.method if self.start is None else "Tuning"
        for typed_name, value in self.settings.items():
            name = typed_name.replace("-", "_")
            if name not in known:
                raise InputError(
                    f"{owner} has no setting {typed_name!r}. It has: {', '.join(known) or 'none'}."
                )
            chosen[name] = _like(known[name], value, name)
        return dataclasses.replace(defaults, **chosen)  # type: ignore[type-var]


def _like(default: Any, value: Any, name: str) -> Any:
    """`value`, which may come from a command line, as the type of `default`."""
    try:
        if isinstance(default, bool):
            return {"true": True, "false": False}[str(value).lower()]
        converted = type(default)(value)
        if isinstance(converted, str) or 0 <= converted < (1 if name.endswith("dropout") else float("inf")):
            return converted
    except (KeyError, TypeError, ValueError):
        pass
    raise InputError(f"The setting {name} cannot be {value!r}. Its default is {default}.")
