"""Hashes of what a file or a folder of frames holds, and of where it lies."""

import hashlib
import io
import os
from collections.abc import Mapping
from pathlib import Path

from privkit._media.medium import Content
from privkit._media.scratch import Scratch
from privkit._types.file_digest import file_digest


def content_digest(content: Content) -> bytes:
    if isinstance(content, Mapping):
        return _combined({name: content_digest(data) for name, data in content.items()})
    return hashlib.file_digest(reader(content), "sha256").digest()


def stored_digest(path: Path) -> bytes | None:
    """Equals `content_digest` of what was written. None for anything that cannot be read."""
    try:
        if path.is_dir():
            files = (entry for entry in visible(path) if entry.is_file())
            return _combined({entry.name: _file_digest(entry) for entry in files})
        return _file_digest(path) if path.is_file() else None
    except OSError:
        return None


def place_digest(path: Path) -> bytes:
    return hashlib.sha256(os.fsencode(os.path.realpath(path.parent) + os.sep + path.name)).digest()


def visible(folder: Path) -> list[Path]:
    return [entry for entry in folder.iterdir() if not is_litter(entry.name)]


def is_litter(name: str) -> bool:
    """What a file manager leaves behind when someone looks into a folder."""
    return name.startswith((".DS_Store", "._", "Thumbs.db", "desktop.ini"))


def reader(data: bytes | Scratch) -> io.BufferedIOBase:
    return io.BytesIO(data) if isinstance(data, bytes) else data.reader()


def _file_digest(path: Path) -> bytes:
    return bytes.fromhex(file_digest(path))


def _combined(digests: Mapping[str, bytes]) -> bytes:
    listing = b"".join(os.fsencode(name) + digests[name] for name in sorted(digests))
    return hashlib.sha256(listing).digest()
