"""A pretrained Hugging Face encoder as the text view."""

import re
from collections.abc import Mapping
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from moodgraph.nets.int8 import Int8Linear, RoundedEmbedding


class EncoderView(nn.Module):
    """The mean of the encoder's last states. Built from its configuration alone, so it needs no download."""

    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__()
        settings = transformers.AutoConfig.for_model(**config)
        self.encoder = transformers.AutoModel.from_config(  # type: ignore[no-untyped-call]
            settings, attn_implementation="eager", dtype="float32"
        )
        if hasattr(self.encoder, "pooler"):
            self.encoder.pooler = None
        # Pieces that the training posts lack would otherwise drift apart from those that they have.
        self.encoder.get_input_embeddings().requires_grad_(False)
        self.width: int = settings.hidden_size

    def forward(self, lines: dict[str, Tensor]) -> Tensor:
        mask = lines["piece_mask"].float()
        states: Tensor = self.encoder(input_ids=lines["piece_ids"], attention_mask=mask.long())[0]
        return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)

    def freeze(self, layers: int) -> None:
        """Leave the embeddings and the lowest layers alone, which spares their backward pass."""
        for name, parameter in self.encoder.named_parameters():
            depth = re.search(r"\.(\d+)\.", name)
            if int(depth[1]) < layers if depth else layers and name.startswith("embeddings."):
                parameter.requires_grad_(False)

    def quantise_for(self, largest_inputs: Mapping[nn.Module, Tensor]) -> None:
        """Round the token table and the linear layers to integers. This ends training."""
        if isinstance(table := self.encoder.get_input_embeddings(), nn.Embedding):
            self.encoder.set_input_embeddings(RoundedEmbedding(table))
        for name, module in list(self.encoder.named_modules()):
            if isinstance(module, nn.Linear) and module in largest_inputs:
                self.encoder.set_submodule(name, Int8Linear(module, largest_inputs[module]))


class EncoderHeads(EncoderView):
    """A whole network: linear logits and a linear post vector, from the mean state over all windows."""

    def __init__(self, config: dict[str, Any], classes: int, vector_width: int) -> None:
        super().__init__(config)
        self.logits = nn.Linear(self.width, classes)
        self.vector = nn.Linear(self.width, vector_width)

    def forward(self, batch: dict[str, Tensor]) -> tuple[Tensor, Tensor]:  # type: ignore[override]
        ids, mask = batch["piece_ids"], batch["piece_mask"]
        states = self.encoder(input_ids=ids.flatten(0, 1), attention_mask=mask.flatten(0, 1).long())[0]
        weights = mask.flatten(1).float()[..., None]
        with torch.autocast(ids.device.type, enabled=False):
            mean = (states.reshape(ids.shape[0], -1, self.width) * weights).sum(1) / weights.sum(1)
            return self.logits(mean), self.vector(mean)
