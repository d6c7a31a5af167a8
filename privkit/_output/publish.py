"""Writing outputs: whole or not at all, and never over a stranger's file."""

import os
import secrets
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from privkit._media.medium import Content
from privkit._media.scratch import Scratch
from privkit._output.digests import content_digest, place_digest, reader, visible
from privkit._output.receipts import Source, is_aid, is_ours, require_state_folder, write_receipt
from privkit._types.errors import PrivkitError, describe

_HIDDEN = ".privkit-"


@dataclass(frozen=True)
class Staged:
    """Written in full under a hidden name, perhaps by another process."""

    path: Path
    digest: bytes
    frames: tuple[str, ...]


def require_writable(path: Path, *, force: bool, frames: Collection[str] = ()) -> None:
    """`frames` names the files of an output that is a folder."""
    if path.exists() and path.is_dir() != bool(frames):
        raise PrivkitError(f"Cannot write {path}: it is a {'file' if frames else 'folder'}.")
    if path.is_dir() and path.samefile(os.curdir):
        raise PrivkitError("The output would replace the current folder. Name a new one.")
    entries = visible(path) if path.is_dir() else None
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


def publish(
    path: Path, content: Content, *, force: bool, source: Source | None = None, as_aid: bool = False
) -> None:
    require_writable(path, force=force, frames=content if isinstance(content, Mapping) else ())
    commit(stage(content, path), path, force=force, source=source, as_aid=as_aid)


def stage(content: Content, beside: Path) -> Staged:
    partial = _hidden_name(followed(beside))
    with _writing(beside, partial):
        partial.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, Mapping):
            _write(partial, content)
            return Staged(partial, content_digest(content), ())
        partial.mkdir()
        for name, data in content.items():
            _write(partial / name, data)
        return Staged(partial, content_digest(content), tuple(content))


def commit(
    staged: Staged, path: Path, *, force: bool, source: Source | None = None, as_aid: bool = False
) -> None:
    with _writing(path, staged.path):
        # Minutes may have passed since the first look.
        require_writable(path, force=force, frames=staged.frames)
        path = followed(path)
        write_receipt(path, staged.digest, source, as_aid=as_aid)
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir():
            withdraw(path)
        staged.path.replace(path)


def withdraw(path: Path) -> None:
    """A folder leaves its name first, so that half of it is never taken for an output."""
    if path.is_dir():
        path = followed(path)
        _remove(path.rename(_hidden_name(path)))
    else:
        path.unlink()


def clear_leftovers(outputs: Iterable[Path]) -> None:
    """Of killed processes. Another run may be writing other outputs to the same folders."""
    by_folder = defaultdict(list)
    for output in map(followed, outputs):
        by_folder[output.parent].append(output)
    for folder, inside in by_folder.items():
        with suppress(OSError):
            if leftovers := list(folder.glob(f"{_HIDDEN}*.partial")):
                prefixes = tuple(map(_hidden_prefix, inside))
                for leftover in (each for each in leftovers if each.name.startswith(prefixes)):
                    withdraw(leftover)


@contextmanager
def _writing(path: Path, partial: Path) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        _remove(partial)
        if isinstance(error, OSError):
            raise PrivkitError(f"Cannot write {path}: {describe(error)}.") from error
        raise


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


def followed(path: Path) -> Path:
    with suppress(OSError):
        return path.resolve() if path.is_dir() else path
    return path


def _hidden_prefix(path: Path) -> str:
    if path.name.startswith(_HIDDEN):
        return path.name.rpartition("-")[0] + "-"
    return f"{_HIDDEN}{place_digest(path)[:8].hex()}-"


def _hidden_name(path: Path) -> Path:
    return path.with_name(f"{_hidden_prefix(path)}{secrets.token_hex(8)}.partial")


def _write(path: Path, data: bytes | Scratch) -> None:
    with path.open("xb") as file:
        shutil.copyfileobj(reader(data), file)
        file.flush()
        os.fsync(file.fileno())
