"""Sentiment Hashtag Embedding: an autoencoder over word vectors whose code also tells a word's polarity."""

from torch import Tensor, nn

from moodgraph.nets.dropout import Dropout


class She(nn.Module):
    def __init__(self, width: int, groups: int) -> None:
        super().__init__()
        self.encoder = nn.Sequential(nn.Linear(width, width), nn.ReLU())
        self.decoder = nn.Sequential(
            Dropout(0.2), nn.Linear(width, 64), nn.ReLU(), nn.Linear(64, width), nn.Tanh()
        )
        self.polarity = nn.Sequential(nn.Linear(width, 64), nn.ReLU(), Dropout(0.2), nn.Linear(64, groups))

    def forward(self, vectors: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The SHE vectors, the vectors rebuilt from them, and the polarity logits."""
        codes = self.encoder(vectors)
        return codes, self.decoder(codes), self.polarity(codes)
