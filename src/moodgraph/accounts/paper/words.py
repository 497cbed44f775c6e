"""The paper's preparation of text: no stop words, lemmas, stems, and only the commonest of those."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
import simplemma
import Stemmer
import stopwordsiso
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from moodgraph.accounts.settings import check_choice
from moodgraph.text.normalise import LINK, MENTION
from moodgraph.text.tokens import Tokens

_NOT_WORDS = {MENTION, LINK, "rt"}


def likeliest_language(tokens: Tokens) -> str:
    """The language whose stop words make up most of the text."""
    uses = np.bincount(tokens.ids, minlength=len(tokens.words))
    common = {tokens.words[word]: int(uses[word]) for word in np.argsort(-uses)[:2000]}
    # Single letters and digits are on many lists.
    words = {word for word in common if word.isalpha() and (len(word) > 1 or not word.isascii())}
    return max(
        ["en", *sorted(stopwordsiso.langs())],
        key=lambda code: sum(common[word] for word in words & stopwordsiso.stopwords(code)),
    )


def root_finder(language: str) -> Callable[[str], list[str]]:
    """A word's root, or nothing. A step is skipped in a language that its library lacks."""
    check_choice("language", language, tuple(sorted(stopwordsiso.langs())))
    stop_words = stopwordsiso.stopwords(language) | _NOT_WORDS
    stemmer = None
    with suppress(KeyError):
        stemmer = Stemmer.Stemmer(language)

    def root(word: str) -> list[str]:
        if word in stop_words or (word.isascii() and not any(map(str.isalpha, word))):
            return []
        if not word.isalpha():
            return [word]
        # The lemma comes first, because a dictionary does not know stems.
        lemma = simplemma.lemmatize(word, language).lower() if language in SUPPORTED_LANGUAGES else word
        return [stemmer.stemWord(lemma) if stemmer else lemma]

    return root


def retained_words(tokens: Tokens, count: int, language: str | None) -> Tokens:
    roots = tokens.respell(root_finder(language or likeliest_language(tokens)))
    uses = np.bincount(roots.ids, minlength=len(roots.words))
    kept = {roots.words[word] for word in np.argsort(-uses, kind="stable")[:count]}
    return roots.respell(lambda word: [word] if word in kept else [])
