"""A Hugging Face text classifier, with its own head."""

from collections.abc import Mapping
from typing import Any

import transformers
from torch import Tensor, nn

from moodgraph.nets.int8 import RoundedEmbedding, TokenScaledLinear


class ImportedClassifier(nn.Module):
    """A post's vector is the mean of its last states. Without `rounded`, the layers stay in float32."""

    def __init__(self, config: dict[str, Any], rounded: bool = True) -> None:
        super().__init__()
        self.rounded = rounded
        self.classifier = transformers.AutoModelForSequenceClassification.from_config(  # type: ignore[no-untyped-call]
            transformers.AutoConfig.for_model(**config), attn_implementation="eager", dtype="float32"
        )

    def forward(self, batch: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        mask = batch["piece_mask"].long()
        found = self.classifier(input_ids=batch["piece_ids"], attention_mask=mask, output_hidden_states=True)
        weights = mask.float()[..., None]
        return found.logits, (found.hidden_states[-1] * weights).sum(1) / weights.sum(1)

    def quantise_for(self, largest_inputs: Mapping[nn.Module, Tensor]) -> None:
        """The head sees one row for each post, too few to tell its inputs' range, so it is not rounded."""
        if type(table := self.classifier.get_input_embeddings()) is nn.Embedding:
            self.classifier.set_input_embeddings(RoundedEmbedding(table, bits=8))
        body = self.classifier.base_model
        for name, module in list(body.named_modules()):
            if self.rounded and module in largest_inputs and "pooler" not in name:
                body.set_submodule(name, TokenScaledLinear(module, largest_inputs[module]))
