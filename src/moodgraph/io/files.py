"""From the paths that a user gives to streams of bytes: folders, archives, compression and standard input."""

import glob
import os
import re
import shutil
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, Any

from moodgraph.errors import InputError
from moodgraph.io import limits
from moodgraph.io.notices import Notices
from moodgraph.io.platforms import personal_archives

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]

_COMPRESSED = re.compile(r"\.(gz|gzip|zst|zstd|bz2|xz)$")
_DATA = re.compile(r"\.(csv|tsv|tab|txt|json|jsonl|ndjson|parquet|xlsx|xlsm|xlsb|xls|ods)(\.[\d_.-]+)?$")
_ARCHIVE = re.compile(r"\.(zip|tar|tgz|tbz2?|txz)$")
_HIDDEN = re.compile(r"\.|~\$|__macosx$|__pycache__$|(readme|licen[cs]e)(\.txt)?$", re.IGNORECASE)
_NEVER_DATA = re.compile(
    r"\.(md|rst|html?|css|js|pdf|docx?|pptx?|svg|png|jpe?g|gif|webp|mp[34]|mov|ogg|webm|py|r|sh|ipynb|gexf|bak)$"
)
# How a file of posts starts, whatever its name: as a JSON record, as Parquet, or with a header that has text.
_START_OF_POSTS = re.compile(
    rb'(\xef\xbb\xbf)?(\s*(\[\s*)?\{\s*"|PAR1|(?=[^\n]*[,;\t|])([^\n]*[,;\t|])?"?[\w ]{0,12}'
    rb'(text|tweet|content|body|message|comment|review)"?[,;\t|\r\n])',
    re.IGNORECASE,
)
_CODECS = {
    b"\x1f\x8b": "gzip",
    b"\x28\xb5\x2f\xfd": "zstd",
    b"\x50\x2a\x4d\x18": "zstd",
    b"BZh91AY": "bz2",
    b"\xfd7zXZ\x00": "lzma",
}


@dataclass
class File:
    """Something that can be read as often as needed."""

    name: str
    size: int
    open_raw: Callable[[], AbstractContextManager[IO[bytes]]]
    path: Path | None = None
    named: bool = True  # By the user, rather than found in a folder.
    found_in: Path | None = field(default=None, init=False)  # The path that the user gave.
    done: float = field(default=0.0, init=False)

    @property
    def base_name(self) -> str:
        return _COMPRESSED.sub("", PurePath(self.name).name.lower())

    @property
    def suffix(self) -> str:
        return PurePath(self.base_name).suffix

    @contextmanager
    def _open(self) -> Iterator[tuple[IO[bytes], Any]]:
        with self.open_raw() as raw, ExitStack() as stack:
            start = raw.read(8)
            raw.seek(0)
            codec = next((codec for magic, codec in _CODECS.items() if start.startswith(magic)), None)
            yield raw, stack.enter_context(_unpacked(codec, raw)) if codec else raw

    def chunks(self, notices: Notices, size: int = limits.BLOCK_BYTES) -> Iterator[bytes]:
        """The unpacked bytes. Of a compressed file that is cut short, as many as there are."""
        with _read_errors(self.name), self._open() as (raw, unpacked):
            chunk = bytearray()
            try:
                while piece := unpacked.read1(size - len(chunk)):
                    chunk += piece
                    if len(chunk) >= size:
                        self.done = raw.tell() / max(self.size, 1)
                        yield bytes(chunk)
                        chunk.clear()
            except EOFError:
                notices.add(f"{self.name} is cut short. It was read as far as it goes.")
            self.done = 1.0
            if chunk:
                yield bytes(chunk)

    def start(self) -> bytes:
        return next(self.chunks(Notices(), 512), b"")

    def on_disk(self) -> Path:
        """For the formats that are read by seeking. A packed file is unpacked to a temporary one."""
        if self.path is not None:
            with self._open() as (raw, unpacked):
                if raw is unpacked:
                    return self.path
        path = _temporary(self)
        with _read_errors(self.name), path.open("wb") as copy:
            for chunk in self.chunks(Notices()):
                _check_member(self.name, copy.tell() + copy.write(chunk))
        return path


def _unpacked(codec: str, raw: IO[bytes]) -> Any:
    from importlib import import_module

    if codec != "zstd":
        return import_module(codec).open(raw)
    zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    return zstd.open(raw, options={zstd.DecompressionParameter.window_log_max: limits.ZSTD_WINDOW_BITS})


