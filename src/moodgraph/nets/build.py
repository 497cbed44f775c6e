"""Build a network from the JSON that a model folder keeps of it.

A whole network maps a batch to `(logits, vector)`. If it has a submodule `words`, that maps the batch's
`pieces` to its `word_vectors` first, and is exported apart so that scoring runs it once per distinct word.
"""

from pkgutil import resolve_name
from typing import Any

from torch import nn

from moodgraph.errors import InputError

Spec = dict[str, Any]  # {"architecture": "CnnView.v1", **that class's arguments}

# Saved models hold these names, so a name never changes its meaning. The classes are free to move.
_ARCHITECTURES = {
    "BertView.v1": "moodgraph.nets.bert:BertView",
    "CnnView.v1": "moodgraph.nets.cnn:CnnView",
    "DgcnnView.v1": "moodgraph.nets.dgcnn:DgcnnView",
    "EncoderHeads.v1": "moodgraph.nets.encoder:EncoderHeads",
    "EncoderView.v1": "moodgraph.nets.encoder:EncoderView",
    "ImportedClassifier.v1": "moodgraph.nets.imported:ImportedClassifier",
    "MultiView.v1": "moodgraph.nets.multiview:MultiView",
    "PcaNet.v1": "moodgraph.nets.term_nets:PcaNet",
    "SegBertView.v1": "moodgraph.nets.segbert:SegBertView",
    "TermLinear.v1": "moodgraph.nets.term_nets:TermLinear",
    "TermMlp.v1": "moodgraph.nets.term_nets:TermMlp",
    "VgcnView.v1": "moodgraph.nets.vgcn:VgcnView",
    "WalksView.v1": "moodgraph.nets.walks:WalksView",
    "WithTerms.v1": "moodgraph.nets.term_nets:WithTerms",
}
_NAMES = {place: name for name, place in _ARCHITECTURES.items()}


def spec(module: type[nn.Module], **arguments: Any) -> Spec:
    return {"architecture": _NAMES[f"{module.__module__}:{module.__name__}"], **arguments}


def build(description: Spec) -> nn.Module:
    arguments = dict(description)
    if (name := arguments.pop("architecture")) not in _ARCHITECTURES:
        raise InputError(f"This moodgraph has no network {name!r}. Upgrade moodgraph.")
    network: nn.Module = resolve_name(_ARCHITECTURES[name])(**arguments)
    return network
