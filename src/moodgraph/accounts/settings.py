"""The choices that a user can make, and the methods on which each has an effect."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self, get_args

from msgspec import Meta

from moodgraph import settings
from moodgraph.errors import InputError
from moodgraph.scoring.targets import parse_targets

Classical = Literal["naive-bayes", "decision-tree", "svm", "random-forest"]
Method = Literal["auto", "agn-tsa", "decision-fusion", Classical, "text-only", "graph-only"]
WordModel = Literal["skip-gram", "cbow", "autoencoder"]
Representation = Literal["concatenated", "counts", "mean"]
Prior = Literal["macro-f1", "observed"]
Departure = Literal[
    "second-layer", "label-inputs", "own-text", "account-vectors", "directions", "rare-word-damping"
]
METHODS, WORD_MODELS, REPRESENTATIONS, PRIORS, DEPARTURES = map(
    get_args, (Method, WordModel, Representation, Prior, Departure)
)
_USED_BY = {
    **dict.fromkeys(["target", "post_vectors"], ("auto",)),
    **dict.fromkeys(["theta", "embedding_length", "own_text"], ("agn-tsa",)),
    **dict.fromkeys(
        ["words", "word_model", "language", "representation", "paper", "without"],
        ("agn-tsa", *get_args(Classical)),
    ),
}


def _choices(option: str, given: str | Iterable[str], kind: Any) -> tuple[str, ...]:
    names = (given if isinstance(given, str) else ",".join(given)).lower().split(",")
    return tuple(dict.fromkeys(settings.converted(option, name.strip(), kind) for name in names if name))


def parse_methods(given: str | Iterable[str]) -> tuple[str, ...]:
    """Names, which one text may join with commas; or "all"."""
    return METHODS if str(given).lower() == "all" else _choices("method", given or " ", Method)


@dataclass(frozen=True)
class Settings(settings.Settings):
    seed: Annotated[int, Meta(ge=0, le=2**31 - 1)] = 0
    prior: Prior = "macro-f1"
    target: Any = None
    post_vectors: bool = False
    theta: settings.PositiveOrZero = 1.0
    words: Annotated[int, Meta(ge=1, le=8192)] = 256
    embedding_length: Annotated[int, Meta(ge=1, le=1024)] = 32
    word_model: WordModel = "skip-gram"
    representation: Representation = "concatenated"
    language: str | None = None
    paper: bool = False
    without: tuple[Departure, ...] = ()
    own_text: bool | None = None

    @classmethod
    def for_methods(cls, methods: Sequence[str], options: Mapping[str, Any]) -> Self:
        """From the options that are not None. One that would change nothing is refused."""
        given = {name: value for name, value in options.items() if value is not None}
        if "without" in given:
            given["without"] = _choices("without", given["without"], Departure)
        chosen = cls(**given)
        if chosen.target is not None:
            parse_targets(chosen.target)  # before any file is read
        for name in given:
            users = _USED_BY.get(name, METHODS)
            if name == "without" and set(chosen.without) - {"rare-word-damping"}:
                users = ("agn-tsa",)
            if not set(users) & set(methods):
                raise InputError(
                    f"`{name}` has no effect on {', '.join(methods)}. "
                    f"Leave it out, or give `method` as {' or '.join(users)}."
                )
        if "word_model" in given and chosen.representation == "counts":
            raise InputError("`word_model` has no effect on plain counts. Leave it out.")
        if chosen.without and chosen.paper:
            raise InputError("`paper` already leaves out every departure. Give it or `without`, not both.")
        if "own-text" in chosen.without and "own_text" in given:
            raise InputError("`own_text` and `without` both settle the account's own text. Give one.")
        return chosen

    def has(self, departure: Departure) -> bool:
        """Whether this departure from the paper is made."""
        if departure == "own-text" and self.own_text is not None:
            return self.own_text
        return not self.paper and departure not in self.without

    @property
    def balance(self) -> float:
        return float(self.prior == "macro-f1")
