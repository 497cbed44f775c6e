"""The settings that the methods on bags of terms share."""

from dataclasses import dataclass
from typing import TypeVar

from moodgraph.errors import InputError
from moodgraph.features.term_counts import TermRules
from moodgraph.features.term_weights import Weighting
from moodgraph.features.terms import EncodedTerms, TermFeatures
from moodgraph.training.job import Job


@dataclass(frozen=True)
class TermSettings:
    stemmer: str = "english"
    ngrams: int = 2
    letters: int = 0
    min_count: int = 2
    terms: int = 20_000  # at most, of each kind


Settings = TypeVar("Settings", bound=TermSettings)


def chosen_settings(job: Job, defaults: Settings) -> Settings:
    """The user's settings over `defaults`. Few of them can be zero."""
    settings = job.options.method_settings(defaults)
    for name, value in vars(settings).items():
        if value == 0 and not (name in ("letters", "paper") or name.endswith("dropout")):
            raise InputError(f"The setting {name} cannot be 0. Its default is {getattr(defaults, name)}.")
    return settings


def fit_terms(job: Job, settings: TermSettings, weighting: Weighting) -> tuple[TermFeatures, EncodedTerms]:
    rules = TermRules(settings.stemmer, settings.ngrams, settings.letters)
    return TermFeatures.fit(job.train.texts, rules, weighting, settings.min_count, settings.terms)
