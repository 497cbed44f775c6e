"""The sizes past which a file is refused. docs/files.md states them."""

from moodgraph.errors import InputError

RECORD_BYTES = 64 << 20
JSON_DEPTH = 200
COLUMNS = 5_000
MEMBER_BYTES = 2 << 30
ZSTD_WINDOW_BITS = 31  # 2 GB, as `zstd --long=31` makes. A window is held in memory.
WORKBOOK_BYTES = 1 << 30
SHEET_CELLS = 50_000_000
XLSX_ROWS = 1_048_575
XLSX_CELL_CHARACTERS = 32_767

# Not refusals: how much is held at a time.
BLOCK_BYTES = 2 << 20
SAMPLE_BYTES = 256 << 10
FRAME_BYTES = 4 << 20
FRAME_ROWS = 32_768


def record_too_long(where: str) -> InputError:
    return InputError(
        f"{where}: one record is over the limit of {RECORD_BYTES >> 20} MB. "
        "Look there for a quote or bracket that is never closed, or save one post per line."
    )


def too_deep(where: str) -> InputError:
    return InputError(f"{where}: JSON is nested past the limit of {JSON_DEPTH} levels. Flatten that record.")


def check_columns(name: str, count: int) -> None:
    if count > COLUMNS:
        raise InputError(f"{name} is over the limit of {COLUMNS:,} columns. Save it with one post per row.")
