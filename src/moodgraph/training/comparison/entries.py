"""Read the methods to compare. Each is a name, perhaps with its own options: `cnn:epochs=3:dropout=0.5`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from moodgraph.errors import InputError
from moodgraph.training.methods.names import COMPARE_ONLY_METHODS, SAVED_METHODS
from moodgraph.training.options import TrainOptions

_OPTIONS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(["seed", "epochs", "batch_size"], int),
    **dict.fromkeys(["fusion", "prior", "encoder", "start"], str),
    "learning_rate": float,
    "balance": lambda typed: {"true": True, "false": False}[typed.lower()],
}


def _entry(typed: str, shared: TrainOptions) -> TrainOptions:
    method, *pairs = (part.strip() for part in typed.split(":"))
    if method.lower() not in (known := [*SAVED_METHODS, *COMPARE_ONLY_METHODS]):
        raise InputError(f"There is no method {method!r}. Choose from {', '.join(known)}.")
    options, settings = {}, dict(shared.settings)
    for pair in pairs:
        try:
            name, value = (side.strip() for side in pair.split("=", 1))
            if (option := name.replace("-", "_")) in _OPTIONS:
                options[option] = _OPTIONS[option](value)
            else:
                settings[name] = value
        except (KeyError, ValueError):
            raise InputError(
                f"Cannot read {pair!r} in {typed!r}. Write it like cnn:epochs=3:balance=false."
            ) from None
    return replace(shared, method=method.lower(), settings=settings, **options)


def read_entries(methods: str | Sequence[str], shared: TrainOptions) -> dict[str, TrainOptions]:
    """By name as typed. `methods` is a list, or one string with commas."""
    names = [name.strip() for name in (methods.split(",") if isinstance(methods, str) else methods)]
    if not any(names):
        raise InputError("There is no method to compare. Name some, as in --methods logistic,cnn.")
    return {name: _entry(name, shared) for name in names if name}
