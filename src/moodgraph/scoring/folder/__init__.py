"""The model folder: `model.json`, ONNX graphs, preprocessing files and a card. No pickle."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from moodgraph.errors import InputError
from moodgraph.scoring.folder.card import model_card
from moodgraph.scoring.folder.migration import from_version_1
from moodgraph.scoring.manifest import Manifest

FORMAT_VERSION = 2
MANIFEST = "model.json"
CARD = "README.md"
NEW_CARD = "README.new.md"  # beside a card that the user has edited
NETWORK = "network.onnx"
WORD_TABLE = "words.onnx"
_CARD_HASH = "card"  # of the card as it was written, so that an edited one is known


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _checksum(manifest: Mapping[str, Any]) -> str:
    content = {key: value for key, value in manifest.items() if key != "checksum"}
    return _digest(json.dumps(content, sort_keys=True).encode())


def read_folder(folder: Path, with_files: bool = True) -> tuple[Manifest, dict[str, bytes]]:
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
    files = {name: content(name) for name in manifest["files"] if with_files}
    for name, data in files.items():
        if _digest(data) != manifest["files"][name]:
            raise damaged(f"{name} has changed since it was saved")
    own = {
        key: manifest[key] for key in manifest.keys() - {"format_version", "files", "checksum", _CARD_HASH}
    }
    try:
        return msgspec.convert(from_version_1(own) if version == 1 else own, Manifest), files
    except (msgspec.ValidationError, KeyError) as error:
        raise damaged(f"{MANIFEST} is not a model's description ({error})") from error


def _own_files(folder: Path) -> set[str]:
    """What the model in `folder` consists of; nothing if it holds no model."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        return {MANIFEST, CARD, NEW_CARD, *manifest["files"]} if "format_version" in manifest else set()
    except (OSError, ValueError, TypeError, KeyError):
        return set()


def check_destination(folder: Path) -> None:
    """Refuse a place that cannot take a model, so that callers can ask before they train."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise InputError(f"Cannot save a model in {folder}: {nearest} is a file. Name a folder.")
    if folder.is_dir() and any(folder.iterdir()) and not _own_files(folder):
        raise InputError(f"{folder} holds files that are not a model. Name a new or empty folder.")


def _card_is_edited(folder: Path) -> bool:
    try:
        card, described = (folder / CARD).read_bytes(), json.loads((folder / MANIFEST).read_bytes())
        if _CARD_HASH in described:
            return bool(_digest(card) != described[_CARD_HASH])
        return card.decode() != model_card(msgspec.convert(from_version_1(described), Manifest))
    except FileNotFoundError:
        return False
    except (ValueError, KeyError, TypeError):
        return True


def write_folder(folder: Path, manifest: Manifest, files: Mapping[str, bytes]) -> None:
    """Replace the model in `folder` as a whole, or not at all.

    Its permissions and other files are kept. So is a card that was edited, and the new card goes beside it.
    """
    check_destination(folder)
    card = model_card(manifest).encode()
    described = {"format_version": FORMAT_VERSION} | json.loads(msgspec.json.encode(manifest))
    described |= {
        "files": {name: _digest(content) for name, content in files.items()},
        _CARD_HASH: _digest(card),
    }
    described["checksum"] = _checksum(described)
    contents = {**files, MANIFEST: (json.dumps(described, indent=1, ensure_ascii=False) + "\n").encode()}

    target = folder.resolve()
    fresh, former = (target.with_name(f".{target.name}.{uuid.uuid4().hex}") for _ in range(2))
    try:
        if _card_is_edited(target):
            contents |= {CARD: (target / CARD).read_bytes(), NEW_CARD: card}
        fresh.mkdir(0o700 if target.exists() else 0o777, parents=True)
        for name, content in ({CARD: card} | contents).items():
            (fresh / name).write_bytes(content)
            # A file of a new name is as private as the description was.
            if like := next((path for path in (target / name, target / MANIFEST) if path.exists()), None):
                _copy_permissions(like, fresh / name)
        if target.exists():
            _copy_permissions(target, fresh)
        _swap(fresh, target, former)
    except OSError as error:
        raise InputError(
            f"Cannot save the model in {folder}: {error.strerror}. Name another folder."
        ) from error
    finally:
        shutil.rmtree(fresh, ignore_errors=True)


def _copy_permissions(source: Path, destination: Path) -> None:
    with suppress(
        AttributeError, LookupError, OSError
    ):  # Windows has no groups, and we may not be in this one
        os.chown(destination, -1, source.stat().st_gid)
    shutil.copystat(source, destination)  # with its access lists
    os.utime(destination)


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
