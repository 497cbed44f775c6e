"""The loss of a network whose outputs serve several tasks, on rows that are labelled for only some."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

_RULED_OUT = -1e4  # a logit whose probability is 0, and whose gradient is still a number


class Head(NamedTuple):
    """The next `width` columns of a network's logits. A `vector` head comes last, and is its post vector."""

    width: int
    kind: Literal["one-of", "any-of", "vector"] = "one-of"
    weight: float = 1.0


def _head_losses(head: Head, outputs: Tensor, targets: Tensor) -> Tensor:
    known, targets = ~targets.isnan(), targets.nan_to_num()
    if head.kind == "one-of":
        # A class that the labellers could not choose is left out of the softmax.
        return -(targets * outputs.masked_fill(~known, _RULED_OUT).log_softmax(1)).sum(1)
    if head.kind == "any-of":
        errors = functional.binary_cross_entropy_with_logits(outputs, targets, reduction="none")
        return (errors * known).sum(1)
    return (1 - functional.cosine_similarity(outputs, targets)) * known[:, 0]


def row_losses(heads: Sequence[Head], logits: Tensor, vectors: Tensor, targets: Tensor) -> Tensor:
    """`targets` has every head's columns side by side: probabilities or a vector, and NaN where unknown."""
    outputs = (torch.cat([logits, vectors], 1) if heads[-1].kind == "vector" else logits).float()
    widths = [head.width for head in heads]
    parts = zip(heads, torch.split(outputs, widths, 1), torch.split(targets.float(), widths, 1), strict=True)
    return torch.stack([head.weight * _head_losses(head, *columns) for head, *columns in parts]).sum(0)
