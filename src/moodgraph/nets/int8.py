"""Int8 stand-ins for a pretrained encoder's large layers. Each keeps `weight` and adds a `scale` per row."""

from typing import Any

import torch
from torch import Tensor, nn


def rounded_rows(weight: Tensor, largest: int = 127) -> tuple[nn.Parameter, Tensor]:
    scale = weight.detach().abs().amax(1).clamp(min=1e-12) / largest
    return nn.Parameter((weight.detach() / scale[:, None]).round().to(torch.int8), requires_grad=False), scale


class _IntegerProduct(torch.autograd.Function):
    """ONNX's dynamic quantisation, which PyTorch has no operator for."""

    @staticmethod
    def forward(context: Any, values: Tensor, weight: Tensor, scale: Tensor) -> Tensor:
        step = ((values.max().clamp(min=0) - values.min().clamp(max=0)) / 255).clamp(min=1e-30)
        return ((values / step).round() @ weight.T.float()) * (step * scale)

    @staticmethod
    def symbolic(graph: Any, values: Any, weight: Any, scale: Any) -> Any:
        levels, step, zero = graph.op("DynamicQuantizeLinear", values, outputs=3)
        product = graph.op("MatMulInteger", levels, graph.op("Transpose", weight, perm_i=[1, 0]), zero)
        return graph.op("Mul", graph.op("Cast", product, to_i=1), graph.op("Mul", step, scale))


class Int8Linear(nn.Module):
    scale: Tensor

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        # Seven bits, because sums of full-range products overflow on processors without VNNI.
        self.weight, scale = rounded_rows(linear.weight, 64)
        self.register_buffer("scale", scale)
        self.bias: Tensor | None = linear.bias

    def forward(self, values: Tensor) -> Tensor:
        product: Tensor = _IntegerProduct.apply(values, self.weight, self.scale)  # type: ignore[no-untyped-call]
        return product if self.bias is None else product + self.bias


class Int8Embedding(nn.Module):
    scale: Tensor

    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        self.weight, scale = rounded_rows(embedding.weight)
        self.register_buffer("scale", scale)

    def forward(self, rows: Tensor) -> Tensor:
        return self.weight[rows].float() * self.scale[rows][..., None]
