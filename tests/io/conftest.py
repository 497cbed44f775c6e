import json

import pytest

from moodgraph.io import Notices, ReadOptions, stream_posts


@pytest.fixture
def notices():
    return Notices()


@pytest.fixture
def said(notices):
    """Everything in the notices, as one string."""
    return lambda: "\n".join(notices.lines())


@pytest.fixture
def save(tmp_path):
    """Write bytes, text, or a list of records as JSON lines."""

    def write(content, name="posts.csv"):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def streamed(notices):
    """All the frames of `stream_posts`, joined."""
    import polars as pl

    return lambda paths, **options: pl.concat(stream_posts(paths, ReadOptions(**options), notices))


@pytest.fixture
def small_blocks(monkeypatch):
    """Puts the ends of blocks everywhere in a small file."""
    from moodgraph.io.files import File

    whole = File.chunks

    def chunks(self, notices, size=None):
        content = b"".join(whole(self, notices))
        return iter([content[:600], *(content[at : at + 37] for at in range(600, len(content), 37))])

    monkeypatch.setattr(File, "chunks", chunks)
