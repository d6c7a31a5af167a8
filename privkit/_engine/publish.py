"""Writing outputs: whole or not at all, and never over a stranger's file."""

import hashlib
import os
import secrets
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


def publish(path: Path, data: bytes, *, force: bool) -> None:
    # Minutes may have passed since the first look.
    require_writable(path, force=force)
    partial = path.with_name(f".privkit-{secrets.token_hex(8)}.partial")
    try:
        receipt = _receipt(path, hashlib.sha256(data).digest())
        receipt.parent.mkdir(parents=True, exist_ok=True)
        receipt.touch()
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


def withdraw(path: Path) -> bool:
    """Remove an earlier output of ours, and say whether there was one."""
    if found := is_ours(path):
        path.unlink()
    return found


def is_ours(path: Path) -> bool:
    """Whether privkit wrote exactly these bytes under exactly this name."""
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return _receipt(path, hashlib.file_digest(file, "sha256").digest()).exists()


def _receipt(path: Path, content_digest: bytes) -> Path:
    """An empty file named by a hash, so that the record gives away neither names nor pictures."""
    place = os.fsencode(path.parent.resolve() / path.name)
    name = hashlib.sha256(content_digest + place).hexdigest()
    return folders.state() / "outputs-v1" / name[:2] / name[2:]
