"""A file as blocks of whole lines in UTF-8, whatever it was saved in."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from moodgraph.errors import InputError
from moodgraph.io import limits
from moodgraph.io.files import File
from moodgraph.io.notices import Notices

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_WIDE = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
_CODE_PAGES = [
    *(f"cp{page}" for page in range(1250, 1259)),
    "cp874",
    "cp932",
    "cp949",
    "gb18030",
    "big5",
    "mac_roman",
]
_CONTROLS = re.compile(rb"[\x00-\x08\x0e-\x1a]")


def line_count(text: bytes, start: int = 0, end: int | None = None) -> int:
    return text.count(b"\n", start, end) or text.count(b"\r", start, end)


def utf8_blocks(
    file: File, encoding: str | None, notices: Notices, size: int = limits.BLOCK_BYTES
) -> Iterator[bytes]:
    """Each block ends at a line's end, unless that line is longer than a block."""
    chunks = file.chunks(notices, size)
    first = next(chunks, b"")
    encoding = encoding or next((name for mark, name in _MARKS.items() if first.startswith(mark)), None)
    if encoding is None and (0 in first[:2] or first.count(b"\n\0") * 2 > first.count(b"\n") > 4):
        wide = _detect(first[:4096], _WIDE)
        encoding = None if wide == "utf-8" else wide
    if encoding:
        blocks = _whole_lines(_recoded(chain([first], chunks), encoding, file, notices))
    else:
        blocks = _mended(_whole_lines(chain([first], chunks)), file, notices)
    yield next(blocks, b"").removeprefix(codecs.BOM_UTF8)
    yield from blocks


def _detect(sample: bytes, candidates: list[str]) -> str:
    import chardet

    found = chardet.detect_all(
        sample,
        ignore_threshold=True,
        include_encodings=candidates,
        no_match_encoding=candidates[0],
        empty_input_encoding=candidates[0],
    )
    # A few accents are too little to go on, and then Western European is by far the likeliest.
    odds = {codecs.lookup(guess["encoding"] or candidates[0]).name: guess["confidence"] for guess in found}
    if "cp1252" in odds:
        odds["cp1252"] = odds["cp1252"] * 1.25 + 0.01
    return max(odds, key=odds.__getitem__)


def _recoded(chunks: Iterable[bytes], encoding: str, file: File, notices: Notices) -> Iterator[bytes]:
    try:
        b" ".decode(encoding, "ignore")
        for text in codecs.iterdecode(chunks, encoding, "replace"):
            if "\ufffd" in text:
                notices.add(
                    f"{file.name}: what is not valid {encoding} was read as \ufffd. Check --encoding."
                )
            yield text.encode(errors="replace")
    except (LookupError, UnicodeError):
        raise InputError(
            f"Cannot read {file.name} as {encoding!r}. Give --encoding a name like cp1252."
        ) from None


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


def _is_utf8(text: bytes) -> bool:
    try:
        return text.isascii() or bool(text.decode())
    except UnicodeDecodeError:
        return False


def _mended(blocks: Iterable[bytes], file: File, notices: Notices) -> Iterator[bytes]:
    """UTF-8 passes through. The code page is looked for only when a byte needs it, however late that is."""
    page = None
    sound = 0
    for block in blocks:
        if _is_utf8(block):
            sound += 0 if block.isascii() else 100
            yield block
            continue
        if len(_CONTROLS.findall(block[:4096])) > max(8, len(block[:4096]) // 20):
            raise InputError(f"{file.name} is not text, a table or a known export. Save it as CSV or xlsx.")
        lines = block.splitlines(keepends=True)
        valid = [_is_utf8(line) for line in lines]
        sound += sum(good and not line.isascii() for line, good in zip(lines, valid, strict=True))
        broken = [line for line, good in zip(lines, valid, strict=True) if not good]
        page = page or _detect(b"".join(broken)[:20_000], _CODE_PAGES)
        if sound * 4 < len(broken) and not _is_torn_utf8(b"".join(broken)):
            notices.add(
                f"{file.name} is not UTF-8 and was read as {page}. If letters look wrong, give --encoding."
            )
            yield block.decode(page, "replace").encode()
        else:  # Files joined from two sources, or UTF-8 with a character cut in half.
            notices.add(f"{file.name} is partly not UTF-8. Those lines were read as {page}, or with \ufffd.")
            yield b"".join(
                line if good else line.decode("utf-8" if _is_torn_utf8(line) else page, "replace").encode()
                for line, good in zip(lines, valid, strict=True)
            )


def _is_torn_utf8(text: bytes) -> bool:
    decoded = text.decode(errors="replace")
    lost = decoded.count("\ufffd")
    return len(decoded) - len(decoded.encode("ascii", "ignore")) - lost >= 2 * lost
