"""The paper's preparation of text: no stop words, lemmas, stems, and only the commonest of those."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
import simplemma
import Stemmer
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from moodgraph.errors import InputError
from moodgraph.text.languages import identify
from moodgraph.text.normalise import LINK, MENTION
from moodgraph.text.stop_words import stop_words
from moodgraph.text.tokens import Tokens

_NOT_WORDS = {MENTION, LINK, "rt"}
_TAKE_SIDES = {"for", "si"}  # They say little of a feeling, but much of a vote.
_POSTS_FOR_LANGUAGE = 1000


def likeliest_language(tokens: Tokens) -> str:
    sampled = np.arange(len(tokens.lengths)) % (1 + len(tokens.lengths) // _POSTS_FOR_LANGUAGE) == 0
    sample = Tokens(tokens.words, tokens.ids[sampled[tokens.posts()]], tokens.lengths[sampled])
    return str(min(identify(sample).codes().drop_nulls().mode(), default="en"))


def root_finder(language: str, chosen: bool) -> Callable[[str], list[str]]:
    """A word's root, or nothing. A step is skipped in a language that its library lacks."""
    stemmer = None
    with suppress(KeyError):
        stemmer = Stemmer.Stemmer(language)
    if chosen and not (stemmer or language in SUPPORTED_LANGUAGES or stop_words(language)):
        raise InputError(
            f"There are no stems or stop words in the language {language!r}. "
            "Give `language` a code such as it, or leave it out."
        )
    dropped = _NOT_WORDS | (stop_words(language) - _TAKE_SIDES)

    def root(word: str) -> list[str]:
        if word in dropped or (word.isascii() and not any(map(str.isalpha, word))):
            return []
        if not word.isalpha():
            return [word]
        # The lemma comes first, because a dictionary does not know stems.
        lemma = simplemma.lemmatize(word, language).lower() if language in SUPPORTED_LANGUAGES else word
        return [stemmer.stemWord(lemma) if stemmer else lemma]

    return root


def retained_words(tokens: Tokens, count: int, language: str | None) -> Tokens:
    root = root_finder(language or likeliest_language(tokens), language is not None)
    roots = tokens.respell(root)
    uses = np.bincount(roots.ids, minlength=len(roots.words))
    kept = {roots.words[word] for word in np.argsort(-uses, kind="stable")[:count]}
    return roots.respell(lambda word: [word] if word in kept else [])
