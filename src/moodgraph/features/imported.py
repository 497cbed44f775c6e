"""Posts as an imported classifier's own tokenizer reads them, cut to its length."""

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any, ClassVar, Self

import emoji
import numpy as np
import polars as pl
from tokenizers import Tokenizer

from moodgraph.arrays import Batch, Ints
from moodgraph.text.normalise import LINK, MENTION
from moodgraph.text.tokens import has_tokens

_MOUTH = r"[()\[\]dDpP/:{}@|\\]"
_MARKS = r"\u0300-\u036F\u064B-\u065F\u0900-\u0963\u0981-\u0DDF\u0E31-\u0E4E"  # parts of words that \w lacks
_LETTER = rf"(?![\d_])[\w{_MARKS}]"
_TWEET_TOKEN = re.compile(
    "|".join(
        [
            r"(?:https?://|www\.)\S*[\w/]",
            r"[a-z0-9-]{1,63}\.(?:com|org|net|gov|edu|io|co|ly)\b(?:/\S*[\w/])?",
            rf"[<>]?[:;=8][-o*']?{_MOUTH}|{_MOUTH}[-o*']?[:;=8][<>]?|<3|-+>|<-+",
            r"@\w+|#+\w[\w'-]*\w",
            rf"{_LETTER}(?:{_LETTER}|['_-]){{1,200}}{_LETTER}",
            rf"[+-]?\d+[,/.:-]\d+[+-]?|[\w{_MARKS}]+|\.(?:\s*\.)+|\S",
        ]
    ),
    re.IGNORECASE,
)
_CLITIC = re.compile(r"(?<!ca)(?<!ai)(?=n't )|(?='(?:m|re|s|ll|d|ve) )|(?<=can)(?=not )")


def _bertweet_token(token: str) -> str:
    if token[0] == "@":
        return "@USER"
    if token.lower().startswith(("http", "www")):
        return "HTTPURL"
    return emoji.demojize(token) if len(token) == 1 and not token.isascii() else token


def bertweet_form(text: str) -> str:
    """As in "BERTweet: A pre-trained language model for English Tweets": tokens apart, and emoji by name."""
    text = html.unescape(text).replace("’", "'").replace("…", "...")
    tokens = _TWEET_TOKEN.findall(re.sub(r"([^a-zA-Z0-9])\1{3,}", r"\1\1\1", text))
    return _CLITIC.sub(" ", " ".join(map(_bertweet_token, tokens)))


def with_placeholders(texts: pl.Series) -> pl.Series:
    """Each word that starts as a handle or a link does is replaced whole, as in TweetEval."""
    return texts.str.replace_all(r"(^|\s)@\S+", f"${{1}}{MENTION}").str.replace_all(
        r"(^|\s)http\S*", f"${{1}}{LINK}"
    )


@dataclass(frozen=True)
class EncodedWhole:
    """Batches hold `piece_ids` and `piece_mask`, [posts, pieces]."""

    ids: Ints
    starts: Ints
    sizes: Ints
    padding: int
    word_list = None
    unpadded = True  # padding changes the last bits of a sum, which rounding to int8 can magnify

    def batch(self, rows: Ints) -> Batch:
        places = np.arange(self.sizes[rows].max())
        mask = places < self.sizes[rows, None]
        ids = self.ids[(self.starts[rows, None] + places) * mask]
        return {"piece_ids": np.where(mask, ids, self.padding), "piece_mask": mask}


@dataclass(frozen=True)
class ImportedFeatures:
    kind: ClassVar[str] = "imported"

    tokenizer: Tokenizer  # it truncates
    padding: int
    hide_handles: bool = False
    bertweet: bool = False

    def encode(self, texts: pl.Series) -> EncodedWhole:
        texts = texts.fill_null("")
        posts = (with_placeholders(texts) if self.hide_handles else texts).to_list()
        found = self.tokenizer.encode_batch_fast(list(map(bertweet_form, posts)) if self.bertweet else posts)
        pieces = [encoding.ids for encoding in found]
        sizes = np.fromiter(map(len, pieces), np.int64, len(pieces))
        ids = np.fromiter(chain.from_iterable(pieces), np.int64)
        return EncodedWhole(ids, sizes.cumsum() - sizes, sizes * has_tokens(texts).to_numpy(), self.padding)

    def settings(self) -> dict[str, Any]:
        return {"padding": self.padding, "hide_handles": self.hide_handles, "bertweet": self.bertweet}

    def files(self) -> dict[str, bytes]:
        return {"tokenizer.json": self.tokenizer.to_str().encode()}

    @classmethod
    def restore(cls, settings: Mapping[str, Any], files: Mapping[str, bytes]) -> Self:
        return cls(Tokenizer.from_buffer(files["tokenizer.json"]), **settings)
