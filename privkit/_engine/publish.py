"""Writing outputs: whole or not at all, and never over a stranger's file."""

import hashlib
import os
import secrets
import tempfile
from pathlib import Path

from privkit._models import folders
from privkit._types.errors import PrivkitError, describe


def require_writable(path: Path, *, force: bool) -> None:
    if path.is_dir():
        raise PrivkitError(f"Cannot write {path}: it is a folder.")
    if os.path.lexists(path) and not force and not is_ours(path):
        raise PrivkitError(
            f"{path} exists and is not an earlier output of privkit. "
            "Choose another name, or add --force to replace it."
        )
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise PrivkitError(f"Cannot write {path}: {folder} is not a folder that you can write to.")


def require_state_folder() -> None:
    try:
        _receipts().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=_receipts()).close()
    except OSError as error:
        raise PrivkitError(
            f"Cannot record outputs in {folders.state()}: {describe(error)}. "
            "Set PRIVKIT_HOME to a folder that you can write to."
        ) from error


def publish(path: Path, data: bytes, *, force: bool, source: Path | None = None) -> None:
    # Minutes may have passed since the first look.
    require_writable(path, force=force)
    partial = path.with_name(f".privkit-{secrets.token_hex(8)}.partial")
    try:
        receipt = _receipt(path, hashlib.sha256(data).digest())
        receipt.parent.mkdir(parents=True, exist_ok=True)
        receipt.write_bytes(_place_digest(source) if source else b"")
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise PrivkitError(f"Cannot write {path}: {describe(error)}.") from error
    finally:
        partial.unlink(missing_ok=True)


def is_ours(path: Path, source: Path | None = None) -> bool:
    """Whether privkit wrote exactly these bytes under this name, and from `source` if given."""
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        receipt = _receipt(path, hashlib.file_digest(file, "sha256").digest())
    return receipt.exists() and (source is None or receipt.read_bytes() == _place_digest(source))


def _receipts() -> Path:
    return folders.state() / "outputs-v1"


def _place_digest(path: Path) -> bytes:
    return hashlib.sha256(os.fsencode(os.path.realpath(path.parent) + os.sep + path.name)).digest()


def _receipt(path: Path, content_digest: bytes) -> Path:
    """Hashes alone, so that the record gives away neither names nor pictures."""
    name = hashlib.sha256(content_digest + _place_digest(path)).hexdigest()
    return _receipts() / name[:2] / name[2:]
