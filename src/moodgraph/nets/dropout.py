"""Dropout that is cheap on a CPU."""

import torch
from torch import Tensor, nn


class Dropout(nn.Module):
    """`nn.Dropout` spends a third of a small network's step drawing numbers; one draw here serves eight."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.dropped = round(rate * 256)

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or not self.dropped:
            return values
        draws = torch.empty(-(-values.numel() // 8), dtype=torch.int64, device=values.device)
        noise = draws.random_(-(2**63), None).view(torch.uint8)[: values.numel()].view(values.shape)
        return values * ((noise >= self.dropped) * (256 / (256 - self.dropped)))
