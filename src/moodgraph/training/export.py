"""From a PyTorch network to ONNX, and back. The graphs hold the only copy of the weights."""

import io
import warnings
from collections.abc import Mapping

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from moodgraph.features.kinds import Encoded
from moodgraph.nets.build import build
from moodgraph.nets.int8 import dequantised, largest_inputs
from moodgraph.scoring.folder import NETWORK, WORD_TABLE
from moodgraph.scoring.model import Model
from moodgraph.training.forward import network_inputs, network_outputs


def _graph(
    module: nn.Module, arguments: tuple[object, ...], inputs: Mapping[str, Tensor], **widths: int
) -> bytes:
    # Widths that the weights fix stay fixed; every axis of a batch may change.
    free = {
        name: {
            axis: f"{name}_{axis}" for axis in range(1 if name in ("pieces", "word_vectors") else array.ndim)
        }
        for name, array in inputs.items()
    }
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        # Tracing takes a fraction of a second; the exporter built on torch.export takes several.
        torch.onnx.export(
            module,
            arguments,
            buffer,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=17,
            do_constant_folding=False,  # folding would rename the weights
            input_names=list(inputs),
            output_names=list(widths),
            dynamic_axes=free | {name: {0: "rows"} for name in widths},
        )
    model = onnx.load_from_string(buffer.getvalue())
    for output in model.graph.output:
        output.type.tensor_type.shape.dim[1].dim_value = widths[output.name]
    return bytes(model.SerializeToString())


@torch.no_grad()
def export(network: nn.Module, example: Encoded) -> dict[str, bytes]:
    """The model folder's ONNX files. Large weights of `network` itself are rounded to int8 on the way."""
    network.eval()
    if encoders := [module for module in network.modules() if hasattr(module, "quantise_for")]:
        with largest_inputs(network) as largest:
            network_outputs(network, example)
        for encoder in encoders:
            encoder.quantise_for(largest)  # type: ignore[operator]
    for module in list(network.modules()):
        if callable(quantise := getattr(module, "quantise", None)):
            quantise()
    batch = network_inputs(network, example, np.argsort(example.sizes)[-2:])
    logits, vector = network(batch)
    files = {NETWORK: _graph(network, (batch, {}), batch, logits=logits.shape[1], vector=vector.shape[1])}
    if example.word_list:
        pieces, words = torch.as_tensor(example.word_list.pieces[:2]), network.get_submodule("words")
        width = batch["word_vectors"].shape[1]
        files[WORD_TABLE] = _graph(words, (pieces,), {"pieces": pieces}, word_vectors=width)
    return files


def _weights(content: bytes, prefix: str) -> dict[str, Tensor]:
    graph = onnx.load_from_string(content).graph
    weights = {entry.name: torch.tensor(onnx.numpy_helper.to_array(entry)) for entry in graph.initializer}
    # The exporter stores equal weights once, and copies them under their other names.
    copies = [node for node in graph.node if node.op_type == "Identity" and node.input[0] in weights]
    weights |= {node.output[0]: weights[node.input[0]] for node in copies}
    return {prefix + name: tensor for name, tensor in weights.items()}


def restore_network(model: Model) -> nn.Module:
    """A saved model's network in PyTorch, dequantised, ready to train on."""
    weights = _weights(model.files[NETWORK], "")
    if WORD_TABLE in model.files:
        weights |= _weights(model.files[WORD_TABLE], "words.")
    network = build(model.manifest.network)
    for name, weight in list(weights.items()):
        if weight.dtype in (torch.int8, torch.uint8):
            layer = name.removesuffix("weight")
            weights[name] = dequantised(weight, weights[layer + "scale"]) * weights.get(layer + "gain", 1)
    network.load_state_dict({name: weights[name] for name in network.state_dict()})
    return network.eval()
