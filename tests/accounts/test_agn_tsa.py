import numpy as np
import polars as pl
import pytest
import torch
from scipy import sparse

from moodgraph.accounts.paper.agn_tsa import Trainer
from moodgraph.accounts.paper.representation import represent, word_vectors
from moodgraph.accounts.paper.words import likeliest_language, retained_words
from moodgraph.accounts.settings import WORD_MODELS, Settings
from moodgraph.nets.agn_tsa import AccountAutoencoder, Neighbourhoods, RelationAttention
from moodgraph.text.tokens import tokenise

SMALL = Settings(word_model="autoencoder")


@pytest.mark.parametrize("copies", [[1] * 8, [1, 3, 1, 2, 1, 1, 4, 1]])
def test_attention_and_its_gradient_equal_gatconv(copies):
    """An edge of strength n is n parallel edges to GATConv."""
    gat_conv = pytest.importorskip("torch_geometric.nn").GATConv
    torch.manual_seed(0)
    owners, neighbours = torch.tensor([[0, 0, 0, 1, 1, 2, 2, 3], [0, 1, 2, 0, 1, 0, 2, 3]])
    strengths = np.eye(2, dtype=np.float32)[(owners == neighbours).long()] * np.float32(copies)[:, None]
    graph = Neighbourhoods(
        torch.arange(4), torch.tensor([0, 3, 5, 7]), owners, neighbours, sparse.csr_array(strengths)
    )
    ours, theirs = RelationAttention(5, relations=1), gat_conv(5, 5, add_self_loops=False, bias=False)
    with torch.no_grad():
        theirs.lin.weight.copy_(ours.project.weight)
        theirs.att_dst.copy_(ours.score.weight[0])
        theirs.att_src.copy_(ours.score.weight[1])
    inputs = (3 * torch.randn(4, 5)).requires_grad_()
    edges = torch.stack([neighbours, owners]).repeat_interleave(torch.tensor(copies), dim=1)
    results = ours(inputs, graph), theirs(inputs, edges)
    torch.testing.assert_close(*results)
    torch.testing.assert_close(*(torch.autograd.grad(result.square().sum(), inputs) for result in results))


def test_the_autoencoder_equals_one_that_builds_the_dense_representation():
    torch.manual_seed(0)
    frequencies = sparse.random_array((9, 6), density=0.4, format="csr", dtype=np.float32, rng=0)
    net = AccountAutoencoder(torch.randn(6, 3), width=4, hidden=7, dropout=0)
    whole = (torch.tensor(frequencies.toarray())[:, :, None] * net.word_vectors).flatten(1)
    embeddings = net.encoder(whole @ net.first + net.first_bias)
    rebuilt = net.decoder(embeddings) @ net.last[:, :-1].T + net.last[:, -1]
    errors = (whole - rebuilt).square().sum(1).mean(), net.error(frequencies, net(frequencies))
    torch.testing.assert_close(net(frequencies), embeddings)
    torch.testing.assert_close(*errors)
    torch.testing.assert_close(*(torch.autograd.grad(error, list(net.parameters())) for error in errors))


def test_relation_weights_learn_to_ignore_random_edges(build_town):
    study = build_town(size=300, labelled=200, telling=0.15, noise=4).study()
    weights = Trainer(study.evidence, SMALL).fit(study.targets[0].known).relation_weights
    assert weights["random"] < 0.2 * weights["follow"]


@pytest.mark.parametrize("theta", [0, 1])
def test_only_a_positive_theta_trains_the_decoder(town, theta):
    study = town.study()
    trainer, known = Trainer(study.evidence, SMALL), study.targets[0].known
    network, _ = trainer.start(2)
    graph, truth = trainer.neighbourhoods(known.rows), torch.tensor(known.truth).long()
    network.loss(trainer.frequencies, graph, truth, torch.ones(2), theta).backward()
    assert (network.autoencoder.last.grad is not None) == bool(theta)


@pytest.mark.parametrize(
    ("text", "language", "roots"),
    [
        ("The mice and the mouse were voting, @bo, for #Votes", "en", ["mous", "mous", "vote", "#votes"]),
        ("Le riforme e la riforma che non sono della", "it", ["riform", "riform"]),
    ],
)
def test_words_lose_stop_words_and_endings_in_their_own_language(text, language, roots):
    tokens = tokenise(pl.Series([text]))
    assert likeliest_language(tokens) == language
    assert retained_words(tokens, 10, None).to_lists()[0][: len(roots)] == roots


def test_only_the_commonest_words_are_kept():
    tokens = tokenise(pl.Series(["bridge river bridge", "tunnel river bridge"]))
    assert retained_words(tokens, 2, "en").to_lists() == [["bridg", "river", "bridg"], ["river", "bridg"]]


@pytest.mark.parametrize("model", WORD_MODELS)
def test_each_word_model_gives_distinct_and_repeatable_vectors(town, model):
    tokens = tokenise(town.posts["text"])
    vectors = word_vectors(tokens, model, seed=1)
    assert len(np.unique(vectors, axis=0)) == len(tokens.words)
    np.testing.assert_array_equal(vectors, word_vectors(tokens, model, seed=1))


def test_representations_have_unit_length(town):
    found = represent(town.study().evidence, Settings())
    whole = found.frequencies.toarray()[:, :, None] * found.directions
    np.testing.assert_allclose(np.square(whole).sum(axis=(1, 2)), 1, rtol=1e-5)
