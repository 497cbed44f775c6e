"""The one check of what users choose: each value is converted to its field's type, within its bounds."""

import dataclasses
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any, Self, get_type_hints

import msgspec
from msgspec import Meta, inspect

from moodgraph.errors import InputError

_LARGEST = 1e18  # keeps out infinity

Count = Annotated[int, Meta(ge=1)]
CountOrZero = Annotated[int, Meta(ge=0)]
Positive = Annotated[float, Meta(gt=0, lt=_LARGEST)]
PositiveOrZero = Annotated[float, Meta(ge=0, lt=_LARGEST)]
Probability = Annotated[float, Meta(ge=0, lt=1)]


def _allowed(kind: inspect.Type) -> str:
    match kind:
        case inspect.UnionType():
            return _allowed(kind.types[0])
        case inspect.LiteralType():
            return f"one of {', '.join(map(str, kind.values))}"
        case inspect.BoolType():
            return "true or false"
        case inspect.IntType() | inspect.FloatType():
            ends = {"from": kind.ge, "above": kind.gt, "up to": kind.le, "and below": kind.lt}
            bounds = (f"{word} {end:,.12g}" for word, end in ends.items() if end not in (None, _LARGEST))
            return " ".join(["a whole number" if isinstance(kind, inspect.IntType) else "a number", *bounds])
    return "a text"


def converted(name: str, value: Any, kind: Any) -> Any:
    """`value`, which may be text from a command line or a NumPy number, as `kind`."""
    forms = [value.item() if hasattr(value, "item") else value]
    if isinstance(value, os.PathLike):
        forms = [os.fspath(value)]
    elif isinstance(value, str):
        with suppress(ValueError):
            forms.append(float(value))  # which also reads .5 and 1_000
    for form in forms:
        with suppress(msgspec.ValidationError):
            return msgspec.convert(form, kind, strict=False)
    raise InputError(f"`{name}` cannot be {value!r}. Give {_allowed(inspect.type_info(kind))}.")


@dataclasses.dataclass(frozen=True)
class Settings:
    """The base of dataclasses whose fields are checked against their annotations, unless those are `Any`."""

    def __post_init__(self) -> None:
        kinds = get_type_hints(type(self), include_extras=True)
        for field in dataclasses.fields(self):
            if kinds[field.name] is not Any:
                value = converted(field.name, getattr(self, field.name), kinds[field.name])
                object.__setattr__(self, field.name, value)

    def changed(self, changes: Mapping[str, Any], owner: str) -> Self:
        """With a user's values, by the names that they typed."""
        known = [field.name for field in dataclasses.fields(self)]
        if unknown := [name for name in changes if name.replace("-", "_") not in known]:
            raise InputError(f"{owner} has no setting {unknown[0]!r}. It has: {', '.join(known) or 'none'}.")
        return dataclasses.replace(self, **{name.replace("-", "_"): value for name, value in changes.items()})