@contextmanager
def _read_errors(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # Each codec and archive library has errors of its own.
        if isinstance(error, OSError) and error.strerror:
            raise InputError(
                f"Cannot read {name}: {error.strerror}. Check the path and its permissions."
            ) from error
        if "too much memory" in str(error) or "Allocation error" in str(error):
            raise InputError(
                f"Unpacking {name} needs more memory than is free, or than the limit of "
                f"{1 << limits.ZSTD_WINDOW_BITS - 30} GB. Unpack it with zstd first."
            ) from error
        raise damaged(name, error) from error


def damaged(name: str, error: BaseException) -> InputError:
    cause = " ".join(str(error).split())[:120] or type(error).__name__
    return InputError(f"Cannot read {name}: it is damaged or locked ({cause}). Export or download it again.")


def _check_member(name: str, size: int) -> None:
    if size > limits.MEMBER_BYTES:
        raise InputError(
            f"{name} unpacks to more than the limit of {limits.MEMBER_BYTES >> 30} GB. "
            "If you trust it, unpack it and give the folder."
        )


def _temporary(owner: File) -> Path:
    handle, name = tempfile.mkstemp(prefix="moodgraph-")
    os.close(handle)
    weakref.finalize(owner, os.unlink, name)
    return Path(name)


def disk_file(path: Path, named: bool = True) -> File:
    with _read_errors(str(path)):
        return File(str(path), path.stat().st_size, lambda: path.open("rb"), path, named)


def _piped_file(name: str, pipe: IO[bytes]) -> File:
    """A pipe can be read only once, and finding a file's format takes more than that."""
    file = File(name, 0, lambda: path.open("rb"))
    file.path = path = _temporary(file)
    with _read_errors(name), path.open("wb") as copy:
        shutil.copyfileobj(pipe, copy)
        file.size = copy.tell()
    return file


def as_list(paths: Paths) -> list[Path]:
    try:
        given = [paths] if isinstance(paths, str | os.PathLike) else paths
        return [Path(os.path.expanduser(path)) for path in given]  # noqa: PTH111 (Path's raises on ~unknown)
    except TypeError:
        raise InputError(f"Expected a path or a list of paths, and got {type(paths).__name__}.") from None


def expanded(paths: Paths) -> list[Path]:
    """With wildcards matched, as neither Windows' shells nor Python do."""
    found = []
    for path in as_list(paths):
        is_pattern = re.search(r"[*?[]", str(path)) and not os.path.exists(path)  # noqa: PTH110
        matches = sorted(glob.glob(str(path), recursive=True)) if is_pattern else []  # noqa: PTH207
        found += [Path(match) for match in matches] or [path]
    return found


def find_files(paths: Paths, notices: Notices) -> list[File]:
    files: dict[object, File] = {}
    for path in expanded(paths):
        for file in _files_at(path, notices):
            file.found_in = path
            key = file.path.resolve() if file.path else file.name
            if files.setdefault(key, file) is not file:
                notices.add(f"{file.name} was given twice and is read once.")
    if not files:
        raise InputError("No file was given. Name at least one.")
    return list(files.values())


def _files_at(path: Path, notices: Notices) -> list[File]:
    if str(path) == "-":
        files = _unpack(_piped_file("standard input", sys.stdin.buffer), notices)
    elif not os.path.exists(path):  # noqa: PTH110 (Path's raises on a name that is too long)
        raise InputError(f"There is no file {path}. Check the path.")
    elif path.is_dir():
        found = {
            PurePosixPath(each.relative_to(path).as_posix()): disk_file(each, named=False)
            for each in path.rglob("*")
            if each.is_file()
        }
        files = [file for each in _choose(found, notices) for file in _unpack(each, notices)]
    elif path.is_file():
        files = _unpack(disk_file(path), notices)
    else:
        with _read_errors(str(path)), path.open("rb") as pipe:
            files = _unpack(_piped_file(str(path), pipe), notices)
    if not files:
        raise InputError(f"{path} holds no posts: no table or export was found in it. Check the path.")
    return files


def _choose(found: dict[PurePosixPath, File], notices: Notices) -> list[File]:
    """The data files of a folder or archive. Of a personal archive, only those with posts and follows."""
    names = [name for name in found if not any(_HIDDEN.match(part) for part in name.parts)]
    wanted, closed = personal_archives(names)
    unread = []
    for name in sorted(set(names) - wanted):
        file = found[name]
        if not closed.isdisjoint(name.parents) or _NEVER_DATA.search(file.base_name):
            continue
        # Dumps are often named by their compression alone, as in 2024-01.zst.
        is_dump = not file.suffix and file.base_name != name.name.lower()
        is_archive = _ARCHIVE.search(file.base_name) and file.path
        if is_dump or is_archive or _DATA.search(file.base_name) or _starts_as_posts(file):
            wanted.add(name)
        else:
            unread.append(file.name)
    if unread:
        others = f" and {len(unread) - 1:,} other file(s)" if unread[1:] else ""
        notices.add(f"Not read, for an unknown kind of name: {unread[0]}{others}. To read a file, name it.")
    # part-2 comes before part-10, and posts.js before posts-part1.js.
    order = {name: re.sub(r"\d+", lambda n: n[0].zfill(20), str(name.with_suffix(""))) for name in wanted}
    return [found[name] for name in sorted(wanted, key=lambda name: (order[name], name))]


def _starts_as_posts(file: File) -> bool:
    try:
        return _START_OF_POSTS.match(file.start()) is not None
    except InputError:
        return False


def _unpack(file: File, notices: Notices) -> list[File]:
    """The members of a zip or tar archive; any other file as it is."""
    if file.suffix == ".js":
        return [file]
    start = file.start()
    with _read_errors(file.name):
        if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            import zipfile

            archive = zipfile.ZipFile(file.on_disk())
            if {"xl/workbook.xml", "xl/workbook.bin", "content.xml"} & set(archive.namelist()):
                archive.close()
                return [file]
            members: dict[str, tuple[int, Any]] = {
                info.filename: (info.file_size, partial(archive.open, info))
                for info in archive.infolist()
                if not info.is_dir()
            }
        elif start[257:263] in (b"ustar\0", b"ustar ") and b"\0" in start[:257] and file.path:
            import tarfile

            tar = tarfile.open(file.path)  # noqa: SIM115 (open for as long as its members are)
            members = {}
            for member in tar:
                _check_member(f"{file.name}/{member.name}", member.size)
                if member.isfile():
                    members[member.name] = (member.size, partial(tar.extractfile, member))
        else:
            return [file]
    by_path = {PurePosixPath(name.replace("\\", "/")): member for name, member in members.items()}
    files = _choose(
        {name: File(f"{file.name}/{name}", *by_path[name], named=False) for name in by_path}, notices
    )
    for member_file in files:
        _check_member(member_file.name, member_file.size)
        weakref.finalize(member_file, id, file)  # Keeps a temporary copy of the archive alive.
    return files
