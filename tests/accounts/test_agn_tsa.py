import numpy as np
import polars as pl
import pytest
import torch
from scipy import sparse

import moodgraph
from moodgraph.accounts.methods.paper.agn_tsa import Training, agn_tsa, network_inputs
from moodgraph.accounts.methods.paper.representation import represent, word_vectors
from moodgraph.accounts.methods.paper.words import likeliest_language, retained_words
from moodgraph.accounts.settings import DEPARTURES, REPRESENTATIONS, WORD_MODELS, Settings
from moodgraph.nets.agn_tsa import AccountAutoencoder, RelationAttention, SparseMatrix
from moodgraph.text.tokens import tokenise

SMALL = Settings(representation="counts")


@pytest.mark.parametrize("copies", [[1] * 8, [1, 3, 1, 2, 1, 1, 4, 1]])
def test_attention_and_its_gradient_equal_gatconv(copies):
    """An edge of strength n is n parallel edges to GATConv."""
    gat_conv = pytest.importorskip("torch_geometric.nn").GATConv
    torch.manual_seed(0)
    owners, neighbours = torch.tensor([[0, 0, 0, 1, 1, 2, 2, 3], [0, 1, 2, 0, 1, 0, 2, 3]])
    strengths = np.eye(2, dtype=np.float32)[(owners == neighbours).long()] * np.float32(copies)[:, None]
    links = SparseMatrix(sparse.csr_array((np.ones(8), (owners.numpy(), neighbours.numpy()))))
    ours, theirs = RelationAttention(5, relations=1), gat_conv(5, 5, add_self_loops=False, bias=False)
    with torch.no_grad():
        theirs.lin.weight.copy_(ours.project.normal_(std=0.4).T)
        ours.relation_logits.zero_()
        theirs.att_dst.copy_(ours.score.weight[0])
        theirs.att_src.copy_(ours.score.weight[1])
    inputs = (3 * torch.randn(4, 5)).requires_grad_()
    edges = torch.stack([neighbours, owners]).repeat_interleave(torch.tensor(copies), dim=1)
    results = ours(inputs, links, SparseMatrix(sparse.csr_array(strengths))), theirs(inputs, edges)
    torch.testing.assert_close(*results)
    torch.testing.assert_close(*(torch.autograd.grad(result.square().sum(), inputs) for result in results))


def test_the_autoencoder_equals_one_that_builds_the_dense_representation():
    torch.manual_seed(0)
    frequencies = sparse.random_array((9, 6), density=0.4, format="csr", dtype=np.float32, rng=0)
    net, matrix = AccountAutoencoder(6, width=4).eval(), SparseMatrix(frequencies)
    torch.nn.init.normal_(net.last)
    directions = torch.nn.functional.normalize(torch.randn(6, 3))
    whole = (torch.tensor(frequencies.toarray())[:, :, None] * directions).flatten(1)
    first, last = ((directions[:, :, None] * rows[:, None]).flatten(0, 1) for rows in (net.first, net.last))
    embeddings = net.encoder(whole @ first + net.first_bias)
    rebuilt = net.decoder(embeddings) @ last.T / 6**0.5
    errors = (whole - rebuilt).square().sum(1).mean(), net.error(matrix, net(matrix))
    torch.testing.assert_close(net(matrix), embeddings)
    torch.testing.assert_close(*errors)
    torch.testing.assert_close(*(torch.autograd.grad(error, list(net.parameters())) for error in errors))


def test_thousands_of_words_do_not_swamp_the_loss(build_town):
    town, random = build_town(loyal=0), np.random.default_rng(0)
    noise = [" ".join(f"#w{word}" for word in random.integers(6000, size=20)) for _ in range(len(town.posts))]
    posts = town.posts.with_columns(pl.col("text") + " " + pl.Series(noise))
    scored = moodgraph.stance(posts, town.labels, method="agn-tsa", words=8192, representation="counts")
    assert town.accuracy(scored) > 0.9


def test_only_the_default_form_sees_through_accounts_without_posts(build_town):
    town = build_town(telling=0, labelled=60)
    edges = town.edges.with_columns(target="hub" + pl.col("target").str.slice(4).cast(int).mod(20).cast(str))
    default, paper = (
        town.accuracy(moodgraph.stance(town.posts, town.labels, edges, method="agn-tsa", paper=paper))
        for paper in (False, True)
    )
    assert (default > 0.9, paper < 0.7) == (True, True)


def test_each_departure_and_representation_changes_the_result_and_paper_is_without_all(build_town):
    dataset = build_town(size=60, labelled=12).dataset()

    def logits(**changes):
        return agn_tsa(dataset.graph, Settings(**changes))(dataset.targets[0].known).logits.tobytes()

    results = [logits(without=(name,)) for name in DEPARTURES]
    results += [logits(representation=name) for name in REPRESENTATIONS]
    assert len(set(results)) == len(results)
    assert logits(paper=True) == logits(without=DEPARTURES) != logits(paper=True, own_text=True)


def test_relation_weights_learn_to_ignore_random_edges(build_town):
    dataset = build_town(size=300, labelled=200, telling=0.15, noise=4).dataset()
    weights = agn_tsa(dataset.graph, SMALL)(dataset.targets[0].known).relation_weights
    assert weights["random"] < 0.2 * weights["follow"]


@pytest.mark.parametrize("theta", [0, 1])
def test_only_a_positive_theta_trains_the_decoder(town, theta):
    dataset = town.dataset()
    training = Training(network_inputs(dataset.graph, SMALL), dataset.targets[0].known, Settings(theta=theta))
    training.step()
    assert training.network.autoencoder.last.any() == bool(theta)


@pytest.mark.parametrize(
    ("text", "language", "roots"),
    [
        (
            "The mice and the mouse were voting, @bo, for #Votes",
            "en",
            ["mous", "mous", "vote", "for", "#votes"],
        ),
        ("Le riforme e la riforma che non sono della", "it", ["riform", "riform"]),
    ],
)
def test_words_lose_stop_words_and_endings_in_their_own_language(text, language, roots):
    tokens = tokenise(pl.Series([text]))
    assert likeliest_language(tokens) == language
    assert retained_words(tokens, 10, None).to_lists()[0][: len(roots)] == roots


@pytest.mark.parametrize(
    ("language", "words"), [("en", "not no never for against good best"), ("it", "no si sì non contro")]
)
def test_words_that_take_a_side_are_no_stop_words(language, words):
    tokens = tokenise(pl.Series(words.split()))
    assert retained_words(tokens, 10, language).lengths.all()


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
    found = represent(town.dataset().graph, Settings(paper=True))
    np.testing.assert_allclose(found.power(2).sum(axis=1), 1, rtol=1e-5)
