"""The records of a JSON file: lines, an array, indented objects, or any of these in a script."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from io import BytesIO
from typing import Any

import msgspec

from moodgraph.errors import InputError
from moodgraph.io import limits
from moodgraph.io.files import File
from moodgraph.io.formats.decoding import utf8_blocks
from moodgraph.io.notices import Notices

Records = list[tuple[int, Any]]  # Each with the line that it starts on.

_LEAD = re.compile(rb"(?:\s*+(?://|```)[^\r\n]*+)*+\s*+(?:window\.[\w.]+\s*=\s*)?")
_BETWEEN = re.compile(r"(?:[\s,;\ufeff\0]++|(?://|```)[^\n]*+)*+")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_decode_whole = msgspec.json.Decoder().decode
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
    file: File,
    encoding: str | None,
    notices: Notices,
    *,
    containing: bytes = b"",
    decode: Callable[[bytes], Any] | None = None,
    large_objects: Iterable[tuple[re.Pattern[bytes], Sequence[str]]] = (),
) -> Iterator[Records]:
    """About a block of the file at a time. Records without `containing` may be passed over unparsed.

    `decode` may be used to parse a line. Each of `large_objects` is how such a file opens, and the dotted
    paths of its long arrays. It is given an item at a time, each in a copy of the object around it.
    """
    blocks = utf8_blocks(file, encoding, notices, limits.BLOCK_BYTES // 4)
    head = next(blocks)
    at = _lead(head)
    arrays = next((paths for opening, paths in large_objects if opening.match(head, at)), ())
    line = 1 + head.count(b"\n", 0, at)

    def rest() -> Iterator[bytes]:
        yield head[at:]
        yield from blocks

    is_indented = re.match(
        rb'\{[ \t]*[\r\n]|\{[^\n]*[,{\[][ \t]*\r?\n[ \t]+["{]|[^\n]*\}\{"', head[at : at + 100_000]
    )
    if arrays or head.startswith(b"[", at) or (is_indented and not re.match(rb'[^\n]*\}\r?\n\{"', head[at:])):
        return _Document(file.name, rest(), line, notices).batches(arrays)
    return _line_batches(file.name, rest(), line, notices, containing, decode or _decode_whole)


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
    name: str,
    blocks: Iterable[bytes],
    line: int,
    notices: Notices,
    containing: bytes,
    decode: Callable[[bytes], Any],
) -> Iterator[Records]:
    def parsed(text: bytes) -> Records:
        nonlocal line
        first, lines = line, text.splitlines() if b"\r" in text else BytesIO(text).readlines()  # Far quicker.
        line += len(lines)
        records: Records = []
        for number, one in enumerate(lines, first):
            if not one or one.isspace() or (containing and containing not in one):
                continue
            try:
                records.append((number, decode(one)))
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


class _Broken(Exception):
    """The rest of this outermost value cannot be read."""


class _Document:
    """Values one after another, in any layout. The items of an outermost array are its records."""

    def __init__(self, name: str, blocks: Iterator[bytes], line: int, notices: Notices) -> None:
        self._name, self._blocks, self._line, self._notices = name, blocks, line, notices
        self._text, self._at, self._counted = "", 0, 0
        self._loads = 0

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
        self._loads += 1
        return bool(added)

    def batches(self, arrays: Sequence[str] = ()) -> Iterator[Records]:
        records: Records = []
        loads = 0
        for record in self._records([path.split(".") for path in arrays]):
            if loads != self._loads and records:
                yield records
                records = []
            loads = self._loads
            records.append(record)
        yield records

    def _next(self) -> str:
        """Move past blanks and commas. The character that follows, or none at the end of the file."""
        while True:
            at = gap.end() if (gap := _BETWEEN.match(self._text, self._at)) else self._at
            if at < len(self._text):
                self._at = at
                return self._text[at]
            if not self._more():
                return ""

    def _value(self) -> Any:
        is_last = False
        while True:
            try:
                value, end = _parse(self._text, self._at)
                # A number at the very end may go on in the next block.
                if end < len(self._text) or is_last or type(value) in (dict, list, str):
                    self._at = end
                    return value
            except RecursionError:
                raise limits.too_deep(f"{self._name}, line {self._where()}") from None
            except ValueError as error:
                is_cut = "Unterminated" in str(error) or getattr(error, "pos", 0) >= len(self._text) - 12
                if is_last or not is_cut:
                    raise
            is_last = not self._more()

    def _records(self, paths: list[list[str]]) -> Iterator[tuple[int, Any]]:
        while start := self._next():
            line = self._where()
            try:
                if start == "[":
                    yield from self._items()
                elif start == "{" and paths:
                    yield from self._object(paths)
                else:
                    yield line, self._value()
            except _Broken:
                self._seek(re.compile(r"\n(?=\{)"))
            except InputError:
                raise
            except ValueError:
                self._recover()

    def _items(self, is_nested: bool = False) -> Iterator[tuple[int, Any]]:
        self._at += 1
        while (start := self._next()) != "]":
            if not start:
                self._notices.add(f"{self._name} ends before its array does. It was read as far as it goes.")
                return
            line = self._where()
            try:
                yield line, self._value()
            except InputError:
                raise
            except ValueError:
                self._recover(is_nested)
        self._at += 1

    def _object(self, paths: list[list[str]], is_nested: bool = False) -> Iterator[tuple[int, Any]]:
        """Each item of the arrays at `paths`, with the fields before it. With no item, those alone."""
        line, fields, is_empty = self._where(), dict[str, Any](), True
        self._at += 1
        while self._next() == '"':
            key = self._value()
            self._at += self._next() == ":"
            start, below = self._next(), [path[1:] for path in paths if path[0] == key]
            if below == [[]] and start == "[":
                for line, item in self._items(is_nested):
                    is_empty = False
                    yield line, {**fields, key: [item]}
                fields[key] = []
            elif any(below) and start in ("[", "{"):
                self._at += start == "["
                while self._next() == "{":
                    is_empty = False
                    yield from self._object(below, is_nested=True)
                    if start == "{":
                        break
                self._at += start == "[" and self._next() == "]"
            else:
                fields[key] = self._value()
        if end := self._next():
            if end != "}":
                raise ValueError
            self._at += 1
        if is_empty:
            yield line, fields

    def _recover(self, is_nested: bool = False) -> None:
        """Move to the next record that is laid out as the broken one was."""
        _skip(self._notices, self._name, self._where())
        text, at = self._text, self._at
        opening = re.match(r'\{\s*"[^"]{0,40}"', text[at : at + 200])
        indent = re.search(r"\n([ \t]*)$", text[max(0, at - 40) : at])
        self._at = min(at + 1, len(text))
        if indent and indent[1]:  # Or to the end of its array.
            self._seek(re.compile(rf"{indent[0]}(?=\{{)|\n[ \t]{{0,{len(indent[1]) - 1}}}(?=\])"))
        elif is_nested:  # The next such record could belong to another object, with other fields.
            self._notices.add(f"{self._name} could not be read past line {self._line}.")
            raise _Broken
        else:
            self._seek(re.compile(f"(?={re.escape(opening[0])})" if opening and not indent else r"\n(?=\{)"))

    def _seek(self, mark: re.Pattern[str]) -> None:
        while not (found := mark.search(self._text, self._at)):
            self._at = max(self._at, len(self._text) - 200)
            if not self._more():
                self._at = len(self._text)
                return
        self._at = found.end()
