"""The settings that the methods on bags of terms share."""

from dataclasses import dataclass

from moodgraph.features.term_counts import TermRules
from moodgraph.features.term_weights import Weighting
from moodgraph.features.terms import EncodedTerms, TermFeatures
from moodgraph.settings import Count, CountOrZero, Settings
from moodgraph.training.job import Job


@dataclass(frozen=True)
class TermSettings(Settings):
    stemmer: str = "english"
    ngrams: Count = 2
    letters: CountOrZero = 0
    min_count: Count = 2
    terms: Count = 20_000  # at most, of each kind


def fit_terms(job: Job, settings: TermSettings, weighting: Weighting) -> tuple[TermFeatures, EncodedTerms]:
    rules = TermRules(settings.stemmer, settings.ngrams, settings.letters)
    return TermFeatures.fit(job.train.texts, rules, weighting, settings.min_count, settings.terms)
