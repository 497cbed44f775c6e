"""A file as blocks of whole lines in UTF-8, whatever it was saved in."""

import codecs
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, pairwise

from moodgraph.errors import InputError
from moodgraph.io import limits
from moodgraph.io.files import File
from moodgraph.io.notices import Notices

# What spreadsheets and editors save. With every encoding to choose from, a short sample misleads.
_ENCODINGS = [
    *(f"cp{page}" for page in (*range(1250, 1259), 874, 932, 949)),
    *(f"utf-{bits}{order}" for bits in (16, 32) for order in ("", "-le", "-be")),
    *("gb18030", "big5", "mac_roman"),
]


def line_count(text: bytes, start: int = 0, end: int | None = None) -> int:
    return text.count(b"\n", start, end) or text.count(b"\r", start, end)


def utf8_blocks(
    file: File, encoding: str | None, notices: Notices, size: int = limits.BLOCK_BYTES
) -> Iterator[bytes]:
    """Each block ends at a line's end, unless that line is longer than a block."""
    blocks = _as_utf8(_whole_lines(file.chunks(notices, size)), encoding, file.name, notices)
    yield next(blocks, b"").removeprefix(codecs.BOM_UTF8)
    yield from blocks


def _as_utf8(blocks: Iterator[bytes], encoding: str | None, name: str, notices: Notices) -> Iterator[bytes]:
    for place, block in enumerate(blocks):
        if encoding is None and (place or 0 not in block[:2]) and (valid := _if_utf8(block)) is not None:
            if valid is not block:
                notices.add(f"{name} has a few bytes that are not UTF-8. They were read as \ufffd.")
            yield valid
            continue
        encoding = encoding or _detected(block, name, notices)
        yield from _whole_lines(_recoded(chain([block], blocks), encoding, name, notices))


def _if_utf8(block: bytes) -> bytes | None:
    """A stray byte does not make UTF-8 another encoding, as it does for a detector."""
    with suppress(UnicodeDecodeError):
        return block if block.isascii() or block.decode() else None
    text = block.decode(errors="replace")
    stray = text.count("\ufffd") - block.count("\ufffd".encode())
    others = len(text) - len(text.encode("ascii", "ignore")) - stray
    return None if stray > others else text.encode()


def _detected(block: bytes, name: str, notices: Notices) -> str:
    import chardet

    sample = b"".join(line for line in block.splitlines(keepends=True) if 0 in line or not line.isascii())
    found = chardet.detect(block if 0 in block[:200] else sample, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise InputError(f"{name} is not text, a table or a known export. Save it as CSV or xlsx.")
    encoding = found["encoding"] if found["confidence"] > 0.05 else "cp1252"  # An accent or two tell nothing.
    if not encoding.lower().startswith("utf"):
        notices.add(
            f"{name} is not UTF-8 and was read as {encoding}. If letters look wrong, give --encoding."
        )
    return encoding


def _recoded(chunks: Iterable[bytes], encoding: str, name: str, notices: Notices) -> Iterator[bytes]:
    try:
        b" ".decode(encoding, "ignore")  # Refuses codecs that are not for text.
        for text in codecs.iterdecode(chunks, encoding, "replace"):
            if "\ufffd" in text:
                notices.add(f"{name}: what is not valid {encoding} was read as \ufffd. Check --encoding.")
            yield text.encode(errors="replace")
    except (LookupError, UnicodeError):
        raise InputError(f"Cannot read {name} as {encoding!r}. Give `encoding` a name like cp1252.") from None


def _whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for chunk, following in pairwise(chain(filter(None, chunks), [b""])):
        block = rest + chunk
        if not following:
            yield block
            return
        end = block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -1) + 1
        if not end and len(block) > limits.BLOCK_BYTES:
            # No character of any of these encodings spans a space, a comma or a UTF-8 lead byte.
            end = (
                max(block.rfind(b" "), block.rfind(b",")) + 1 or len(block.rstrip(bytes(range(128, 192)))) - 1
            )
            end = end if end > 0 else len(block)
        if end:
            yield block[:end]
        rest = block[end:]
