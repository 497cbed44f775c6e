"""Files to tables, and back."""

from moodgraph.io.formats.containers import as_frame, is_paths, like
from moodgraph.io.notices import Notices
from moodgraph.io.options import ReadOptions
from moodgraph.io.reading import read_edges, read_posts, read_rows, read_table, stream_posts
from moodgraph.io.schema.columns import find_column
from moodgraph.io.schema.edges import EdgeBuilder
from moodgraph.io.stream import PostStream
from moodgraph.io.writing.writer import TableWriter, atomic_output, write_table

__all__ = [
    "EdgeBuilder",
    "Notices",
    "PostStream",
    "ReadOptions",
    "TableWriter",
    "as_frame",
    "atomic_output",
    "find_column",
    "is_paths",
    "like",
    "read_edges",
    "read_posts",
    "read_rows",
    "read_table",
    "stream_posts",
    "write_table",
]
