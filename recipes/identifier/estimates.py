"""From word counts to the arrays of `moodgraph.text.identifier.Identifier`."""

import numpy as np
import polars as pl

from moodgraph.text.identifier import (
    NAT,
    SCRIPT_NAMES,
    SCRIPTS,
    TAGS,
    UNKNOWN,
    Words,
    gram_slots,
    script_numbers,
)
from recipes.identifier.sources import LEARNED, SHARED_SCRIPTS

_LISTED_WORDS, _ENGLISH_WORDS = 12_000, 60_000
_SPELLING_WORDS = 20_000  # of a language, whose letters are counted
_GRAMS = 16_000
_BACKOFF = 8  # counts' worth of trust in the shorter gram
_RAREST_LETTER = 14  # nats
# Nats by which a language is less likely than English before any word is read, chosen on development posts.
_RARITIES = {
    0: "en",
    2: "ru ar hi",
    4: "es pt fr de it fa",
    5: "nl da no sv pl cs sk hr hu tr id tl vi bg uk ur mr",
    7: "hi-Latn ur-Latn es-en pcm und",
}
_USUAL_RARITY = 6
_RAREST_WORD = 10  # nats, at least; a short list must not make every short word likely


def _cost(probabilities: np.ndarray) -> np.ndarray:
    return np.rint(-NAT * np.log(probabilities)).astype(np.int16)


def _frequencies(counts: pl.DataFrame) -> pl.DataFrame:
    """Each `word` of one language with its `frequency` and `count`, commonest first."""
    total = pl.col("count").sum().over("from_posts")
    # A few thousand posts say less than a word list, but a large set of posts says no more.
    trust = total.clip(upper_bound=300_000)
    words = counts.with_columns(frequency=pl.col("count") / total * trust).group_by("word")
    return (
        words.agg(pl.col("frequency", "count").sum())
        .with_columns((pl.col("frequency") / pl.col("frequency").sum()).round(12))
        .sort("frequency", "word", descending=True)
    )


def _counts_of(grams: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    ordered = np.sort(grams)
    return ordered.searchsorted(wanted, "right") - ordered.searchsorted(wanted)


def _letter_probabilities(grams: tuple[np.ndarray, ...], wanted: np.ndarray) -> np.ndarray:
    """Of each wanted gram's last letter after its others, interpolated with the shorter grams."""
    probabilities = (_counts_of(grams[0], wanted & 0xFFFF) + 0.02) / (len(grams[0]) + 10)
    for size, seen in enumerate(grams[1:], 2):
        gram = wanted & ((1 << 16 * size) - 1)
        longer = (_counts_of(seen, gram) + _BACKOFF * probabilities) / (
            _counts_of(seen >> 16, gram >> 16) + _BACKOFF
        )
        probabilities = np.where(gram >> 16 * (size - 1), longer, probabilities)
    return probabilities


def _spelling(words: dict[str, list[str]]) -> dict[str, np.ndarray]:
    grams = {tag: Words(listed).grams() for tag, listed in words.items()}
    # Every language has the same say in which grams are kept.
    uses = pl.concat(
        pl.DataFrame({"gram": sized}).group_by("gram").agg(use=pl.len() / (len(sized) + 20_000))
        for each in grams.values()
        for sized in each
    )
    ranked = uses.group_by("gram").agg(pl.col("use").sum().round(9)).sort("use", "gram", descending=True)
    ranked = ranked.with_columns(slot=gram_slots(ranked["gram"].to_numpy()))
    kept = ranked.unique("slot", keep="first", maintain_order=True)[:_GRAMS].sort("gram")
    wanted = kept["gram"].to_numpy()
    probabilities = np.zeros((len(TAGS), 1 + len(kept)))
    for tag, each in grams.items():
        probabilities[TAGS.index(tag), 1:] = _letter_probabilities(each, wanted)
    # An unknown language spells like the mean of those in its script, and may have letters that none has.
    for script in SHARED_SCRIPTS:
        mean = probabilities[[SCRIPTS[tag] == [script] for tag in TAGS]].mean(axis=0)
        probabilities[UNKNOWN] = np.maximum(probabilities[UNKNOWN], mean * _in_script(wanted, script))
    probabilities[UNKNOWN] = np.maximum(probabilities[UNKNOWN], 1e-3)
    costs = _cost(np.maximum(probabilities, np.exp(-_RAREST_LETTER)))
    return {"gram_slots": kept["slot"].to_numpy().astype(np.int32), "gram_costs": costs.astype(np.uint8)}


def _in_script(grams: np.ndarray, script: str) -> np.ndarray:
    """For each row of the gram table, whether it has a letter of the script, or nothing but a word's end."""
    scripts = np.stack([script_numbers((grams >> shift).astype(np.uint16)) for shift in (0, 16, 32)])
    return np.concatenate(
        [[False], (scripts == SCRIPT_NAMES.index(script)).any(axis=0) | ~scripts.any(axis=0)]
    )


def _rarity(tag: str) -> float:
    usual = _USUAL_RARITY if SCRIPTS[tag][0] in SHARED_SCRIPTS else 2
    return next((rarity for rarity, tags in _RARITIES.items() if tag in tags.split()), usual)


def estimate(counts: pl.DataFrame) -> dict[str, np.ndarray]:
    unlisted, rarest = np.zeros((2, len(TAGS)), np.int16)
    unlisted[TAGS.index("ja")] = 2 * NAT  # so that Chinese characters without kana are Chinese
    rarest[UNKNOWN] = _RAREST_WORD * NAT
    entries, spelt = [], {}
    for tag in LEARNED:
        number, words = TAGS.index(tag), _frequencies(counts.filter(tag=tag))
        listed = words.filter(pl.col("count") >= 2)[: _ENGLISH_WORDS if tag == "en" else _LISTED_WORDS]
        left = 1 - listed["frequency"].sum() if len(words) > 1000 else 0.5
        costs = _cost(listed["frequency"].to_numpy() * (1 - left) / listed["frequency"].sum())
        unlisted[number], rarest[number] = _cost(np.array(left)), max(costs.max(), _RAREST_WORD * NAT)
        keys = Words(listed["word"].to_list()).keys()
        entries.append(pl.DataFrame({"key": keys, "language": number, "cost": costs}))
        spelt[tag] = words["word"][:_SPELLING_WORDS].to_list()
    table = pl.concat(entries).group_by("key", "language").min().sort("key", "language")
    steps = np.diff(table["key"].to_numpy(), prepend=0)
    assert steps.max() < 1 << 16
    rarities = NAT * np.array(list(map(_rarity, TAGS)))
    return {
        "word_steps": steps.astype(np.uint16),
        "word_languages": table["language"].to_numpy().astype(np.uint8),
        "word_costs": table["cost"].to_numpy().astype(np.uint8),
        "unlisted_costs": unlisted,
        "rarest_costs": rarest,
        "priors": (rarities.max() - rarities).astype(np.int16),
    } | _spelling(spelt)
