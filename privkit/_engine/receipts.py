"""How privkit knows its own outputs: hashes alone, which give away neither names nor pictures."""

import hashlib
import tempfile
from collections.abc import Iterable
from pathlib import Path

from privkit._engine.digests import place_digest, stored_digest, visible
from privkit._models import folders
from privkit._types.errors import PrivkitError, describe

_AID = b"aid"


def require_state_folder() -> None:
    try:
        _receipts().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=_receipts()).close()
    except OSError as error:
        raise PrivkitError(
            f"Cannot record outputs in {folders.state()}: {describe(error)}. "
            "Set PRIVKIT_HOME to a folder that you can write to."
        ) from error


def write_receipt(path: Path, digest: bytes, source: Path | None, *, as_aid: bool) -> None:
    write_state(_receipt(path, digest), place_digest(source) if source else _AID * as_aid)


def write_state(file: Path, data: bytes) -> None:
    """Whole or not at all."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as partial:
        partial.write(data)
    Path(partial.name).replace(file)


def is_ours(path: Path, source: Path | None = None) -> bool:
    """Whether privkit wrote exactly these bytes under this name, and from `source` if given."""
    return _record_of(path) is not None if source is None else is_from(path, [source])


def is_from(path: Path, sources: Iterable[Path]) -> bool:
    record = _record_of(path)
    return record is not None and record in map(place_digest, sources)


def is_aid(path: Path) -> bool:
    """An aid is a plan or a numbered preview. It shows people, so is never taken for output."""
    return _record_of(path) == _AID


def _record_of(path: Path) -> bytes | None:
    try:
        if path.is_dir():
            if not all(entry.is_file() for entry in visible(path)):
                return None
            path = path.resolve()
        digest = None if path.is_symlink() else stored_digest(path)
        return _receipt(path, digest).read_bytes() if digest else None
    except OSError:
        return None


def _receipts() -> Path:
    return folders.state() / "outputs-v1"


def _receipt(path: Path, digest: bytes) -> Path:
    name = hashlib.sha256(digest + place_digest(path)).hexdigest()
    return _receipts() / name[:2] / name[2:]
