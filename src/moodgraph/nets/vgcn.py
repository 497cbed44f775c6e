"""After "VGCN-BERT: Augmenting BERT with Graph Embedding for Text Classification"."""

from typing import Any

import torch
from torch import Tensor, nn

from moodgraph.nets.encoder import EncoderView
from moodgraph.nets.tables import Table

_HIDDEN = 128


class VgcnView(EncoderView):
    """An encoder that also reads the rows of (XᵀAW₁W₂)ᵀ as tokens, where A is the vocabulary graph.

    X holds a post's embeddings in their vocabulary slots, so only its own pieces' rows of AW₁ are needed.
    A's row for a piece is kept as its strongest `neighbours`, which are rows of W₁, and their `shares`.
    """

    neighbours: Tensor
    shares: Tensor

    def __init__(self, config: dict[str, Any], nodes: int, degree: int, tokens: int) -> None:
        super().__init__(config)
        self.tokens, pieces = tokens, self.encoder.config.vocab_size
        self.register_buffer("neighbours", torch.zeros(pieces, degree, dtype=torch.int32))
        self.register_buffer("shares", torch.zeros(pieces, degree))
        self.table = Table(nodes, _HIDDEN)
        self.project = nn.Linear(_HIDDEN, tokens, bias=False)

    def graph_tokens(self, pieces: Tensor, embeddings: Tensor) -> Tensor:
        """[lines, pieces] and [lines, pieces, width], zero at padding, to [lines, tokens, width]."""
        spread = self.table(self.neighbours[pieces.flatten()].long(), self.shares[pieces.flatten()])
        mixing: Tensor = self.project(spread).view(pieces.shape[0], -1, self.tokens)
        return mixing.transpose(1, 2) @ embeddings

    def forward(self, lines: dict[str, Tensor]) -> Tensor:
        pieces, mask = lines["piece_ids"], lines["piece_mask"]
        embeddings = self.encoder.get_input_embeddings()(pieces) * mask[..., None].float()
        added = self.graph_tokens(pieces, embeddings)
        # They follow the post's last piece and not the padding, or their positions would depend on the batch.
        after = torch.arange(pieces.shape[1] + self.tokens, device=mask.device) - mask.sum(1, keepdim=True)
        slots = (after[..., None] == torch.arange(self.tokens, device=mask.device)).float()
        inputs = torch.cat([embeddings, torch.zeros_like(added)], dim=1) + slots @ added
        keep = (after < self.tokens).float()
        states: Tensor = self.encoder(inputs_embeds=inputs, attention_mask=keep.long())[0]
        return (states * keep[..., None]).sum(1) / keep.sum(1, keepdim=True)
