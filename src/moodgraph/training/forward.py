"""Run a PyTorch network on encoded posts."""

import numpy as np
import torch
from torch import Tensor, nn

from moodgraph.arrays import Floats, Ints
from moodgraph.features.batching import length_groups
from moodgraph.features.kinds import Encoded

_WIDE = 1024  # outputs of a layer; the smallest usual encoders have 1,536


def mixed_precision(network: nn.Module) -> torch.autocast:
    """bfloat16 for a pretrained encoder, where the processor has it. Small networks gain nothing."""
    device = next(network.parameters()).device.type
    native = (
        torch.cuda.is_bf16_supported(False) if device == "cuda" else torch.cpu._is_avx512_bf16_supported()
    )
    wide = any(isinstance(layer, nn.Linear) and layer.out_features >= _WIDE for layer in network.modules())
    encoder = any(name.endswith("encoder") for name, _ in network.named_modules())
    return torch.autocast(device, torch.bfloat16, enabled=native and wide and encoder)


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
def network_outputs(network: nn.Module, encoded: Encoded) -> tuple[Tensor, Tensor]:
    """Every post's logits and vector, on the CPU."""
    network.eval()
    groups = list(length_groups(encoded.sizes, 4096))
    with mixed_precision(network):
        outputs = [network(network_inputs(network, encoded, rows)) for rows in groups]
    order = np.concatenate(groups).argsort()
    logits, vectors = (torch.cat(parts).float().cpu()[order] for parts in zip(*outputs, strict=True))
    return logits, vectors


def network_logits(network: nn.Module, encoded: Encoded) -> Floats:
    logits: Floats = network_outputs(network, encoded)[0].numpy()
    return logits
