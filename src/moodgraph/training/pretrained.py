"""Open a Hugging Face model that the user has named."""

import os
import re
from pathlib import Path
from typing import Any

from moodgraph.errors import InputError, needs_extra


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
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        network, report = getattr(transformers, auto_class).from_pretrained(
            name, dtype="float32", trust_remote_code=False, output_loading_info=True
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot open the Hugging Face model {name!r}. Check its name or folder, and the connection."
        ) from error
    return tokenizer, network, set(report["missing_keys"])


def load_encoder(name: str) -> tuple[Any, Any]:
    """Tokenizer and network, from a folder or a hub name such as `intfloat/e5-small-v2`."""
    return _open(name, "AutoModel")[:2]


def load_classifier(name: str) -> tuple[Any, Any]:
    tokenizer, network, missing = _open(name, "AutoModelForSequenceClassification")
    if missing:
        raise InputError(f"{name!r} has no trained classifier. Tune it first, with `train --encoder`.")
    return tokenizer, network
