"""The choices that a user can make, and the methods on which each has an effect."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from moodgraph.errors import InputError

CLASSICAL = ("naive-bayes", "decision-tree", "svm", "random-forest")
METHODS = ("auto", "agn-tsa", "decision-fusion", *CLASSICAL, "text-only", "graph-only")
WORD_MODELS = ("skip-gram", "cbow", "autoencoder")
REPRESENTATIONS = ("concatenated", "counts", "mean")
PRIORS = ("macro-f1", "observed")
DEPARTURES = (
    "second-layer",
    "label-inputs",
    "own-text",
    "account-vectors",
    "directions",
    "rare-word-damping",
)
_USED_BY = {
    "target": ("auto",),
    **dict.fromkeys(["theta", "embedding_length", "own_text"], ("agn-tsa",)),
    **dict.fromkeys(
        ["words", "word_model", "language", "representation", "paper", "without"], ("agn-tsa", *CLASSICAL)
    ),
}
_RANGES = {"seed": (0, 2**31 - 1), "theta": (0, math.inf), "words": (1, 8192), "embedding_length": (1, 1024)}


def check_choice(what: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"There is no {what} {value!r}. Choose one of: {', '.join(choices)}.")


def _names(given: str | Iterable[str]) -> tuple[str, ...]:
    joined = given if isinstance(given, str) else ",".join(given)
    return tuple(dict.fromkeys(name.strip().lower() for name in joined.split(",")))


def parse_methods(given: str | Iterable[str]) -> tuple[str, ...]:
    """Names, which one text may join with commas; or "all"."""
    methods = METHODS if _names(given) == ("all",) else _names(given)
    for name in methods:
        check_choice("method", name, METHODS)
    return methods


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    prior: str = "macro-f1"
    target: Any = None
    theta: float = 1.0
    words: int = 256
    embedding_length: int = 32
    word_model: str = "skip-gram"
    representation: str = "concatenated"
    language: str | None = None
    paper: bool = False
    without: tuple[str, ...] = ()
    own_text: bool | None = None

    def __post_init__(self) -> None:
        check_choice("prior", self.prior, PRIORS)
        check_choice("word model", self.word_model, WORD_MODELS)
        check_choice("representation", self.representation, REPRESENTATIONS)
        for name in self.without:
            check_choice("departure", name, DEPARTURES)
        for name, (least, most) in _RANGES.items():
            value = getattr(self, name)
            if not (math.isfinite(value) and least <= value <= most):
                wanted = f"{least} or more" if most == math.inf else f"{least} to {most:,}"
                raise InputError(f"`{name}` cannot be {value}. Give {wanted}.")

    @classmethod
    def for_methods(cls, methods: Sequence[str], options: Mapping[str, Any]) -> "Settings":
        """From the options that are not None. One that would change nothing is refused."""
        given = {name: value for name, value in options.items() if value is not None}
        if "without" in given:
            given["without"] = _names(given["without"])
        settings = cls(**given)
        for name in given:
            users = _USED_BY.get(name, METHODS)
            if name == "without" and set(settings.without) - {"rare-word-damping"}:
                users = ("agn-tsa",)
            if not set(users) & set(methods):
                raise InputError(
                    f"`{name}` has no effect on {', '.join(methods)}. "
                    f"Leave it out, or give `method` as {' or '.join(users)}."
                )
        if "word_model" in given and settings.representation == "counts":
            raise InputError("`word_model` has no effect on plain counts. Leave it out.")
        if settings.without and settings.paper:
            raise InputError("`paper` already leaves out every departure. Give it or `without`, not both.")
        if "own-text" in settings.without and "own_text" in given:
            raise InputError("`own_text` and `without` both settle the account's own text. Give one.")
        return settings

    def has(self, departure: str) -> bool:
        """Whether one of the `DEPARTURES` from the paper is made."""
        if departure == "own-text" and self.own_text is not None:
            return self.own_text
        return not self.paper and departure not in self.without

    @property
    def balance(self) -> float:
        return float(self.prior == "macro-f1")
