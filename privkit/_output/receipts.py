"""How privkit knows its own outputs: hashes alone, which give away neither names nor pictures."""

import hashlib
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from privkit._models import folders
from privkit._output.digests import place_digest, stored_digest, visible
from privkit._types.errors import PrivkitError, describe

_AID = b"aid"
_DIGEST_SIZE = 32


class Source(NamedTuple):
    path: Path
    digest: bytes


class _Found(NamedTuple):
    digest: bytes
    record: bytes


def require_state_folder() -> None:
    with using_state_folder():
        _receipts().mkdir(parents=True, exist_ok=True)
        # A full disk still takes an empty file.
        with tempfile.TemporaryFile(dir=_receipts()) as trial:
            trial.write(bytes(_DIGEST_SIZE))


@contextmanager
def using_state_folder() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PrivkitError(
            f"Cannot record outputs in {folders.state()}: {describe(error)}. "
            "Set PRIVKIT_HOME to a folder that you can write to."
        ) from error


def write_receipt(path: Path, digest: bytes, source: Source | None, *, as_aid: bool) -> None:
    record = _record(source, digest) if source else b""
    with using_state_folder():
        write_state(_receipt(path, digest), _AID if as_aid else record)


def write_state(file: Path, data: bytes) -> None:
    """Whole or not at all."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as partial:
        partial.write(data)
    Path(partial.name).replace(file)


def is_ours(path: Path, source: Path | None = None) -> bool:
    """Whether privkit wrote exactly these bytes under this name, and from `source` if given."""
    found = _look_up(path)
    return found is not None and (not source or found.record.startswith(place_digest(source)))


def is_paired(path: Path, sources: Iterable[Source]) -> bool:
    """Whether it was published with one of these as its source."""
    found = _look_up(path)
    return found is not None and any(found.record == _record(s, found.digest) for s in sources)


class Kinship(Enum):
    """What a file has to do with an input."""

    NONE = auto()
    """privkit did not make it from any input."""
    OTHER_INPUT = auto()
    SAME_PLACE = auto()
    """Its input had this path, and other content."""
    SAME_CONTENT = auto()
    """It was made from this input, which may have moved, as a memory card does."""


def kinship(path: Path, source: Path, digest_of: Callable[[Path], bytes | None]) -> Kinship:
    found = _look_up(path)
    if not found or len(found.record) < _DIGEST_SIZE:
        return Kinship.NONE
    place, pairing = found.record[:_DIGEST_SIZE], found.record[_DIGEST_SIZE:]
    if pairing == _pairing(digest_of(source) or b"", found.digest):
        return Kinship.SAME_CONTENT
    return Kinship.SAME_PLACE if place == place_digest(source) else Kinship.OTHER_INPUT


def copy_receipt(path: Path, new_path: Path) -> None:
    """Before a move, so that the file is still known afterwards."""
    if found := _look_up(path):
        write_state(_receipt(new_path, found.digest), found.record)


def is_aid(path: Path) -> bool:
    """An aid is a plan or a numbered preview. It shows people, so is never taken for output."""
    found = _look_up(path)
    return found is not None and found.record == _AID


def _look_up(path: Path) -> _Found | None:
    try:
        if path.is_dir():
            if not all(entry.is_file() for entry in visible(path)):
                return None
            path = path.resolve()
        digest = None if path.is_symlink() else stored_digest(path)
        return _Found(digest, _receipt(path, digest).read_bytes()) if digest else None
    except OSError:
        return None


def _record(source: Source, digest: bytes) -> bytes:
    return place_digest(source.path) + _pairing(source.digest, digest)


def _pairing(source_digest: bytes, output_digest: bytes) -> bytes:
    return hashlib.sha256(source_digest + output_digest).digest()


def _receipts() -> Path:
    return folders.state() / "outputs-v1"


def _receipt(path: Path, digest: bytes) -> Path:
    name = hashlib.sha256(digest + place_digest(path)).hexdigest()
    return _receipts() / name[:2] / name[2:]
