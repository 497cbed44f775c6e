"""The choices that a user can make."""

import math
from dataclasses import dataclass

from moodgraph.errors import InputError

METHODS = (
    "auto",
    "agn-tsa",
    "decision-fusion",
    "naive-bayes",
    "decision-tree",
    "svm",
    "random-forest",
    "text-only",
    "graph-only",
)
WORD_MODELS = ("skip-gram", "cbow", "autoencoder")
PRIORS = ("macro-f1", "observed")
_RANGES = {"seed": (0, 2**31 - 1), "theta": (0, math.inf), "words": (1, 8192), "embedding_length": (1, 1024)}


def check_choice(what: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"There is no {what} {value!r}. Choose one of: {', '.join(choices)}.")


@dataclass(frozen=True)
class Settings:
    """All but the first two are the paper's, and mean nothing to `auto`."""

    seed: int = 0
    prior: str = "macro-f1"
    theta: float = 1.0
    words: int = 256
    embedding_length: int = 32
    word_model: str = "skip-gram"
    language: str | None = None
    own_text: bool = False

    def __post_init__(self) -> None:
        check_choice("prior", self.prior, PRIORS)
        check_choice("word model", self.word_model, WORD_MODELS)
        for name, (least, most) in _RANGES.items():
            value = getattr(self, name)
            if not (math.isfinite(value) and least <= value <= most):
                wanted = f"{least} or more" if most == math.inf else f"{least} to {most:,}"
                raise InputError(f"--{name.replace('_', '-')} cannot be {value}. Give {wanted}.")

    @property
    def balance(self) -> float:
        return float(self.prior == "macro-f1")
