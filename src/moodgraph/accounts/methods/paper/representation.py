"""Word vectors, and the frequency-weighted representation of each account (Eq. 1 to 5)."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from moodgraph.accounts.data.graph import AccountGraph
from moodgraph.accounts.data.matrices import Sparse, with_values
from moodgraph.accounts.methods.paper.words import retained_words
from moodgraph.accounts.settings import Settings
from moodgraph.arrays import Floats
from moodgraph.errors import InputError
from moodgraph.text.tokens import Tokens

VECTOR_LENGTH = 16
_MOST_POSTS = 200_000
_RARE_USERS = 20  # A word that so many accounts use counts half.


def _context_vectors(tokens: Tokens, skip_gram: bool, seed: int) -> Floats:
    from gensim.models import Word2Vec

    posts = tokens.to_lists()
    model = Word2Vec(vector_size=VECTOR_LENGTH, window=5, min_count=1, sg=skip_gram, seed=seed, workers=1)
    model.build_vocab(posts)
    sample = posts[:: 1 + len(posts) // _MOST_POSTS]
    model.train(sample, total_examples=len(sample), epochs=5)
    vectors: Floats = model.wv[tokens.words]
    return vectors


def _autoencoder_vectors(words: int, seed: int) -> Floats:
    """Each one-hot word is its own target, so the vectors know nothing of context."""
    import torch

    random = torch.Generator().manual_seed(seed)
    encoder, decoder = (
        (0.1 * torch.randn(words, VECTOR_LENGTH, generator=random)).requires_grad_() for _ in range(2)
    )
    optimiser = torch.optim.Adam([encoder, decoder], lr=0.05)
    for _ in range(60):
        optimiser.zero_grad()
        for batch in torch.split(torch.arange(words), 1024):
            torch.autograd.backward(torch.nn.functional.cross_entropy(encoder[batch] @ decoder.T, batch))
        optimiser.step()
    return encoder.detach().numpy()


def word_vectors(tokens: Tokens, word_model: str, seed: int) -> Floats:
    if word_model == "autoencoder":
        return _autoencoder_vectors(len(tokens.words), seed)
    return _context_vectors(tokens, word_model == "skip-gram", seed)


def represent(graph: AccountGraph, settings: Settings) -> Sparse:
    """A row for each account. For Eq. 5 it holds the length of each word's part of U, which has length 1."""
    tokens = retained_words(graph.tokens, settings.words, settings.language)
    if not tokens.words:
        raise InputError("The posts hold no words but stop words, and this method needs some. Use auto.")
    counts = replace(graph, tokens=tokens).words
    rows = with_values(counts, np.log1p(counts.data))
    if settings.representation != "counts":
        vectors = word_vectors(tokens, settings.word_model, settings.seed)
        if settings.representation == "mean":
            return normalize(sparse.csr_array(rows @ (vectors - vectors.mean(axis=0))))
        rows.data *= np.linalg.norm(vectors, axis=1)[rows.indices]
    rows = normalize(rows)
    if settings.has("rare-word-damping"):
        users = np.bincount(rows.indices)
        half = min(_RARE_USERS, graph.subjects / 10)
        rows.data *= (users / (users + half))[rows.indices]
    return rows
