"""The one error that means "the input is at fault"."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A fault in the user's files, options or set-up. The message is one line: cause, then remedy."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap imports of optional packages, so that a missing one names the extra that brings it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"This needs {error.name}, which is not installed. "
            f'Install moodgraph[{extra}]: in its checkout, run pip install ".[{extra}]"'
        ) from error
