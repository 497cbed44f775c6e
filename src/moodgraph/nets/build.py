"""Build a network from the JSON that a model folder keeps of it.

A whole network maps a batch to `(logits, vector)`. If it has a submodule `words`, that maps the batch's
`pieces` to its `word_vectors` first, and is exported apart so that scoring runs it once per distinct word.
"""

from importlib import import_module
from typing import Any

from torch import nn

Spec = dict[str, Any]  # {"module": "cnn.CnnView", **that class's arguments}


def spec(module: type[nn.Module], **arguments: Any) -> Spec:
    return {"module": f"{module.__module__.removeprefix('moodgraph.nets.')}.{module.__name__}", **arguments}


def build(description: Spec) -> nn.Module:
    arguments = dict(description)
    file, name = arguments.pop("module").split(".")
    module = getattr(import_module(f"moodgraph.nets.{file}"), name)
    if not (issubclass(module, nn.Module) and module.__module__.startswith("moodgraph.nets.")):
        raise TypeError(f"{description['module']} is not one of moodgraph's networks")
    network: nn.Module = module(**arguments)
    return network
