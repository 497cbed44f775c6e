"""Open a Hugging Face encoder that the user has named."""

from typing import Any

from moodgraph.errors import InputError, needs_extra


def load_encoder(name: str) -> tuple[Any, Any]:
    """Tokenizer and network, from a folder or a hub name such as `intfloat/e5-small-v2`."""
    with needs_extra("train"):
        import transformers

    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        return transformers.AutoTokenizer.from_pretrained(name), transformers.AutoModel.from_pretrained(name)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot open the encoder {name!r}. Name its folder, or a Hugging Face model while online."
        ) from error
