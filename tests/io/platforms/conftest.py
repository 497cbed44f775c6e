import copy

import pytest

from moodgraph.io import read_edges, read_posts


@pytest.fixture
def both(notices):
    """The posts table, and the edges as tuples."""
    return lambda path, **options: (
        read_posts(path, notices=notices, **options),
        read_edges(path, notices=notices, **options).rows(),
    )


def _spoiled(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        for odd in [None, 1.5, "x", [7], {"k": None}, *_spoiled(value[key])]:
            changed = copy.copy(value)
            changed[key] = odd
            yield changed


@pytest.fixture
def spoiled():
    """Copies of a record, each with one value replaced by one of another type."""
    return _spoiled
