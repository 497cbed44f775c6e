"""How much a word speaks for each language: naive Bayes over words, backed off to their letters.

A cost is a negative log probability, in whole quarters of a nat, so sums are the same on every machine.
"""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from moodgraph.arrays import Ints, run_sums, runs
from moodgraph.text.letters import Letters, code_points
from moodgraph.text.normalise import LINK
from moodgraph.text.spelling import folded

_TABLE = tomllib.loads(Path(__file__).with_name("languages.toml").read_text("utf-8"))
NAMES: dict[str, str] = {tag: name for tag, (name, *_) in _TABLE["languages"].items()}
SCRIPTS: dict[str, list[str]] = {tag: scripts for tag, (_, *scripts) in _TABLE["languages"].items()}
TAGS = list(NAMES)
SCRIPT_NAMES = ["", *_TABLE["scripts"]]
ENGLISH, UNKNOWN = TAGS.index("en"), TAGS.index("und")
WEIGHTS = Path(__file__).parents[1] / "bundled" / "identifier" / "weights.npz"

NAT = 4
WORD_BITS, GRAM_BITS = 28, 20
_LOAN = 4 * NAT  # what an English word costs in another language, over its cost in English
_MOST = 12 * NAT  # that one word can speak against a language, since any post may quote or name anything
_NEVER = 10_000
_LONGEST_RUN = 250  # words of a post, or letters of a word; their sum fits 15 bits
_MOST_USES = 3  # of a word in a post
_BLOCK = 512  # runs; their rows stay within the processor's cache
_END = ord("\n")
_LATIN = SCRIPT_NAMES.index("LATIN")
_BY_CHARACTER = np.isin(
    SCRIPT_NAMES, ["CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "MYANMAR", "KHMER", "OTHER"]
)
_SCRIPT_COSTS = np.array(
    [[0 if script in SCRIPTS[tag] else _NEVER for tag in TAGS] for script in SCRIPT_NAMES], np.int16
)


@cache
def _script_table() -> Ints:
    numbers = np.zeros(1 << 16, np.uint8)
    for script, blocks in _TABLE["scripts"].items():
        for first, last in blocks:
            numbers[first : last + 1] = SCRIPT_NAMES.index(script)
    return numbers


def script_numbers(codes: Ints) -> Ints:
    """For each lower-case code point, its script's place in `SCRIPT_NAMES`; 0 for what is no letter."""
    return _script_table().take(codes, mode="clip")


def summed_rows(rows: NDArray[np.int16], ids: Ints, lengths: Ints) -> NDArray[np.int16]:
    """The sum of `rows[ids]` over each run of ids, or over the start of a long one. Rows hold 0 to 127."""
    if lengths.max(initial=0) > _LONGEST_RUN:
        starts, lengths = lengths.cumsum() - lengths, np.minimum(lengths, _LONGEST_RUN)
        ids = ids[runs(starts, lengths)]
    # No sum carries over, so four columns can be added as one number.
    packed = rows.view(np.int64)
    sums = np.zeros((len(lengths), packed.shape[1]), np.int64)
    filled = lengths.nonzero()[0]
    bounds = np.concatenate([[0], lengths[filled].cumsum()])
    for first in range(0, len(filled), _BLOCK):
        edges = bounds[first : first + _BLOCK + 1]
        block = packed.take(ids[edges[0] : edges[-1]], axis=0)
        sums[filled[first : first + _BLOCK]] = np.add.reduceat(block, edges[:-1] - edges[0])
    return sums.view(np.int16)


def without_repeats(ids: Ints, lengths: Ints, chosen: Ints) -> tuple[Ints, Ints, Ints]:
    """Those of the `chosen` runs that use an id very often; then their ids, less those uses, and lengths."""
    sizes = np.minimum(lengths[chosen], _LONGEST_RUN)
    keys = np.sort(chosen.repeat(sizes) << 32 | ids[runs((lengths.cumsum() - lengths)[chosen], sizes)])
    kept = np.ones(len(keys), bool)
    kept[_MOST_USES:] = keys[_MOST_USES:] != keys[:-_MOST_USES]
    counts = run_sums(kept, sizes)
    repeating = counts < sizes
    return chosen[repeating], keys[kept & repeating.repeat(sizes)] & 0xFFFFFFFF, counts[repeating]


class Words:
    """Typed tokens as the identifier reads them: in lower case, without "#", and with no letter thrice."""

    def __init__(self, typed: list[str]) -> None:
        lines = "\n".join([*typed, ""])
        as_typed = Letters(code_points(lines))
        first = as_typed.codes[as_typed.starts]
        codes = code_points(folded(f"\n{lines}").replace("\n#", "\n").replace(f"\n{LINK}\n", "\n\n"))[1:]
        kept = np.ones(len(codes), bool)
        kept[2:] = (codes[2:] != codes[1:-1]) | (codes[2:] != codes[:-2]) | (codes[2:] == _END)
        self.letters = letters = Letters(codes[kept])
        codes, initial = letters.codes, letters.codes[letters.starts]
        self.scripts = script_numbers(initial)
        self.capitalised = (first >= ord("A")) & (first <= ord("Z"))
        # Digits and "_" mark codes and faces. So does a lone letter of most alphabets.
        # Hashtags in Latin letters are used across languages.
        marks = run_sums((codes == ord("_")) | ((codes >= ord("0")) & (codes <= ord("@"))), letters.sizes + 1)
        lone = (letters.sizes == 1) & (initial >= 0x250) & (initial < 0xE00)
        self.scripts[(marks > 0) | lone | ((first == ord("#")) & (self.scripts == _LATIN))] = 0

    def keys(self) -> Ints:
        return (self.letters.word_hashes() >> np.uint64(64 - WORD_BITS)).astype(np.int32)

    def grams(self) -> tuple[Ints, Ints, Ints]:
        """For each letter and word end: itself, then with one letter before it, then with two."""
        last = np.minimum(self.letters.codes, 0xFFFF).astype(np.uint64)
        middle = np.roll(last, 1)
        first = np.where(middle == _END, middle, np.roll(last, 2))
        pair = middle << np.uint64(16) | last
        return last, pair, first << np.uint64(32) | pair


def gram_slots(grams: Ints) -> Ints:
    slots: Ints = (grams * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - GRAM_BITS)).view(np.int64)
    return slots


