"""The multi-view classifier of "Sentiment analysis of tweets using text and graph multi-views learning"."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from moodgraph.nets.build import Spec, build
from moodgraph.nets.dropout import Dropout
from moodgraph.nets.tables import WordTable


class AttentionFusion(nn.Module):
    """Equations 1 to 4, with a learned projection of each view and one softmax over the views.

    `gentle` divides the scores by the width instead of its root, and makes the weights' mean 1, so that the
    view that learns first does not starve the other.
    """

    def __init__(
        self, inputs: Sequence[int], width: int, attention: bool = True, gentle: bool = False
    ) -> None:
        super().__init__()
        self.width, self.attention = width * len(inputs), attention
        self.projections = nn.ModuleList(nn.Linear(size, width) for size in inputs)
        self._scale: float = 1 / width if gentle else width**-0.5
        self._gain = len(inputs) if gentle else 1

    def forward(self, views: Sequence[Tensor]) -> Tensor:
        projected = torch.stack(
            [project(view) for project, view in zip(self.projections, views, strict=True)], 1
        )
        if self.attention:
            scores = (projected * projected.mean(1, keepdim=True)).sum(2) * self._scale
            projected = projected * (scores.softmax(1) * self._gain)[..., None]
        return projected.flatten(1)


class MultiView(nn.Module):
    """One view, or several joined by attention; then a ReLU layer and linear logits.

    A view has a `width`, and maps the batch, with a line for each window of a post, to [lines, width].
    With `separate_words`, each view reads its own equal share of the word vectors' columns.
    """

    def __init__(
        self,
        words: Mapping[str, int] | None,
        views: Mapping[str, Spec],
        hidden: int,
        classes: int,
        dropout: float,
        attention: bool = True,
        gentle: bool = False,
        separate_words: bool = False,
    ) -> None:
        super().__init__()
        self.separate_words = separate_words
        self.words = WordTable(**words) if words else None
        self.views = nn.ModuleDict({name: build(view) for name, view in views.items()})
        widths: list[int] = [vars(view)["width"] for view in self.views.values()]
        self.fusion = AttentionFusion(widths, hidden, attention, gentle) if len(widths) > 1 else None
        self.dropout = Dropout(dropout)
        self.hidden = nn.Linear(self.fusion.width if self.fusion else widths[0], hidden)
        self.logits = nn.Linear(hidden, classes)

    def forward(self, batch: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        lines = {
            name: array if name == "word_vectors" else array.flatten(0, 1) for name, array in batch.items()
        }
        posts = next(iter(batch.values())).shape[0]
        views = []
        for place, view in enumerate(self.views.values()):
            if self.separate_words and self.words:
                share = self.words.table.weight.shape[1] // len(self.views)
                lines["word_vectors"] = batch["word_vectors"][:, place * share : (place + 1) * share]
            views.append(self.dropout(view(lines).reshape(posts, -1, view.width).max(dim=1).values))
        vector = self.hidden(self.fusion(views) if self.fusion else views[0]).relu()
        return self.logits(vector), vector
