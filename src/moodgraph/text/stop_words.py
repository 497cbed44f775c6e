"""The words that say little of a post's subject or feeling, in each language that the bundled models read."""

import tomllib
from functools import cache
from pathlib import Path


@cache
def _lists() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


@cache
def stop_words(*codes: str) -> frozenset[str]:
    """The stop words of posts in these languages, or in any language, spelt as `tokenise` spells them.

    Negators, intensifiers and "but" carry sentiment, so they are never among them. Nor is a word that
    one of the languages needs: "die" is a stop word for `"de"`, but not for `"de", "en"`.
    A language without a list adds nothing.
    """
    stop, kept = (
        {word for code in codes or lists for word in lists.get(code, "").split()}
        for lists in (_lists()["stop"], _lists()["kept"])
    )
    return frozenset(stop - kept)
