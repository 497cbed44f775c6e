"""One optimiser for a whole network: AdamW for its layers and row-wise Adagrad for its tables."""

from typing import Any

import torch
from torch import nn

from moodgraph.nets.tables import Table


class Optimiser:
    """A step costs time for the table rows that a batch used, and not for the size of the table."""

    def __init__(
        self,
        network: nn.Module,
        rate: float,
        table_rate: float,
        weight_decay: float,
        fresh_rate: float | None,
    ) -> None:
        tables = [module.weight for module in network.modules() if isinstance(module, Table)]
        self._tables = [table for table in tables if table.requires_grad]
        self._squares = [table.new_zeros(len(table)) for table in self._tables]
        self._table_rate = table_rate
        by_rate: dict[float, list[nn.Parameter]] = {}
        for name, parameter in network.named_parameters():
            if parameter.requires_grad and all(parameter is not table for table in tables):
                pretrained = "encoder" in name.split(".")
                by_rate.setdefault(rate if pretrained else fresh_rate or rate, []).append(parameter)
        self._layers = [parameter for group in by_rate.values() for parameter in group]
        groups = [{"params": group, "full_rate": full_rate} for full_rate, group in by_rate.items()]
        self._adam = torch.optim.AdamW(groups, weight_decay=weight_decay, fused=True)

    @torch.no_grad()
    def step(self, pace: float, posts: int) -> None:
        """Apply and clear the gradients of a mean over `posts`, at `pace` times the full rates."""
        nn.utils.clip_grad_norm_(self._layers, 1.0)
        for group in self._adam.param_groups:
            group["lr"] = group["full_rate"] * pace
        self._adam.step()
        self._adam.zero_grad()
        for table, squares in zip(self._tables, self._squares, strict=True):
            if table.grad is not None:
                rows, gradient = table.grad._indices()[0], table.grad._values()
                squares.index_add_(0, rows, gradient.norm(dim=1).square() * posts**2)
                # The 1 makes a rare word's first steps follow its gradient, instead of being full-sized.
                steps = -self._table_rate * pace * posts * (1 + squares[rows]).rsqrt()
                table.index_add_(0, rows, gradient.mul_(steps[:, None]))
                table.grad = None

    def state_dict(self) -> dict[str, Any]:
        return {"adam": self._adam.state_dict(), "squares": self._squares}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._adam.load_state_dict(state["adam"])
        for squares, saved in zip(self._squares, state["squares"], strict=True):
            squares.copy_(saved)
