"""Which posts use which words, phrases and hashtags."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moodgraph.analysis.content.masking import NUMBER, masked
from moodgraph.analysis.content.stop_words import stop_words_of
from moodgraph.arrays import Ints
from moodgraph.scoring.parallel import chunks, default_threads, in_order
from moodgraph.text.tokens import Tokens, split

Keys = NDArray[np.uint64]

_SAMPLE_POSTS, _SAMPLE_BYTES = 40_000, 5_000_000  # the terms are chosen on this much
_MOST_TERMS = 30_000
_LONGEST_WORD = 60
_FEWEST_POSTS, _FEWEST_PHRASE_POSTS = 2, 3
_LONGEST_PHRASE, _LONGEST_UNSPACED = 3, 8  # in words; in characters
_ABSORBED = 0.7  # a phrase gives way to a longer one that has this much of its posts
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"

# What a token can be in a term.
_BREAK, _ALONE, _STOP_WORD, _WORD, _CHARACTER = range(5)


@dataclass(frozen=True)
class TermIndex:
    """Post `posts[i]` uses the term `names[terms[i]]`. Each pair stands once, in the order of the posts."""

    names: list[str]
    posts: NDArray[np.int32]
    terms: NDArray[np.uint16]
    size: int  # the number of posts
    hashtags: pl.DataFrame  # `post` and `value`: every use of a hashtag, as it was typed

    @cached_property
    def kinds(self) -> NDArray[np.str_]:
        """For each term: word, phrase or hashtag."""
        return np.array(
            ["hashtag" if name[0] == "#" else "phrase" if " " in name else "word" for name in self.names], str
        )

    def blocks(self, pairs: int = 1_000_000) -> Iterator[tuple[NDArray[np.int32], NDArray[np.uint16]]]:
        """`posts` and `terms` in parts, so that what is worked out from them stays small."""
        for start in range(0, len(self.posts), pairs):
            yield self.posts[start : start + pairs], self.terms[start : start + pairs]

    def counts(self, groups: Ints, size: int) -> Ints:
        """[groups, terms]: how many posts use each term. A post of group -1 is left out."""
        counts = np.zeros((size + 1) * len(self.names), np.int64)
        for posts, terms in self.blocks():
            counts += np.bincount(
                (groups[posts] + np.int64(1)) * len(self.names) + terms, minlength=len(counts)
            )
        return counts.reshape(size + 1, len(self.names))[1:]


class _Runs(NamedTuple):
    """Runs of `length` tokens that could be terms."""

    length: int
    starts: Ints
    keys: Keys


def _roles(words: pl.Series, stop_words: pl.Series) -> NDArray[Any]:
    word = pl.first()
    plain = word.str.replace_all("[أإآ]", "ا")
    is_stop_word = plain.is_in(stop_words.implode()) | plain.str.replace("'.*", "").is_in(
        stop_words.implode()
    )
    role = (
        pl.when((word.str.len_chars() > _LONGEST_WORD) | word.str.contains(r"\d{5}|^(?:http|rt)$|^[ᄀ-ᇿ]"))
        .then(_BREAK)
        .when(word.str.contains(r"^#.*\pL|^[\p{Extended_Pictographic}\p{Regional_Indicator}]"))
        .then(_ALONE)
        .when(word.str.contains(f"^{_UNSPACED}") & ~is_stop_word)
        .then(_CHARACTER)
        .when(~word.str.contains(r"^\w[\w']*$") | ~word.str.contains(r"\pL"))
        .then(_BREAK)
        .when(is_stop_word | word.str.contains(r"^[a-z]$|n't$|^\d+\w{1,3}$"))
        .then(_STOP_WORD)
        .otherwise(_WORD)
    )
    return words.to_frame().select_seq(role).to_series().to_numpy().astype(np.int8)


def _runs(tokens: Tokens, words: pl.Series, stop_words: pl.Series) -> Iterator[_Runs]:
    """A phrase starts and ends with a word that is no stop word, and crosses no punctuation."""
    roles, hashes = _roles(words, stop_words)[tokens.ids], words.hash().to_numpy()[tokens.ids]
    continues = np.append(roles >= _STOP_WORD, False)
    continues[tokens.lengths.cumsum()] = False
    alone = np.flatnonzero((roles == _WORD) | (roles == _ALONE))
    yield _Runs(1, alone, hashes[alone])
    starts = np.flatnonzero(roles >= _WORD)
    keys = hashes[starts]
    for length in range(2, _LONGEST_UNSPACED + 1):
        going = continues[starts + length - 1]
        if length > _LONGEST_PHRASE:
            going &= roles[starts] == _CHARACTER
        starts = starts[going]
        keys = keys[going] * _MIXER + hashes[starts + length - 1]
        whole = roles[starts + length - 1] == roles[starts]
        yield _Runs(length, starts[whole], keys[whole])


def _lower(tokens: Tokens) -> pl.Series:
    """Without the elided article or pronoun of "l'hôtel"."""
    words = pl.Series(tokens.words, dtype=pl.String).str.replace_all("İ", "i").str.to_lowercase()
    return words.str.replace(r"^(?:[cdjlmnst]|qu|[a-z]*ll)'(\w\w)", "${1}")


def _choose_terms(texts: pl.Series, stop_words: pl.Series) -> pl.DataFrame:
    """`key` and `name`, in the order of the keys. They come from masked text, so that none is a handle's."""
    tokens = split(masked(texts).str.replace_all(NUMBER, ".", literal=True))
    words, posts = _lower(tokens), tokens.posts()
    found = []
    for run in _runs(tokens, words, stop_words):
        uses = pl.DataFrame({"key": run.keys, "post": posts[run.starts], "start": run.starts})
        counted = uses.group_by("key").agg(posts=pl.col("post").n_unique(), start=pl.col("start").min())
        counted = counted.filter(
            pl.col("posts") >= (_FEWEST_PHRASE_POSTS if run.length > 1 else _FEWEST_POSTS)
        )
        starts = counted["start"].to_numpy()
        parts = pl.DataFrame({str(n): words.gather(tokens.ids[starts + n]) for n in range(run.length)})
        found.append(counted.with_columns(parts.select(name=pl.concat_str(pl.all(), separator=" "))))
    terms, name = pl.concat(found), pl.col("name")
    longer = terms.filter(name.str.contains(" .* "))
    parts = pl.concat(
        longer.select(name.str.replace(end, ""), longer="posts") for end in (r"^\S+ ", r" \S+$")
    )
    return (
        terms.join(parts.group_by("name").max(), on="name", how="left")
        .filter(pl.col("longer").fill_null(0) < _ABSORBED * pl.col("posts"))
        .top_k(_MOST_TERMS, by=["posts", "name"])
        .select("key", name.str.replace_all(rf"({_UNSPACED}\pM*) ", "${1}"))
        # Unspaced words are whole only now. Three Thai letters are more often a part of a word than a word.
        .filter(~name.is_in(stop_words.implode()), ~name.str.contains(r"^[\p{Thai}\p{Lao}]{1,3}$"))
        .sort("key")
    )


