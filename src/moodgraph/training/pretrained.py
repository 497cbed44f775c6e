"""Open a Hugging Face model that the user has named."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from moodgraph.arrays import Floats
from moodgraph.errors import InputError, needs_extra
from moodgraph.features.batching import length_groups
from moodgraph.scoring.manifest import AnyOf, OneOf

_MOST_PIECES = 512
_WORD_END, _GOES_ON = "</w>", "@@"


def _open(name: str, auto_class: str) -> tuple[Any, Any, set[str]]:
    # Only OWNER/MODEL may be downloaded, so that a mistyped folder is an error.
    on_hub = re.fullmatch(r"\w[\w.-]*/[\w.-]+", name) and not Path(name).parent.exists()
    if not (on_hub or os.path.isdir(name)):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
        raise InputError(
            f"There is no folder {name!r}. Name a folder, or a Hugging Face model as OWNER/MODEL."
        )
    with needs_extra("train"):
        import transformers

    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
    except OSError as error:
        raise InputError(
            f"Cannot open the Hugging Face model {name!r}. Check its name or folder, and the connection."
        ) from error
    except ValueError as error:
        raise _unreadable(name, "description", error) from error
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        if len(tokenizer) <= len(tokenizer.all_special_tokens) + 1:
            raise ValueError("it has no vocabulary")
    except Exception as error:  # each library below it has errors of its own
        raise _unreadable(name, "tokenizer", error) from error
    try:
        network, report = getattr(transformers, auto_class).from_pretrained(
            name, config=config, dtype="float32", trust_remote_code=False, output_loading_info=True
        )
    except Exception as error:
        raise _unreadable(name, "weights", error) from error
    return tokenizer, network, set(report["missing_keys"])


def _unreadable(name: str, part: str, error: Exception) -> InputError:
    cause = " ".join(str(error).split()).partition(". ")[0].rstrip(".")[:200]
    remedy = "Install what it needs" if isinstance(error, ImportError) else "Fetch the model again"
    return InputError(f"Cannot read the {part} of {name!r}: {cause}. {remedy}, or name another model.")


def _from_fastbpe(tokenizer: Any, network: Any) -> Tokenizer:
    """BERTweet's kind, whose vocabulary marks the pieces that go on, and whose merges mark a word's end."""
    added = tokenizer.get_added_vocab()
    vocabulary = {
        piece.removesuffix(_GOES_ON) if piece.endswith(_GOES_ON) else piece + _WORD_END: row
        for piece, row in tokenizer.encoder.items()
        if piece not in added
    } | added
    merges = [pair for pair in sorted(tokenizer.bpe_ranks, key=tokenizer.bpe_ranks.get) if len(pair) == 2]
    # A piece that merging passes through needs a row of its own, and means "unknown" if merging ends there.
    passed = sorted({piece for pair in merges for piece in (*pair, "".join(pair))} - vocabulary.keys())
    rows = network.get_input_embeddings().num_embeddings
    vocabulary |= {piece: row for row, piece in enumerate(passed, rows)}
    table = network.resize_token_embeddings(rows + len(passed), mean_resizing=False).weight.data
    table[rows:] = table[tokenizer.unk_token_id]

    fast = Tokenizer(
        models.BPE(vocabulary, merges, unk_token=tokenizer.unk_token, end_of_word_suffix=_WORD_END)
    )
    fast.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    fast.post_processor = processors.BertProcessing(
        (tokenizer.sep_token, tokenizer.sep_token_id), (tokenizer.cls_token, tokenizer.cls_token_id)
    )
    fast.add_tokens(list(tokenizer.added_tokens_decoder.values()))
    return fast


def portable_tokenizer(tokenizer: Any, network: Any) -> Tokenizer:
    """The tokenizer in the form that scoring reads. For some, `network` gains rows in its token table."""
    if isinstance(fast := getattr(tokenizer, "backend_tokenizer", None), Tokenizer):
        return fast
    if type(tokenizer).__name__ in ("BertweetTokenizer", "PhobertTokenizer"):
        return _from_fastbpe(tokenizer, network)
    raise InputError(
        f"This model's tokenizer, {type(tokenizer).__name__}, is only Python code, and cannot be saved. "
        "Use the model as the teacher in `moodgraph distil`, or name another."
    )


def most_pieces(tokenizer: Any, network: Any) -> int:
    """In one input. RoBERTa's positions start after its padding row, and its tokenizer may not know that."""
    table = getattr(getattr(network.base_model, "embeddings", None), "position_embeddings", None)
    skipped = 0 if (padding := getattr(table, "padding_idx", None)) is None else padding + 1
    positions = getattr(network.config, "max_position_embeddings", 0) - skipped
    return int(min(limit for limit in (tokenizer.model_max_length, positions, _MOST_PIECES) if limit > 0))


def saved_config(network: Any) -> dict[str, Any]:
    """The JSON that builds the network again."""
    return {key: value for key, value in network.config.to_diff_dict().items() if key[0] != "_"}


def load_encoder(name: str) -> tuple[Any, Any]:
    """Tokenizer and network, from a folder or a hub name such as `intfloat/e5-small-v2`."""
    return _open(name, "AutoModel")[:2]


@dataclass(frozen=True)
class Classifier:
    """A Hugging Face text classifier, which answers as its pipeline would."""

    tokenizer: Any
    network: Any
    labels: list[str]
    calibration: OneOf | AnyOf

    @classmethod
    def open(cls, name: str, multi_label: bool = False) -> Self:
        """`multi_label` is for a model whose configuration does not say that it gives several labels."""
        tokenizer, network, missing = _open(name, "AutoModelForSequenceClassification")
        if missing:
            raise InputError(f"{name!r} has no trained classifier. Tune it first, with `train --encoder`.")
        config, count = network.config, network.config.num_labels
        if count < 2 or config.problem_type == "regression":
            raise InputError(f"{name!r} gives numbers, not labels. Name a text classifier.")
        calibration: OneOf | AnyOf = OneOf(prior="teacher")
        if multi_label or config.problem_type == "multi_label_classification":
            calibration = AnyOf.unchanged(count)
        return cls(tokenizer, network, [str(config.id2label[row]) for row in range(count)], calibration)

    @torch.inference_mode()
    def probabilities(self, texts: list[str]) -> Floats:
        longest = most_pieces(self.tokenizer, self.network)
        ids = self.tokenizer(texts, truncation=True, max_length=longest)["input_ids"]
        logits = np.empty((len(ids), len(self.labels)), np.float32)
        padding = 0 if self.tokenizer.pad_token is None else 64
        for rows in length_groups(np.array([len(post) for post in ids]), 2048, most_padding=padding):
            batch = self.tokenizer.pad(
                {"input_ids": [ids[row] for row in rows]}, padding=bool(padding), return_tensors="pt"
            )
            logits[rows] = self.network(**batch.to(self.network.device)).logits.cpu().numpy()
        return self.calibration.probabilities(logits)
