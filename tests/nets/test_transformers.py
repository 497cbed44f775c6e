import math

import pytest
import torch

from moodgraph.nets.bert import BertView, positions
from moodgraph.nets.segbert import SegBertView, weisfeiler_lehman
from moodgraph.nets.transformer import Block


def adjacency(pairs, nodes):
    edges = torch.zeros(1, nodes, nodes, dtype=torch.bool)
    edges[0, *torch.tensor(pairs).T] = True
    return edges


def test_a_block_equals_pytorchs_own():
    block = Block(8, 2, 0.0)
    reference = torch.nn.TransformerEncoderLayer(8, 2, 16, 0.0, batch_first=True, norm_first=True)
    with torch.no_grad():
        reference.self_attn.in_proj_weight.copy_(block.queries_keys_values[1].weight)
        reference.self_attn.in_proj_bias.copy_(block.queries_keys_values[1].bias)
    reference.self_attn.out_proj.load_state_dict(block.mix[0].state_dict())
    reference.linear1, reference.linear2 = block.feed_forward[1], block.feed_forward[3]
    states, padding = torch.randn(2, 5, 8), torch.arange(5) >= torch.tensor([[5], [3]])
    expected = reference(states, src_key_padding_mask=padding)
    torch.testing.assert_close(block(states, padding[:, None, None] * -1e4), expected)


def test_each_sine_shares_its_frequency_with_a_cosine():
    expected = [math.sin(3), math.cos(3), math.sin(0.03), math.cos(0.03)]
    assert positions(4, 4, torch.device("cpu"))[3].tolist() == pytest.approx(expected)


def test_bert_reads_word_order():
    words = torch.tensor([[0, 1, 2], [2, 1, 0]])
    lines = {"token_words": words, "token_mask": words >= 0, "word_vectors": torch.randn(3, 6)}
    assert not torch.allclose(*BertView(6, 8, 1, 2, 0.0)(lines), atol=1e-4)


def test_colours_name_a_role_whatever_the_graph_or_the_order():
    chain = weisfeiler_lehman(adjacency([(node, node + 1) for node in range(6)], 7))[0].tolist()
    assert len(set(chain)) == 5 and chain[2] == chain[3] == chain[4]
    backwards = weisfeiler_lehman(adjacency([(node + 1, node) for node in range(4)], 9))[0].tolist()
    assert backwards[4::-1] == [*chain[:3], *chain[-2:]]


def test_segbert_reads_edges_and_gives_zero_for_no_nodes():
    edges = torch.cat([adjacency([(0, 1), (1, 2)], 3), adjacency([(0, 2)], 3), adjacency([(0, 2)], 3)])
    lines = {
        "node_words": torch.arange(3).expand(3, 3),
        "node_kinds": torch.tensor([[1], [1], [0]]).expand(3, 3),
        "edges": edges,
        "word_vectors": torch.randn(3, 6),
    }
    chain, other, empty = SegBertView(6, 8, 1, 2, 0.0)(lines)
    assert not torch.allclose(chain, other, atol=1e-4) and not empty.any()
