"""Run a PyTorch network on encoded posts."""

import numpy as np
import torch
from torch import Tensor, nn

from moodgraph.arrays import Floats, Ints
from moodgraph.features.batching import length_groups
from moodgraph.features.kinds import Encoded


def network_inputs(network: nn.Module, encoded: Encoded, rows: Ints) -> dict[str, Tensor]:
    """A batch on the network's device, with vectors for just the words that it uses."""
    device = next(network.parameters()).device
    batch = {name: torch.as_tensor(array, device=device) for name, array in encoded.batch(rows).items()}
    if encoded.word_list:
        names = [name for name in batch if name.endswith("_words")]
        used, local = torch.unique(torch.cat([batch[name].flatten() for name in names]), return_inverse=True)
        for name, part in zip(names, local.split([batch[name].numel() for name in names]), strict=True):
            batch[name] = part.view_as(batch[name]).to(batch[name].dtype)
        pieces = torch.as_tensor(encoded.word_list.pieces[used.cpu().numpy()], device=device)
        batch["word_vectors"] = network.get_submodule("words")(pieces)
    return batch


@torch.no_grad()
def network_logits(network: nn.Module, encoded: Encoded) -> Floats:
    network.eval()
    groups = list(length_groups(encoded.sizes, 4096))
    logits = torch.cat([network(network_inputs(network, encoded, rows))[0] for rows in groups])
    in_order: Floats = logits.cpu().numpy()[np.concatenate(groups).argsort()]
    return in_order
