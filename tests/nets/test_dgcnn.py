import torch
from torch_geometric.nn import SimpleConv
from torch_geometric.nn.aggr import SortAggregation

from moodgraph.nets.dgcnn import GraphConvolution, propagation, sort_pool
from moodgraph.nets.dropout import Dropout
from moodgraph.nets.multiview import AttentionFusion


def test_graph_convolution_equals_pytorch_geometric():
    torch.manual_seed(0)
    links = torch.tensor([[0, 1, 2, 0, 3], [1, 2, 3, 3, 0]])
    edges = torch.zeros(1, 4, 4, dtype=torch.bool)
    edges[0, links[0], links[1]] = True
    states, layer = torch.randn(4, 5), GraphConvolution(5, 3)
    expected = SimpleConv("mean", combine_root="self_loop")(layer.linear(states), links).tanh()
    torch.testing.assert_close(layer(states[None], propagation(edges))[0], expected)


def test_sort_pooling_equals_pytorch_geometric():
    torch.manual_seed(0)
    states, mask = torch.randn(3, 6, 4).tanh(), torch.arange(6) < torch.tensor([[6], [2], [4]])
    pooled, kept = sort_pool(states, mask, 4)
    expected = SortAggregation(4)(states[mask], mask.nonzero()[:, 0])
    torch.testing.assert_close((pooled * kept[..., None]).flatten(1), expected)


def test_sort_pooling_keeps_node_order_in_a_tie():
    states = torch.stack([torch.arange(40.0), torch.ones(40)], dim=1)[None]
    assert sort_pool(states, torch.ones(1, 40, dtype=torch.bool), 30)[0][0, :, 0].tolist() == list(range(30))


def test_attention_shares_a_weight_of_one_between_the_views():
    torch.manual_seed(0)
    fusion, views = AttentionFusion([3, 5], 4), [torch.randn(2, 3), torch.randn(2, 5)]
    weighted = fusion(views)
    fusion.attention = False
    weights = (weighted / fusion(views)).view(2, 2, 4).mean(2)
    torch.testing.assert_close(weights.sum(1), torch.ones(2))
    assert (weights - 0.5).abs().min() > 1e-3


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = Dropout(0.3)(torch.ones(100_001))
    assert abs((dropped == 0).float().mean() - 0.3) < 0.01
    assert abs(dropped.mean() - 1) < 0.01
