"""Read the methods to compare. Each is a name, perhaps with its own options: `cnn:epochs=3:dropout=0.5`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from moodgraph.errors import InputError
from moodgraph.training.methods.names import COMPARE_ONLY_METHODS, SAVED_METHODS
from moodgraph.training.options import TrainOptions

_OPTIONS = ("seed", "epochs", "batch_size", "learning_rate", "balance", "fusion", "prior", "encoder", "start")


def _entry(typed: str, shared: TrainOptions) -> TrainOptions:
    method, *pairs = (part.strip() for part in typed.split(":"))
    if method.lower() not in (known := [*SAVED_METHODS, *COMPARE_ONLY_METHODS]):
        raise InputError(f"There is no method {method!r}. Choose from {', '.join(known)}.")
    options: dict[str, Any] = {}
    settings = dict(shared.settings)
    for pair in pairs:
        name, sign, value = (side.strip() for side in pair.partition("="))
        if not sign:
            raise InputError(f"Cannot read {pair!r} in {typed!r}. Write it like cnn:epochs=3:balance=false.")
        if (option := name.replace("-", "_")) in _OPTIONS:
            options[option] = value
        else:
            settings[name] = value
    entry = replace(shared, method=method.lower(), settings=settings, **options)
    if idle := [name for name in entry.without_effect() if name in options]:
        raise InputError(f"{idle[0]} has no effect in {typed!r}. Leave it out.")
    return entry


def read_entries(
    methods: str | Sequence[str], shared: TrainOptions, unlabelled: bool = False
) -> dict[str, TrainOptions]:
    """By name as typed. `methods` is a list, or one string with commas."""
    names = [name.strip() for name in (methods.split(",") if isinstance(methods, str) else methods)]
    if not any(names):
        raise InputError("There is no method to compare. Name some, as in `methods` logistic,cnn.")
    entries = {name: _entry(name, shared) for name in names if name}
    idle = set.intersection(*(set(entry.without_effect()) for entry in entries.values()))
    if unlabelled and not any(entry.reads_unlabelled for entry in entries.values()):
        idle.add("unlabelled")
    if idle:
        raise InputError(f"`{min(idle)}` has no effect on any of these methods. Leave it out.")
    return {name: entry.effective() for name, entry in entries.items()}
