"""Keyed hashes in place of account names."""

import hashlib
import hmac
import os
import secrets

import polars as pl

from moodgraph.errors import InputError
from moodgraph.io import Notices

KEY_VARIABLE = "MOODGRAPH_PSEUDONYM_KEY"
_SHORTEST_KEY = 16


def pseudonym_key(given: str | None, notices: Notices) -> bytes:
    key = os.environ.get(KEY_VARIABLE) if given is None else given
    if key is None:
        notices.add(
            "The pseudonyms come from a key that is not kept. "
            f"For the same ones in every run, set {KEY_VARIABLE}."
        )
        return secrets.token_bytes(32)
    if len(key) < _SHORTEST_KEY:
        raise InputError(
            "The pseudonym key is short enough to guess. "
            f"Give {KEY_VARIABLE} {_SHORTEST_KEY} characters or more."
        )
    return key.encode(errors="surrogateescape")


def pseudonyms(keys: pl.Series, secret: bytes) -> pl.Series:
    """The letter in front keeps a spreadsheet from reading one as a number."""
    hashed = ["a" + hmac.digest(secret, key.encode(), hashlib.sha256)[:10].hex() for key in keys]
    return pl.Series(keys.name, hashed, pl.String)
