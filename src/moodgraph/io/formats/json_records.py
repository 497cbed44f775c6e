"""The records of a JSON file: lines, an array, indented objects or an X archive's script."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from moodgraph.io import limits
from moodgraph.io.files import File
from moodgraph.io.formats.decoding import utf8_blocks
from moodgraph.io.notices import Notices

Records = list[tuple[int, Any]]  # Each with the line that it starts on.

_LEAD = re.compile(rb"(?:\s*+(?://|```)[^\r\n]*+)*+\s*+(?:window\.[\w.]+\s*=\s*)?")
# A Mastodon outbox is one object, and can be far larger than a record.
_OUTBOX = re.compile(
    rb'\{\s*"(?:(?:@context|id|type|totalItems)".{0,20000}?")?orderedItems"\s*:\s*(?=\[)', re.S
)
_BETWEEN = re.compile(r"(?:[\s,;\ufeff]++|(?://|```)[^\n]*+)*+")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_decode = msgspec.json.Decoder().decode
# Slower, but it reads NaN and half an emoji, which many tools write, and it tells where a value ends.
_lenient = json.JSONDecoder(strict=False)


def looks_like_json(head: bytes, suffix: str) -> bool:
    start = head[_lead(head) :][:200]
    if suffix in (".json", ".jsonl", ".ndjson", ".js"):
        return start.startswith((b"{", b"[", b'"')) or re.search(rb'[\r\n]\{"', head) is not None
    # Elsewhere it may be a post that starts with a brace, so the first line must end as JSON does, too.
    first_line = head[_lead(head) :].partition(b"\n")[0].rstrip()
    is_open = first_line.endswith((b"{", b"[", b"}", b"]", b",")) or b"\n" not in head
    return is_open and re.match(rb'(\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*\]\s*$', start) is not None


def _lead(head: bytes) -> int:
    return match.end() if (match := _LEAD.match(head)) else 0


def json_batches(
    file: File, encoding: str | None, notices: Notices, containing: bytes = b""
) -> Iterator[Records]:
    """About a block of the file at a time. Records without `containing` may be passed over unparsed."""
    blocks = utf8_blocks(file, encoding, notices, limits.BLOCK_BYTES // 4)
    head = next(blocks)
    at = _lead(head)
    outbox = _OUTBOX.match(head, at)
    at = outbox.end() if outbox else at
    line = 1 + head.count(b"\n", 0, at)

    def rest() -> Iterator[bytes]:
        yield head[at:]
        yield from blocks

    is_indented = re.match(
        rb'\{[ \t]*\r?\n|\{[^\n]*[,{\[][ \t]*\r?\n[ \t]+["{]|[^\n]*\}\{"', head[at : at + 100_000]
    )
    if head.startswith(b"[", at) or (is_indented and not re.match(rb'[^\n]*\}\r?\n\{"', head[at:])):
        return _Document(file.name, rest(), line, notices).batches(one_array=bool(outbox))
    return _line_batches(file.name, rest(), line, notices, containing)


def _parse(text: str, at: int) -> tuple[Any, int]:
    value, end = _lenient.raw_decode(text, at)
    if _SURROGATE.search(text, at, end):
        try:
            msgspec.json.encode(value)
        except UnicodeEncodeError:
            whole = json.dumps(value, ensure_ascii=False).encode("utf-16", "surrogatepass")
            value = json.loads(whole.decode("utf-16", "replace"))
    return value, end


def _skip(notices: Notices, name: str, line: int) -> None:
    notices.record(f"{name}, line {line}: a torn or malformed JSON record was skipped.")


def _line_batches(
    name: str, blocks: Iterable[bytes], line: int, notices: Notices, containing: bytes
) -> Iterator[Records]:
    def parsed(text: bytes) -> Records:
        nonlocal line
        first, lines = line, text.splitlines()
        line += len(lines)
        records: Records = []
        for number, one in enumerate(lines, first):
            if not one or (containing and containing not in one):
                continue
            try:
                records.append((number, _decode(one)))
            except (ValueError, RecursionError):
                for batch in _Document(name, iter([one]), number, notices).batches():
                    records += batch
        return records

    pieces: list[bytes] = []
    for block in blocks:
        pieces.append(block)
        if block.endswith((b"\n", b"\r")):
            yield parsed(b"".join(pieces))
            pieces.clear()
        elif sum(map(len, pieces)) > limits.RECORD_BYTES:
            raise limits.record_too_long(f"{name}, line {line}")
    yield parsed(b"".join(pieces))


class _Document:
    """Values one after another, in any layout. The items of an outermost array are its records."""

    def __init__(self, name: str, blocks: Iterator[bytes], line: int, notices: Notices) -> None:
        self._name, self._blocks, self._line, self._notices = name, blocks, line, notices
        self._text, self._at, self._counted = "", 0, 0

    def _where(self) -> int:
        self._line += self._text.count("\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def _more(self) -> bool:
        """At least doubles what is unread, so that a long record is not parsed over and over."""
        line, rest = self._where(), self._text[self._at :]
        if len(rest) > limits.RECORD_BYTES:
            raise limits.record_too_long(f"{self._name}, line {line}")
        added = bytearray()
        for block in self._blocks:
            added += block
            if len(added) > min(len(rest), limits.RECORD_BYTES - len(rest)):
                break
        self._text, self._at, self._counted = rest + added.decode(errors="replace"), 0, 0
        return bool(added)

    def batches(self, one_array: bool = False) -> Iterator[Records]:
        records: Records = []
        in_array = is_last = False
        while True:
            text = self._text
            at = gap.end() if (gap := _BETWEEN.match(text, self._at)) else self._at
            if text.startswith("]" if in_array else "[", at):
                in_array, self._at = not in_array, at + 1
                if one_array and not in_array:  # The rest of the outbox's own fields.
                    one_array, is_last = False, self._seek("\n{")
                continue
            if at < len(text):
                self._at = at
                try:
                    value, end = _parse(text, at)
                    records.append((self._where(), value))
                    self._at = end
                    continue
                except RecursionError:
                    raise limits.too_deep(f"{self._name}, line {self._where()}") from None
                except ValueError as error:
                    is_cut = "Unterminated" in str(error) or getattr(error, "pos", 0) >= len(text) - 12
                    if is_last or not is_cut:
                        _skip(self._notices, self._name, self._where())
                        is_last = self._recover() or is_last
                        continue
            elif is_last:
                if in_array:
                    self._notices.add(
                        f"{self._name} ends before its array does. It was read as far as it goes."
                    )
                break
            yield records
            records = []
            is_last = not self._more()
        yield records

    def _recover(self) -> bool:
        """Move to the next record that is laid out as the broken one was. True if the file ended first."""
        text, at = self._text, self._at
        before = text[max(0, at - 40) : at]
        opening = re.match(r'\{\s*"[^"]{0,40}"', text[at : at + 200])
        indent = re.search(r"\n[ \t]*$", before)
        mark = indent[0] + "{" if indent else opening[0] if opening else "\n{"
        self._at += 1
        return self._seek(mark)

    def _seek(self, mark: str) -> bool:
        while (found := self._text.find(mark, self._at)) < 0:
            self._at = max(self._at, len(self._text) - len(mark))
            if not self._more():
                self._at = len(self._text)
                return True
        self._at = found + mark.index("{")
        return False
