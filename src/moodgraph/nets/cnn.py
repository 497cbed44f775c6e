"""The CNN text view: equations 7 to 12 of the multi-view paper, pooled once at the end."""

from torch import Tensor, nn

from moodgraph.nets.dropout import Dropout


class Convolutions(nn.Module):
    """Width-3 convolutions with ReLU, then the maximum over the unmasked positions."""

    def __init__(self, inputs: int, filters: int, layers: int = 2) -> None:
        super().__init__()
        # A batch is treated as one picture with a line per post: ONNX Runtime's fastest kernels are 2-D.
        self.layers = nn.ModuleList(
            nn.Conv2d(filters if layer else inputs, filters, (1, 3), padding=(0, 1))
            for layer in range(layers)
        )

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        """[lines, positions, inputs] and [lines, positions], to [lines, filters]."""
        keep = mask[..., None].float()
        for layer in self.layers:
            vectors = layer((vectors * keep)[None].permute(0, 3, 1, 2)).relu().permute(0, 2, 3, 1).squeeze(0)
        return (vectors * keep).max(dim=1).values


class CnnView(nn.Module):
    def __init__(self, inputs: int, filters: int, dropout: float) -> None:
        super().__init__()
        self.width = filters
        self.dropout = Dropout(dropout)
        self.convolutions = Convolutions(inputs, filters)

    def forward(self, lines: dict[str, Tensor]) -> Tensor:
        vectors = self.dropout(nn.functional.embedding(lines["token_words"], lines["word_vectors"]))
        pooled: Tensor = self.convolutions(vectors, lines["token_mask"])
        return pooled
