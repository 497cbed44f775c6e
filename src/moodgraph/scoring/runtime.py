"""Run a model's ONNX graphs on encoded posts."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnxruntime

from moodgraph.arrays import Batch, Floats, Ints
from moodgraph.errors import InputError
from moodgraph.scoring.folder import NETWORK, WORD_TABLE
from moodgraph.text.batching import length_groups
from moodgraph.text.features import Encoded

# Large enough that threads seldom wait for Python's lock, and small enough for the processor's cache.
_BATCH_TOKENS = 8192
_BATCH_WORDS = 1024
_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


def _session(graph: bytes, device: str) -> Any:
    if _PROVIDERS.get(device) not in onnxruntime.get_available_providers():
        raise InputError(
            f"Cannot score on {device!r}. Use --device cpu, or install onnxruntime-gpu for --device cuda."
        )
    options = onnxruntime.SessionOptions()
    # Whole batches run side by side instead, which wastes less and gives one result for any thread count.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # a plan is kept for every input shape, and shapes keep changing
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=[_PROVIDERS[device]])


class Runtime:
    def __init__(self, files: Mapping[str, bytes], device: str = "cpu") -> None:
        self._network = _session(files[NETWORK], device)
        self._words = _session(files[WORD_TABLE], device) if WORD_TABLE in files else None
        self._inputs = [entry.name for entry in self._network.get_inputs()]
        self.widths: dict[str, int] = {entry.name: entry.shape[1] for entry in self._network.get_outputs()}

    def word_vectors(self, pieces: Ints) -> Floats:
        assert self._words is not None
        blocks = (pieces[start : start + _BATCH_WORDS] for start in range(0, len(pieces), _BATCH_WORDS))
        return np.concatenate([self._words.run(None, {"pieces": block})[0] for block in blocks])

    def run(self, encoded: Encoded, output: str) -> Floats:
        """`logits` or `vector` for each post; NaN for one that holds nothing to read."""
        results = np.full((len(encoded.sizes), self.widths[output]), np.nan, np.float32)
        readable = np.flatnonzero(encoded.sizes)
        shared: Batch = {}
        if encoded.pieces is not None and len(readable):
            shared["word_vectors"] = self.word_vectors(encoded.pieces)
        most_posts = 1 if getattr(encoded, "one_at_a_time", False) else None
        for group in length_groups(encoded.sizes[readable], _BATCH_TOKENS, most_posts):
            batch = encoded.batch(readable[group]) | shared
            results[readable[group]] = self._network.run([output], {n: batch[n] for n in self._inputs})[0]
        return results
