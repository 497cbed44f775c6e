"""Run a model's ONNX graphs on encoded posts."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

import numpy as np
import onnxruntime

from moodgraph.arrays import Batch, Floats, Ints
from moodgraph.errors import InputError
from moodgraph.features.batching import length_groups
from moodgraph.features.kinds import Encoded
from moodgraph.scoring.folder import NETWORK, WORD_TABLE
from moodgraph.text.cache import WordCache
from moodgraph.text.subwords import WordList

# Large enough that threads seldom wait for Python's lock, and small enough for the processor's cache.
_BATCH_TOKENS = 8192
_MOST_PADDING = 500  # tokens; about the cost of one more batch
_BATCH_WORDS = 256
_VECTOR_BYTES = 32_000_000
_UNPADDED_TOKENS = 768  # an encoder holds far more for each token
_AHEAD = 40  # batches
_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}

# Windows builds report through the system, which the package's environment variable does not reach.
onnxruntime.disable_telemetry_events()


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


def _groups(encoded: Encoded, sizes: Ints) -> Iterator[Ints]:
    """Batches in which no post affects another, which for some int8 networks padding or company would."""
    if getattr(encoded, "one_at_a_time", False):
        return length_groups(sizes, _BATCH_TOKENS, most_posts=1)
    if getattr(encoded, "unpadded", False):
        return length_groups(sizes, _UNPADDED_TOKENS, most_padding=0)
    return length_groups(sizes, _BATCH_TOKENS, most_padding=_MOST_PADDING)


class Runtime:
    def __init__(self, files: Mapping[str, bytes], device: str = "cpu") -> None:
        self._network = _session(files[NETWORK], device)
        table = _session(files[WORD_TABLE], device) if WORD_TABLE in files else None
        self._words = table and (table, WordCache(_VECTOR_BYTES))
        self._inputs = [entry.name for entry in self._network.get_inputs()]
        self.widths: dict[str, int] = {entry.name: entry.shape[1] for entry in self._network.get_outputs()}

    def word_vectors(self, word_list: WordList) -> Floats:
        assert self._words is not None
        table, remembered = self._words

        def work_out(words: list[str]) -> Floats:
            pieces = word_list.pieces_of(words)
            vectors = np.empty((len(words), table.get_outputs()[0].shape[1]), np.float32)
            for start in range(0, len(words), _BATCH_WORDS):
                block = slice(start, start + _BATCH_WORDS)
                vectors[block] = table.run(None, {"pieces": pieces[block]})[0]
            return vectors

        return remembered.of(word_list.words, work_out)

    def run(self, encoded: Encoded, output: str) -> Floats:
        """`logits` or `vector` for each post; NaN for one that holds nothing to read."""
        results = np.full((len(encoded.sizes), self.widths[output]), np.nan, np.float32)
        readable = np.flatnonzero(encoded.sizes)
        shared: Batch = {}
        if encoded.word_list and len(readable):
            shared["word_vectors"] = self.word_vectors(encoded.word_list)
        groups = _groups(encoded, encoded.sizes[readable])
        # Building a batch takes Python's lock many times, and running it once. Doing each for many batches
        # in a row lets this thread run the network while another holds the lock for its words.
        while ready := [(rows, encoded.batch(rows)) for rows in map(readable.take, islice(groups, _AHEAD))]:
            for rows, batch in ready:
                feed = {name: shared[name] if name in shared else batch[name] for name in self._inputs}
                results[rows] = self._network.run([output], feed)[0]
        return results
