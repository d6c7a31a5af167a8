"""Writing outputs: whole or not at all, and never over a stranger's file."""

import hashlib
import io
import os
import secrets
import shutil
import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path

from privkit._media.medium import Content
from privkit._media.scratch import Scratch
from privkit._models import folders
from privkit._types.errors import PrivkitError, describe

_AID = b"aid"


def require_writable(path: Path, *, force: bool, frames: Collection[str] = ()) -> None:
    """`frames` names the files of an output that is a folder."""
    if path.exists() and path.is_dir() != bool(frames):
        raise PrivkitError(f"Cannot write {path}: it is a {'file' if frames else 'folder'}.")
    if path.is_dir() and path.samefile(os.curdir):
        raise PrivkitError("The output would replace the current folder. Name a new one.")
    entries = _visible(path) if path.is_dir() else None
    # A folder is replaced whole, so not even --force may take one with other things in it.
    if entries and {entry.name for entry in entries}.difference(frames) and not is_ours(path):
        raise PrivkitError(f"{path} holds other files. Name a new folder for the output.")
    if os.path.lexists(path) and entries != [] and not force and not is_ours(path):
        raise PrivkitError(
            f"{path} exists and is not an earlier output of privkit. "
            "Choose another name, or add --force to replace it."
        )
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise PrivkitError(f"Cannot write {path}: {folder} is not a folder that you can write to.")


def require_aid_writable(path: Path, *, force: bool) -> None:
    """An aid shows people, so it does not take the place of a protected output unasked."""
    require_writable(path, force=force)
    if is_ours(path) and not is_aid(path) and not force:
        raise PrivkitError(
            f"{path} is an earlier output. Choose another name, or add --force to replace it."
        )
    require_state_folder()


def require_state_folder() -> None:
    try:
        _receipts().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=_receipts()).close()
    except OSError as error:
        raise PrivkitError(
            f"Cannot record outputs in {folders.state()}: {describe(error)}. "
            "Set PRIVKIT_HOME to a folder that you can write to."
        ) from error


def publish(
    path: Path, content: Content, *, force: bool, source: Path | None = None, as_aid: bool = False
) -> None:
    """An aid is a plan or a numbered preview. It shows people, so is never taken for output."""
    # Minutes may have passed since the first look.
    require_writable(path, force=force, frames=content if isinstance(content, Mapping) else ())
    if path.is_dir():
        path = Path(os.path.realpath(path))
    partial = path.with_name(f".privkit-{secrets.token_hex(8)}.partial")
    try:
        receipt = _receipt(path, _digest(content))
        receipt.parent.mkdir(parents=True, exist_ok=True)
        receipt.write_bytes(_place_digest(source) if source else _AID if as_aid else b"")
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, Mapping):
            _write(partial, content)
        else:
            partial.mkdir()
            for name, data in content.items():
                _write(partial / name, data)
            if path.exists():
                withdraw(path)
        partial.replace(path)
    except OSError as error:
        raise PrivkitError(f"Cannot write {path}: {describe(error)}.") from error
    finally:
        shutil.rmtree(partial, ignore_errors=True)
        partial.unlink(missing_ok=True)


def withdraw(path: Path) -> None:
    """A folder leaves its name first, so that half of it is never taken for an output."""
    if path.is_dir():
        path = Path(os.path.realpath(path))
        shutil.rmtree(path.rename(path.with_name(f".privkit-{secrets.token_hex(8)}.old")))
    else:
        path.unlink()


def is_ours(path: Path, source: Path | None = None) -> bool:
    """Whether privkit wrote exactly these bytes under this name, and from `source` if given."""
    record = _record_of(path)
    return record is not None and (source is None or record == _place_digest(source))


def is_aid(path: Path) -> bool:
    return os.access(path, os.R_OK) and _record_of(path) == _AID


def _record_of(path: Path) -> bytes | None:
    if path.is_dir():
        entries = _visible(path)
        if not all(entry.is_file() for entry in entries):
            return None
        path = Path(os.path.realpath(path))
        digest = _digest({entry.name: entry.read_bytes() for entry in entries})
    elif path.is_symlink() or not path.is_file():
        return None
    else:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").digest()
    receipt = _receipt(path, digest)
    return receipt.read_bytes() if receipt.exists() else None


def _visible(folder: Path) -> list[Path]:
    """Without what a file manager leaves behind when someone looks at the frames."""
    litter = (".DS_Store", "._", "Thumbs.db", "desktop.ini")
    return [entry for entry in folder.iterdir() if not entry.name.startswith(litter)]


def _reader(data: bytes | Scratch) -> io.BufferedIOBase:
    return io.BytesIO(data) if isinstance(data, bytes) else data.reader()


def _write(path: Path, data: bytes | Scratch) -> None:
    with path.open("xb") as file:
        shutil.copyfileobj(_reader(data), file)
        file.flush()
        os.fsync(file.fileno())


def _digest(content: Content) -> bytes:
    if isinstance(content, Mapping):
        content = b"".join(os.fsencode(name) + _digest(content[name]) for name in sorted(content))
    return hashlib.file_digest(_reader(content), "sha256").digest()


def _receipts() -> Path:
    return folders.state() / "outputs-v1"


def _place_digest(path: Path) -> bytes:
    return hashlib.sha256(os.fsencode(os.path.realpath(path.parent) + os.sep + path.name)).digest()


def _receipt(path: Path, content_digest: bytes) -> Path:
    """Hashes alone, so that the record gives away neither names nor pictures."""
    name = hashlib.sha256(content_digest + _place_digest(path)).hexdigest()
    return _receipts() / name[:2] / name[2:]
