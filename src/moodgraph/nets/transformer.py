"""The transformer that the BERT and Seg-BERT views share, after "Attention Is All You Need"."""

from torch import Tensor, nn

from moodgraph.nets.dropout import Dropout


class Block(nn.Module):
    """Masked self-attention, then a feed-forward layer; each is normalised first and has a residual."""

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads, self.head_width = heads, width // heads
        self.queries_keys_values = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.mix = nn.Sequential(nn.Linear(width, width), Dropout(dropout))
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, 2 * width),
            nn.ReLU(),
            nn.Linear(2 * width, width),
            Dropout(dropout),
        )

    def forward(self, states: Tensor, penalty: Tensor) -> Tensor:
        parts = self.queries_keys_values(states).view(states.shape[0], -1, 3, self.heads, self.head_width)
        queries, keys, values = parts.permute(2, 0, 3, 1, 4).unbind(0)
        attended = nn.functional.scaled_dot_product_attention(queries, keys, values, penalty)
        states = states + self.mix(attended.transpose(1, 2).flatten(2))
        output: Tensor = states + self.feed_forward(states)
        return output


class Transformer(nn.Module):
    """Blocks, then the mean over the unmasked positions: zero where there are none."""

    def __init__(self, width: int, layers: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(Block(width, heads, dropout) for _ in range(layers))
        self.norm = nn.LayerNorm(width)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """[lines, positions, width] and [lines, positions], to [lines, width]."""
        keep = mask.float()
        penalty = (keep[:, None, None] - 1) * 1e4
        for block in self.blocks:
            states = block(states, penalty)
        mean: Tensor = (self.norm(states) * keep[..., None]).sum(1) / keep.sum(1, keepdim=True).clamp(min=1)
        return mean