def _uses(known: Keys, stop_words: pl.Series, part: tuple[int, pl.Series]) -> tuple[Any, Any, pl.DataFrame]:
    first, texts = part
    tokens = split(texts)
    posts, pairs = tokens.posts() + np.int32(first), [np.zeros(0, np.int64)]
    for run in _runs(tokens, _lower(tokens), stop_words) if len(known) else ():
        places = np.minimum(known.searchsorted(run.keys), len(known) - 1)
        found = known[places] == run.keys
        pairs.append(posts[run.starts[found]].astype(np.int64) << 16 | places[found])
    ordered = np.sort(np.concatenate(pairs))
    ordered = ordered[np.diff(ordered, prepend=-1) > 0]
    typed = pl.Series(tokens.words, dtype=pl.String)
    is_tag = typed.str.contains(r"^#.*\pL") & ~typed.str.contains(r"\d{7}")
    tagged = np.flatnonzero(is_tag.to_numpy()[tokens.ids])
    hashtags = pl.DataFrame({"post": posts[tagged], "value": typed.gather(tokens.ids[tagged])})
    return (ordered >> 16).astype(np.int32), ordered.astype(np.uint16), hashtags


def index_terms(texts: pl.Series) -> TermIndex:
    """The terms are chosen on the first of the `texts`, so these should stand in a random order."""
    sizes, threads = texts.str.len_bytes().to_numpy().astype(np.int64), default_threads()
    sample = texts.head(min(_SAMPLE_POSTS, int(sizes.cumsum().searchsorted(_SAMPLE_BYTES)) + 1))
    stop_words = pl.Series(sorted(stop_words_of(sample)), dtype=pl.String)
    chosen = _choose_terms(sample, stop_words)
    parts = chunks(texts, sizes, threads)
    firsts = np.cumsum([0, *map(len, parts)]).tolist()
    work = partial(_uses, chosen["key"].to_numpy(), stop_words)
    posts, terms, hashtags = zip(*in_order(work, zip(firsts, parts, strict=False), threads), strict=True)
    return TermIndex(
        chosen["name"].to_list(),
        np.concatenate(posts),
        np.concatenate(terms),
        len(texts),
        pl.concat(hashtags),
    )


def without_overlaps(ranked: Sequence[int], names: Sequence[str], counts: Ints, most: int) -> list[int]:
    """The first terms that repeat no earlier one. A phrase stands in for a word that is mostly used in it."""

    def parts(term: int) -> set[str]:
        name = names[term].lstrip("#")
        if " " in name or not pl.Series([name]).str.contains(_UNSPACED)[0]:
            return {word[:5].removesuffix("s") for word in name.split()}
        return {name[place : place + 2] for place in range(len(name) - 1)} or {name}

    pieces = {term: parts(term) for term in ranked[: 6 * most]}
    chosen: list[int] = []
    for term in pieces:
        for phrase in pieces:
            if pieces[term] < pieces[phrase] and counts[phrase] >= 0.4 * counts[term]:
                term = phrase
                break
        own = pieces[term]
        if all(len(own & pieces[other]) < min(2, len(own), len(pieces[other])) for other in chosen):
            chosen.append(term)
    return chosen[:most]
