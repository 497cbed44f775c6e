"""A job's vocabulary, and the vectors that its word table starts from."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
import torch

from moodgraph.arrays import Floats
from moodgraph.errors import InputError
from moodgraph.features.paper.expansion import NeighbourIndex
from moodgraph.features.words import WordFeatures
from moodgraph.nets.tables import WordTable, piece_shares
from moodgraph.text.spelling import folded
from moodgraph.text.subwords import WORD_SLOTS, pieces, spoken
from moodgraph.text.tokens import Tokens, tokenise
from moodgraph.text.vocabulary import Vocabulary
from moodgraph.training.checkpoints import Checkpoint
from moodgraph.training.embeddings.fasttext import fasttext_vectors
from moodgraph.training.embeddings.she import fit_she, lexicon, neighbour_index
from moodgraph.training.job import Job
from moodgraph.training.methods.multiview_settings import MultiViewSettings
from moodgraph.training.pretrained import load_encoder

_SPREAD = 0.3  # of a vector's coordinates, whatever their source
_VECTOR_FILES = (".vec", ".vec.gz", ".bin", ".bin.gz")


class StartWords(NamedTuple):
    vocabulary: Vocabulary
    vectors: Floats | None  # None for a random start
    neighbours: NeighbourIndex | None


def start_words(job: Job, settings: MultiViewSettings, graph: bool) -> StartWords:
    """A graph gets an index for expansion when it asks for one, or when FastText runs anyway."""
    learned = settings.vectors in ("fasttext", "she")
    indexed = graph and (learned or settings.expansion != "none")
    given = file_vectors(settings) if settings.vectors.endswith(_VECTOR_FILES) else None
    if given and not indexed:
        return StartWords(*given, None)
    # A random vector for a word that no labelled post trains would only be noise.
    unlabelled = [] if job.unlabelled is None or settings.vectors == "random" else [job.unlabelled]
    tokens = tokenise(pl.concat([job.train.texts, *unlabelled]))
    vocabulary, vectors = given or (Vocabulary.count(tokens, settings.min_count, settings.words), None)
    if not vocabulary.words:
        return StartWords(vocabulary, None, None)
    index = None
    if not (learned or given) and settings.vectors != "random":
        vectors = encoder_vectors(vocabulary.words, settings.vectors, settings.width)
    if learned or indexed:
        fasttext = _resumable_fasttext(job, settings, tokens, vocabulary)
        vectors = fasttext if learned else vectors
    if indexed or settings.vectors == "she":
        lengths = tokens.lengths[: len(job.train)]
        labelled = Tokens(tokens.words, tokens.ids[: lengths.sum()], lengths)
        groups = lexicon(labelled, job.train.classes, job.labels, vocabulary)
        she, polarities = fit_she(fasttext, groups, len(job.labels) + 1)
        vectors = she if settings.vectors == "she" else vectors
        index = neighbour_index(vocabulary, fasttext, she, polarities) if indexed else None
    return StartWords(vocabulary, vectors, index)


def _resumable_fasttext(
    job: Job, settings: MultiViewSettings, tokens: Tokens, vocabulary: Vocabulary
) -> Floats:
    checkpoint = Checkpoint(job, "vectors")
    if (state := checkpoint.load()) is None:
        job.say(f"Learning vectors for {len(vocabulary.words):,} words from {len(tokens.lengths):,} posts.")
        learned = fasttext_vectors(
            tokens, vocabulary, settings.width, settings.vector_passes, job.options.verbose
        )
        checkpoint.save(state := {"vectors": torch.tensor(learned)})
    vectors: Floats = state["vectors"].numpy()
    return vectors


@torch.no_grad()
def start_table(words: WordTable, features: WordFeatures, vectors: Floats) -> None:
    """Make the table give `vectors` for the vocabulary, and for other words a blend of those spelt alike."""
    table = words.table.weight
    target = torch.tensor(vectors - vectors.mean(axis=0), dtype=torch.float32)
    target *= _SPREAD / target.square().mean().sqrt().clamp(min=1e-9)
    rows = torch.as_tensor(pieces(features.vocabulary.words, features.vocabulary, features.buckets)).long()
    table.zero_()
    for slot in rows[:, WORD_SLOTS:].T:
        table.index_add_(0, slot, target)
    table.div_(rows[:, WORD_SLOTS:].flatten().bincount(minlength=len(table))[:, None] + 1)
    table[0] = 0
    table[1 : len(rows) + 1] = target - words.table(rows, piece_shares(rows))


def _principal(vectors: Floats, width: int) -> Floats:
    centred = vectors - vectors.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred).eigenvectors[:, ::-1][:, :width]
    return np.pad(centred @ axes, ((0, 0), (0, width - axes.shape[1])))


def file_vectors(settings: MultiViewSettings) -> tuple[Vocabulary, Floats]:
    """The first words of a word2vec file, of those that a post's tokens can match, and their vectors."""
    from gensim.models import KeyedVectors

    path = Path(settings.vectors).expanduser()
    try:
        found = KeyedVectors.load_word2vec_format(
            path.resolve(), binary=".bin" in path.suffixes[-2:], limit=3 * settings.words
        )
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"Cannot read word vectors from {path}. Name a file in word2vec format.") from error
    keys = [word for word in found.index_to_key if word and word.split() == [word]]
    spelt = folded("\n".join(keys)).split("\n")
    words = [word for word, plain in zip(keys, spelt, strict=False) if word == plain][: settings.words]
    if not words:
        raise InputError(f"{path} holds no lower-case word. Name other word vectors.")
    return Vocabulary(words), _principal(found[words], settings.width)


def encoder_vectors(words: Sequence[str], encoder: str, width: int) -> Floats:
    """The principal components of each word's mean row in a pretrained encoder's token table."""
    tokenizer, network = load_encoder(encoder)
    table = network.get_input_embeddings().weight.detach().numpy()
    tokens = tokenizer([spoken(word) for word in words], add_special_tokens=False)["input_ids"]
    return _principal(np.stack([table[ids or [0]].mean(axis=0) for ids in tokens]), width)
