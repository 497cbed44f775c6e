"""The model folder: `model.json`, ONNX graphs, preprocessing files and a card. No pickle."""

import hashlib
import json
import shutil
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from moodgraph.errors import InputError

FORMAT_VERSION = 1
MANIFEST = "model.json"
CARD = "README.md"
NETWORK = "network.onnx"
WORD_TABLE = "words.onnx"

Manifest = dict[str, Any]


def _checksum(manifest: Manifest) -> str:
    content = {key: value for key, value in manifest.items() if key != "checksum"}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def read_folder(folder: Path) -> tuple[Manifest, dict[str, bytes]]:
    def damaged(cause: str) -> InputError:
        return InputError(f"The model in {folder} is damaged: {cause}. Copy or train it again.")

    def content(name: str) -> bytes:
        try:
            return (folder / name).read_bytes()
        except OSError as error:
            raise damaged(f"cannot read {name} ({error.strerror})") from error

    try:
        manifest = json.loads(content(MANIFEST))
        version = int(manifest["format_version"])
    except InputError:
        raise
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise damaged(f"{MANIFEST} is not a model's description") from error
    if version > FORMAT_VERSION:
        raise InputError(
            f"The model in {folder} has format version {version}, newer than this moodgraph's "
            f"{FORMAT_VERSION}. Upgrade moodgraph."
        )
    if manifest.get("checksum") != _checksum(manifest) or any(Path(n).name != n for n in manifest["files"]):
        raise damaged(f"{MANIFEST} has changed since it was saved")
    files = {name: content(name) for name in manifest["files"]}
    for name, digest in manifest["files"].items():
        if hashlib.sha256(files[name]).hexdigest() != digest:
            raise damaged(f"{name} has changed since it was saved")
    return manifest, files


def _own_files(folder: Path) -> set[str]:
    """What the model in `folder` consists of; nothing if it holds no model."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        return {MANIFEST, CARD, *manifest["files"]} if "format_version" in manifest else set()
    except (OSError, ValueError, TypeError, KeyError):
        return set()


def check_destination(folder: Path) -> None:
    """Refuse a place that cannot take a model, so that callers can ask before they train."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"Cannot save a model in {folder}: {nearest} is a file. Name a folder.")
    if folder.is_dir() and any(folder.iterdir()) and not _own_files(folder):
        raise InputError(f"{folder} holds files that are not a model. Name a new or empty folder.")


def write_folder(folder: Path, manifest: Manifest, files: Mapping[str, bytes], card: str) -> None:
    """Replace the model in `folder` as a whole, or not at all. Other files there are kept."""
    check_destination(folder)
    manifest = {"format_version": FORMAT_VERSION} | manifest
    manifest["files"] = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    manifest = json.loads(json.dumps(manifest))
    manifest["checksum"] = _checksum(manifest)
    texts = {MANIFEST: json.dumps(manifest, indent=1, ensure_ascii=False) + "\n", CARD: card}

    target = folder.resolve()
    fresh, former = (target.with_name(f".{target.name}.{uuid.uuid4().hex}") for _ in range(2))
    try:
        fresh.mkdir(parents=True)
        for name, content in {**files, **{name: text.encode() for name, text in texts.items()}}.items():
            (fresh / name).write_bytes(content)
        _swap(fresh, target, former)
    except OSError as error:
        raise InputError(
            f"Cannot save the model in {folder}: {error.strerror}. Name another folder."
        ) from error
    finally:
        shutil.rmtree(fresh, ignore_errors=True)


def _swap(fresh: Path, target: Path, former: Path) -> None:
    if not target.exists():
        fresh.rename(target)
        return
    replaced = _own_files(target) | {path.name for path in fresh.iterdir()}
    target.rename(former)
    try:
        fresh.rename(target)
    except BaseException:
        former.rename(target)
        raise
    for path in former.iterdir():
        if path.name not in replaced:
            path.rename(target / path.name)
    shutil.rmtree(former)
