"""Integer stand-ins for a pretrained encoder's large layers. Each keeps `weight` and adds a `scale`."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import Tensor, nn

_HEADROOM = 1.2  # over the largest input among the examples
_BLOCK = 64  # columns of a 4-bit table that share a scale


def rounded_rows(weight: Tensor, largest: int = 127) -> tuple[nn.Parameter, Tensor]:
    scale = weight.detach().abs().amax(1).clamp(min=1e-12) / largest
    return nn.Parameter((weight.detach() / scale[:, None]).round().to(torch.int8), requires_grad=False), scale


def dequantised(weight: Tensor, scale: Tensor) -> Tensor:
    """Rows of an int8 matrix, or of a uint8 one that holds two 4-bit levels to a byte."""
    if weight.dtype == torch.int8:
        return weight.float() * scale[..., None]
    both = weight.float()
    high = (both / 16).floor()
    levels = torch.cat([high, both - 16 * high], -1) - 7.5
    blocks = levels.reshape(-1, scale.shape[-1], _BLOCK) * scale.float().reshape(-1, scale.shape[-1], 1)
    return blocks.reshape(levels.shape)


class _IntegerProduct(torch.autograd.Function):
    """Values are rounded to -128 to 127 and multiplied as integers, which PyTorch has no operator for."""

    @staticmethod
    def forward(context: Any, values: Tensor, weight: Tensor, scale: Tensor, bias: Tensor) -> Tensor:
        return (values.round().clamp(-128, 127) @ weight.T.float()) * scale + bias

    @staticmethod
    def symbolic(graph: Any, values: Any, weight: Any, scale: Any, bias: Any) -> Any:
        one = graph.op("Constant", value_t=torch.tensor(1.0))
        zero = graph.op("Constant", value_t=torch.tensor(128, dtype=torch.uint8))
        no_zero = graph.op("Constant", value_t=torch.tensor(0, dtype=torch.int8))
        levels = graph.op("QuantizeLinear", values, one, zero)
        columns = graph.op("Transpose", weight, perm_i=[1, 0])
        product = graph.op(
            "com.microsoft::MatMulIntegerToFloat", levels, columns, one, scale, zero, no_zero, bias
        )
        return product.setType(values.type().with_sizes([None] * values.type().dim()))


class Int8Linear(nn.Module):
    """Its inputs' scales are fixed, so the posts of a batch do not affect each other.

    Weights and inputs share the spread of the input columns, as in "SmoothQuant: Accurate and Efficient
    Post-Training Quantization for Large Language Models".
    """

    scale: Tensor
    gain: Tensor
    bias: Tensor

    def __init__(self, linear: nn.Linear, largest_inputs: Tensor) -> None:
        super().__init__()
        # The floor leaves room for a column that the examples hardly used.
        spread = largest_inputs.clamp(min=max(float(largest_inputs.median()), 1e-6)).sqrt()
        gain = 127 / (_HEADROOM * spread * spread.max())
        # Seven bits, because sums of full-range products overflow on processors without VNNI.
        self.weight, scale = rounded_rows(linear.weight / gain, 64)
        self.register_buffer("scale", scale)
        self.register_buffer("gain", gain)
        self.register_buffer("bias", torch.zeros_like(scale) if linear.bias is None else linear.bias.detach())

    def forward(self, values: Tensor) -> Tensor:
        product: Tensor = _IntegerProduct.apply(values * self.gain, self.weight, self.scale, self.bias)  # type: ignore[no-untyped-call]
        return product


class TokenScaledLinear(Int8Linear):
    """Each token's input is stretched over all the levels. That is slower, but no input is out of range."""

    def forward(self, values: Tensor) -> Tensor:
        values = values * self.gain
        step = values.abs().amax(-1, keepdim=True).clamp(min=1e-6) / 127
        no_bias = self.bias * 0
        product: Tensor = _IntegerProduct.apply(values / step, self.weight, self.scale, no_bias)  # type: ignore[no-untyped-call]
        return product * step + self.bias


@contextmanager
def largest_inputs(network: nn.Module) -> Iterator[dict[nn.Module, Tensor]]:
    """Gathers, for each linear layer, the largest size that each input column reaches meanwhile."""
    largest: dict[nn.Module, Tensor] = {}

    def note(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        sizes = inputs[0].detach().float().abs().flatten(0, -2).amax(0)
        largest[layer] = sizes.maximum(largest.get(layer, sizes))

    with ExitStack() as hooks:
        for layer in network.modules():
            if type(layer) is nn.Linear:
                hooks.enter_context(layer.register_forward_pre_hook(note))
        yield largest


class RoundedEmbedding(nn.Module):
    """A token table in 4 bits, or in 8 if so asked or if its width does not divide into blocks."""

    scale: Tensor

    def __init__(self, embedding: nn.Embedding, bits: int = 4) -> None:
        super().__init__()
        table = embedding.weight.detach()
        if bits == 8 or table.shape[1] % _BLOCK:
            self.weight, scale = rounded_rows(table)
        else:
            blocks = table.reshape(len(table), -1, _BLOCK)
            scale = (blocks.abs().amax(2).clamp(min=1e-4) / 7.5).half()
            high, low = (blocks / scale[..., None] + 7.5).round().clamp(0, 15).flatten(1).chunk(2, 1)
            self.weight = nn.Parameter((16 * high + low).to(torch.uint8), requires_grad=False)
        self.register_buffer("scale", scale)

    def forward(self, rows: Tensor) -> Tensor:
        return dequantised(self.weight[rows], self.scale[rows])
