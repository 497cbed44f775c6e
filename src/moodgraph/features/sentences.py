"""Posts as an encoder's own tokenizer reads them, with their case and spacing."""

import re
from dataclasses import dataclass
from itertools import chain
from typing import ClassVar

import numpy as np
import polars as pl

from moodgraph.arrays import Batch, Ints
from moodgraph.features.encoder import EncodedPieces, EncoderFeatures
from moodgraph.text.normalise import LINK, MENTION, anonymise
from moodgraph.text.subwords import spoken

# Normalising turns these into plain quotes, so no post can hold them.
_MARKED = "«{}»"
_SYMBOL = r"[\p{So}\p{Cn}]"
_SYMBOL_RUN = rf"{_SYMBOL}(?:\s*{_SYMBOL})*"
# A name is several pieces, so a wall of emoji would cost gigabytes.
_MOST_SYMBOLS, _MOST_RUNS = 6, 60


def _names(run: str) -> str:
    symbols = list(dict.fromkeys("".join(run.split())))[:_MOST_SYMBOLS]
    return "".join(f" :{spoken(symbol)}: " for symbol in symbols)


def _with_emoji_names(texts: pl.Series) -> pl.Series:
    # Runs past the most are dropped, and the words between them stay.
    for row in (texts.str.count_matches(_SYMBOL_RUN) > _MOST_RUNS).arg_true():
        parts = texts[row : row + 1].str.extract_all(rf"{_SYMBOL_RUN}|[^\p{{So}}\p{{Cn}}]+")[0]
        is_run = parts.str.contains(_SYMBOL)
        texts = texts.clone().scatter(
            row, parts.set(is_run & (is_run.cum_sum() > _MOST_RUNS), " ").str.join()
        )
    found = texts.str.extract_all(_SYMBOL_RUN).explode(empty_as_null=False)
    runs = sorted(found.unique().to_list(), key=len, reverse=True)
    return texts.str.replace_many(runs, list(map(_names, runs)), leftmost=True) if runs else texts


def _with_mark(text: str, target: str | None) -> str:
    """The target is marked where the post names it, and put first where it does not."""
    if target is None:
        return text
    name = re.escape(target)
    marked, found = re.subn(rf"(?i)#?(?<![^\W_]){name}(?![^\W_])", lambda it: _MARKED.format(it[0]), text)
    if not found:
        marked, found = re.subn(rf"(?i){name}", lambda it: _MARKED.format(it[0]), text)
    return marked if found else f"{_MARKED.format(target)} {text}"


def sentences(texts: pl.Series, targets: pl.Series | None = None) -> list[str]:
    """Normalised posts with handles and links hidden, emoji as their names, and any target marked."""
    if targets is not None:
        # A handle that is the target stays readable.
        targets = targets.str.strip_chars_start("@#")
        texts = pl.Series(
            [
                re.sub(rf"(?i)@({re.escape(target)})(?!\w)", r"\1", text) if text and target else text
                for text, target in zip(texts, targets, strict=True)
            ],
            dtype=pl.String,
        )
    plain = (
        _with_emoji_names(anonymise(texts))
        .str.replace_all(rf"(?:{MENTION}\s*){{2,}}", f"{MENTION} ")
        .str.replace_all(rf"(?:\b{LINK}\s+){{2,}}", f"{LINK} ")
        .str.replace_all(r"[\s\x00-\x1F\x7F-\x9F]+", " ")
        .str.strip_chars()
        .to_list()
    )
    if targets is None:
        return plain
    return [text and _with_mark(text, target or None) for text, target in zip(plain, targets, strict=True)]


class EncodedSentences(EncodedPieces):
    one_at_a_time = False
    unpadded = True  # padding changes the last bits of a sum, which rounding to int8 can magnify

    def batch(self, rows: Ints) -> Batch:
        """A window that only fills out the batch is masked whole, since these networks take the mean."""
        batch = super().batch(rows)
        batch["piece_mask"] &= (np.arange(batch["piece_mask"].shape[1]) < self.windows[rows, None])[..., None]
        return batch


@dataclass(frozen=True)
class SentenceFeatures(EncoderFeatures):
    kind: ClassVar[str] = "sentences"

    def encode(self, texts: pl.Series, targets: pl.Series | None = None) -> EncodedSentences:
        self.tokenizer.encode_special_tokens = True  # a post's own "</s>" is text
        found = self.tokenizer.encode_batch_fast(sentences(texts, targets), add_special_tokens=False)
        pieces = [encoding.ids for encoding in found]
        sizes = np.fromiter(map(len, pieces), np.int64, len(pieces))
        return EncodedSentences(np.fromiter(chain.from_iterable(pieces), np.int64), sizes, self, None)
