"""Short salted hashes of the posts that a model learned from, by which it knows them again."""

import hashlib
from collections.abc import Mapping

import numpy as np
import polars as pl

from moodgraph.arrays import Flags, Ints
from moodgraph.text.normalise import duplicate_keys

TRAINING_POSTS = "training_posts.bin"
_SALT_BYTES = 16
_HASH = np.dtype("<u4")  # so short that it stands for countless posts


def _hashes(keys: pl.Series, salt: bytes) -> Ints:
    digests = (hashlib.blake2b(key.encode(), digest_size=_HASH.itemsize, salt=salt).digest() for key in keys)
    return np.frombuffer(b"".join(digests), _HASH)


def hashed_posts(texts: pl.Series, earlier: Mapping[str, bytes] | None = None) -> dict[str, bytes]:
    """The file for a model's folder. It keeps the posts in the `earlier` files of a tuned model."""
    keys = duplicate_keys(texts).unique().sort()
    # A salt that follows from all the posts is the same in a repeated run, and differs between models.
    salt = hashlib.blake2b(keys.str.join("\0").item().encode(), digest_size=_SALT_BYTES).digest()
    former = (earlier or {}).get(TRAINING_POSTS, salt)
    salt, known = former[:_SALT_BYTES], np.frombuffer(former[_SALT_BYTES:], _HASH)
    return {TRAINING_POSTS: salt + np.union1d(known, _hashes(keys.filter(keys != ""), salt)).tobytes()}


def among_hashed(texts: pl.Series, files: Mapping[str, bytes]) -> Flags:
    if (content := files.get(TRAINING_POSTS)) is None:
        return np.zeros(len(texts), bool)
    hashes = _hashes(duplicate_keys(texts), content[:_SALT_BYTES])
    return np.isin(hashes, np.frombuffer(content[_SALT_BYTES:], _HASH))
