"""The vocabulary of `fast` and the vectors that it starts from.

FastText knows how words are used in posts; a multilingual sentence encoder knows which words of different
languages mean the same. Together they did better on development data than either, or than a token table.
"""

import hashlib
import re
import warnings
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl
import torch
from gensim.models import KeyedVectors

from moodgraph.arrays import Floats
from moodgraph.features.batching import length_groups
from moodgraph.text.spelling import spell
from moodgraph.text.subwords import spoken
from moodgraph.text.tokens import Tokens, split, tokenise
from moodgraph.text.vocabulary import LONGEST_WORD, Vocabulary
from moodgraph.training.embeddings.fasttext import fasttext_vectors
from moodgraph.training.pretrained import load_encoder

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WORDS, WIDTH = 100_000, 64
_LABELLED_WEIGHT = 4  # keeps the words of the smaller languages, which only the labelled posts have
_COMMON = 200
_OWN_SENSE = 3000  # words; one as common as "soo" has examples enough of its own


def choose_vocabulary(texts: pl.Series, tokens: Tokens, labelled: int, size: int) -> Vocabulary:
    """The commonest words, less those that are mostly handles. The first `labelled` posts count more."""
    names = texts.str.to_lowercase().str.extract_all(r"@ ?\w+").explode().drop_nulls().str.strip_chars("@ ")
    as_handle = Counter(dict(names.value_counts().iter_rows()))
    counts = np.bincount(tokens.ids)
    weighted = np.bincount(tokens.ids, np.where(tokens.posts() < labelled, _LABELLED_WEIGHT, 1))
    ranked = sorted(
        (-weight, word)
        for word, count, weight in zip(tokens.words, counts, weighted, strict=True)
        if count >= 2
        and len(word) <= LONGEST_WORD
        and (count >= _COMMON or as_handle[word.lstrip("#")] < count)
    )
    return Vocabulary([word for _, word in ranked[:size]])


@torch.inference_mode()
def sentence_vectors(words: list[str]) -> Floats:
    """Each word read as a sentence of its own."""
    tokenizer, network = load_encoder(ENCODER)
    with warnings.catch_warnings(action="ignore"):
        network = torch.ao.quantization.quantize_dynamic(network, {torch.nn.Linear})
    ids = tokenizer([spoken(word) for word in words])["input_ids"]
    vectors = np.zeros((len(ids), network.config.hidden_size), np.float32)
    for rows in length_groups(np.array([len(word) for word in ids]), 1024):
        batch = tokenizer.pad({"input_ids": [ids[row] for row in rows]}, return_tensors="pt")
        mask = batch["attention_mask"][..., None]
        vectors[rows] = ((network(**batch)[0] * mask).sum(1) / mask.sum(1)).numpy()
    return vectors


def _stretched(texts: pl.Series) -> set[str]:
    """Words such as "niice" that often come from "niiiice". If they are unknown, they are read as "nice"."""
    typed = split(texts)
    balance: Counter[str] = Counter()
    for word, count in zip(typed.words, np.bincount(typed.ids).tolist(), strict=True):
        if word.isalpha():
            balance[spell(word)[0]] += count * (3 if re.search(r"(.)\1\1", word.lower()) else -1)
    return {word for word, count in balance.items() if count > 0}


def write_vectors(labelled: pl.Series, unlabelled: pl.Series, path: Path) -> None:
    """The vocabulary and its vectors, in word2vec's binary format. Both halves are kept beside it."""
    texts = pl.concat([labelled, unlabelled])
    tokens = tokenise(texts)
    vocabulary = choose_vocabulary(texts, tokens, len(labelled), WORDS)
    key = hashlib.sha256("\n".join(vocabulary.words).encode()).hexdigest()[:16]

    def kept(name: str, make: Callable[[], Floats]) -> Floats:
        half, partial = path.with_name(f"{name}.{key}.npy"), path.with_name(f"{name}.partial.npy")
        if not half.exists():
            np.save(partial, make())
            partial.replace(half)
        return np.load(half)

    with ThreadPoolExecutor() as pool:
        fasttext = pool.submit(kept, "fasttext", lambda: fasttext_vectors(tokens, vocabulary, WIDTH, 1.5))
        sentence = kept("sentence", lambda: sentence_vectors(vocabulary.words))
    stretched = _stretched(texts)
    rows = [row for row, word in enumerate(vocabulary.words) if row < _OWN_SENSE or word not in stretched]
    vectors = KeyedVectors(WIDTH)
    vectors.add_vectors(
        [vocabulary.words[row] for row in rows], blend(fasttext.result(), sentence, WIDTH)[rows]
    )
    vectors.save_word2vec_format(partial := path.with_suffix(".partial"), binary=True)
    partial.replace(path)


def blend(fasttext: Floats, sentence: Floats, width: int) -> Floats:
    """The principal components of both, given equal weight."""

    def reduced(vectors: Floats) -> Floats:
        centred = vectors - vectors.mean(axis=0)
        scores = centred @ np.linalg.eigh(centred.T @ centred).eigenvectors[:, ::-1][:, :width]
        return scores / np.sqrt(np.square(scores).mean())

    directions = fasttext / np.linalg.norm(fasttext, axis=1, keepdims=True)
    return reduced(np.concatenate([reduced(directions), reduced(sentence)], axis=1))
