"""Posts as the word pieces of a pretrained encoder, with or without the post graph."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl
from tokenizers import Tokenizer

from moodgraph.arrays import Batch, Ints
from moodgraph.features.batching import windows
from moodgraph.features.words import WINDOW, EncodedWords, WordFeatures
from moodgraph.text.subwords import spoken
from moodgraph.text.tokens import Tokens, by_character, tokenise

_EMOJI_USES = 3


def _without_emoji_walls(tokens: Tokens) -> Tokens:
    """A long post keeps each emoji's first uses. A name is several pieces, so a wall costs gigabytes."""
    long = tokens.lengths > WINDOW
    if not long.any():
        return tokens
    posts, emoji = tokens.posts(), np.array([len(word) == 1 < len(spoken(word)) for word in tokens.words])
    uses = pl.DataFrame({"post": posts, "word": tokens.ids}).select(
        pl.int_range(pl.len()).over("post", "word")
    )
    kept = ~(long[posts] & emoji[tokens.ids]) | (uses.to_series().to_numpy() < _EMOJI_USES)
    return Tokens(tokens.words, tokens.ids[kept], np.bincount(posts[kept], minlength=len(long)))


class EncodedPieces:
    """Batches hold `piece_ids` and `piece_mask`, [posts, windows, pieces], and what `words` adds."""

    # In format version 1, an int8 layer takes its input's scale from the whole batch.
    one_at_a_time = True

    def __init__(
        self, ids: Ints, sizes: Ints, features: "EncoderFeatures", words: EncodedWords | None
    ) -> None:
        self.ids, self.sizes, self.windows = ids, sizes, -(-sizes // features.window)
        self.word_list = words.word_list if words else None
        self._starts = sizes.cumsum() - sizes
        self._features, self._words = features, words

    def batch(self, rows: Ints) -> Batch:
        opening, closing = self._features.opening, self._features.closing
        positions, inside = windows(self._starts[rows], self.sizes[rows], self._features.window)
        ends = len(opening) + inside.sum(axis=2, keepdims=True)
        ids = np.full((*inside.shape[:2], ends.max() + len(closing)), self._features.padding, np.int64)
        ids[..., : len(opening)] = opening
        np.copyto(ids[..., len(opening) : ends.max()], self.ids[positions], where=inside)
        np.put_along_axis(ids, ends + np.arange(len(closing)), closing, axis=2)
        batch: Batch = {"piece_ids": ids, "piece_mask": np.arange(ids.shape[2]) < ends + len(closing)}
        return batch | self._words.batch(rows) if self._words else batch


@dataclass(frozen=True)
class EncoderFeatures:
    """The encoder reads the same normalised tokens as every other method, with emoji as their names."""

    kind: ClassVar[str] = "encoder"

    tokenizer: Tokenizer
    opening: list[int]  # the special pieces around every window
    closing: list[int]
    padding: int
    words: WordFeatures | None = None
    window: int = WINDOW  # pieces; fewer for an encoder that has too few positions

    @classmethod
    def around(
        cls, tokenizer: Tokenizer, padding: int, words: WordFeatures | None = None, window: int = WINDOW
    ) -> Self:
        tokenizer = Tokenizer.from_str(tokenizer.to_str())
        tokenizer.no_padding()
        tokenizer.no_truncation()
        probe = tokenizer.encode("a")
        plain = [place for place, special in enumerate(probe.special_tokens_mask) if not special]
        return cls(tokenizer, probe.ids[: plain[0]], probe.ids[plain[-1] + 1 :], padding, words, window)

    def encode(self, texts: pl.Series) -> EncodedPieces:
        tokens = by_character(tokenise(texts))
        # A hashtag's words follow it, so the tag itself is only a mark.
        typed = [" #" if word[0] == "#" else f" {spoken(word)}" for word in tokens.words]
        found = self.tokenizer.encode_batch_fast(typed, add_special_tokens=False)
        pieces = {
            word: [str(number) for number in encoding.ids or [self.padding]]
            for word, encoding in zip(tokens.words, found, strict=True)
        }
        split = _without_emoji_walls(tokens).respell(pieces.__getitem__)
        ids = np.array(split.words, np.int64)[split.ids]
        return EncodedPieces(ids, split.lengths, self, self.words.encode(texts) if self.words else None)

    def settings(self) -> dict[str, Any]:
        return {"padding": self.padding, "words": self.words and self.words.settings(), "window": self.window}

    def files(self) -> dict[str, bytes]:
        return {"tokenizer.json": self.tokenizer.to_str().encode()} | (
            self.words.files() if self.words else {}
        )

    @classmethod
    def restore(cls, settings: Mapping[str, Any], files: Mapping[str, bytes]) -> Self:
        words = settings["words"] and WordFeatures.restore(settings["words"], files)
        tokenizer = Tokenizer.from_buffer(files["tokenizer.json"])
        return cls.around(tokenizer, settings["padding"], words, settings.get("window", WINDOW))
