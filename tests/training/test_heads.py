import math

import pytest
import torch

from moodgraph.nets.int8 import Int8Linear, RoundedEmbedding, dequantised, largest_inputs
from moodgraph.training.heads import Head, row_losses

NAN = math.nan
HEADS = [Head(3), Head(2, "any-of"), Head(2, "vector")]


@pytest.mark.parametrize(
    ("targets", "loss", "learning"),
    [
        ([1, 0, 0, NAN, NAN, NAN, NAN], math.log(3), [0, 1, 2]),
        ([1, NAN, 0, NAN, NAN, NAN, NAN], math.log(2), [0, 2]),
        ([NAN, NAN, NAN, NAN, 1, NAN, NAN], math.log(2), [4]),
        ([NAN, NAN, NAN, NAN, NAN, 0, 1], 1, []),
        ([NAN] * 7, 0, []),
    ],
)
def test_a_row_teaches_only_what_it_is_labelled_for(targets, loss, learning):
    logits = torch.zeros(1, 5, requires_grad=True)
    found = row_losses(HEADS, logits, torch.tensor([[1.0, 0.0]]), torch.tensor([targets]))
    found.backward()
    assert found.item() == pytest.approx(loss)
    assert logits.grad[0].nonzero().flatten().tolist() == learning


@torch.no_grad()
def test_an_int8_layer_is_close_to_its_original_with_an_outlying_column():
    torch.manual_seed(0)
    linear, values = torch.nn.Linear(64, 32), torch.randn(200, 64)
    values[:, 0] *= 40
    with largest_inputs(linear) as largest:
        exact = linear(values)
    rounded = Int8Linear(linear, largest[linear])
    assert (rounded(values) - exact).std() < 0.02 * exact.std()
    restored = dequantised(rounded.weight, rounded.scale) * rounded.gain
    assert (restored - linear.weight).std() < 0.1 * linear.weight.std()


def test_a_token_table_takes_four_bits_a_weight():
    torch.manual_seed(0)
    table = torch.nn.Embedding(50, 128)
    rounded, rows = RoundedEmbedding(table), torch.tensor([[3, 49], [0, 3]])
    assert rounded.weight.nbytes == 50 * 128 // 2
    assert ((rounded(rows) - table(rows)).abs().amax(2) <= table(rows).abs().amax(2) / 14.9).all()