@dataclass(frozen=True)
class Identifier:
    word_keys: Ints  # sorted, with an entry for each language that lists the word
    word_languages: Ints
    word_costs: Ints
    gram_rows: Ints  # for each slot, a row of `gram_costs`; 0 for a letter that no language has
    gram_costs: NDArray[np.int16]  # of a gram's last letter, after the others
    unlisted_costs: Ints  # for each language, of using a word that it does not list
    rarest_costs: Ints  # no such word is likelier than the rarest that it lists
    priors: Ints  # evidence that a language has before any word

    @classmethod
    def from_arrays(cls, saved: Any) -> Self:
        rows = np.zeros(1 << GRAM_BITS, np.uint16)
        slots = saved["gram_slots"]
        rows[slots] = np.arange(1, len(slots) + 1)
        return cls(
            saved["word_steps"].cumsum(dtype=np.int32),
            saved["word_languages"],
            saved["word_costs"],
            rows,
            np.ascontiguousarray(saved["gram_costs"].T, np.int16),
            *(saved[name] for name in ("unlisted_costs", "rarest_costs", "priors")),
        )

    def evidence(self, typed: list[str]) -> NDArray[np.uint8]:
        """[words, languages]. A row is all 0 for what is no word, and at least 1 otherwise."""
        parts = (typed[start : start + 8 * _BLOCK] for start in range(0, len(typed) or 1, 8 * _BLOCK))
        return np.concatenate([self._evidence(Words(part)) for part in parts])

    def _spelling_costs(self, words: Words) -> NDArray[np.int16]:
        letter, pair, triple = (self.gram_rows.take(gram_slots(grams)) for grams in words.grams())
        rows = np.where(triple, triple, np.where(pair, pair, letter))
        costs = summed_rows(self.gram_costs, rows, words.letters.sizes + 1)
        costs += self.unlisted_costs
        np.maximum(costs, self.rarest_costs, out=costs)
        return costs

    def _evidence(self, words: Words) -> NDArray[np.uint8]:
        costs, keys = self._spelling_costs(words), words.keys()
        starts = self.word_keys.searchsorted(keys)
        counts = self.word_keys.searchsorted(keys, "right") - starts
        entries = runs(starts, counts)
        costs[np.arange(len(keys)).repeat(counts), self.word_languages[entries]] = self.word_costs[entries]
        costs += _SCRIPT_COSTS.take(words.scripts, axis=0)
        np.minimum(costs, costs[:, ENGLISH, None] + _LOAN, out=costs)
        ceiling = costs.min(axis=1, keepdims=True) + _MOST
        evidence: NDArray[np.uint8] = np.maximum(ceiling - costs, 0).astype(np.uint8)
        # Spelling alone is a weaker sign, and a capital may start a name. A character is less than a word.
        latin = words.scripts == _LATIN
        halvings = (latin & (counts == 0)).astype(np.uint8) + (latin & words.capitalised & (counts == 0))
        evidence >>= (halvings + _BY_CHARACTER[words.scripts])[:, None]
        evidence += 1
        evidence[words.scripts == 0] = 0
        return evidence


@cache
def bundled_identifier() -> Identifier:
    with np.load(WEIGHTS) as saved:
        return Identifier.from_arrays(saved)
