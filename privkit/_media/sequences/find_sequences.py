"""Telling which files and folders of a tree are silhouette sequences."""

import os
from collections.abc import Iterator
from pathlib import Path

from natsort import natsorted, ns

from privkit._types.dataset import Dataset
from privkit._types.errors import PrivkitError, UsageError, describe

ARRAY_SUFFIXES = (".npy", ".pkl")
FRAME_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".gif", ".webp", ".pgm", ".pbm")


def find_sequences(root: str | os.PathLike[str], *, subject_level: int = 1) -> Dataset:
    """The folders of frames, `.npy` and `.pkl` files at or below `root`.

    The names at `subject_level` below it are the subjects: 2 for VIEW/SUBJECT/frames.
    """
    root = Path(root)
    if not root.exists():
        raise PrivkitError(f"{root} does not exist.")
    subjects: dict[str, list[Path]] = {}
    skipped: dict[str, str] = {}
    for path in _walk(root, skipped, ()) if root.is_dir() else [root]:
        subject = subject_of(path.relative_to(root), subject_level) if path != root else root.name
        subjects.setdefault(subject, []).append(path)
    return Dataset(subjects, skipped)


def subject_of(below: Path, level: int) -> str:
    if not 1 <= level <= len(below.parts):
        raise UsageError(
            f"The subject cannot be at level {level}, since {below} has no such level."
        )
    return below.parts[level - 1]


def frame_files(folder: Path) -> list[Path]:
    """In natural order, so that 10.png follows 9.png."""
    return [entry for entry in _entries(folder) if _is_frame(entry)]


def _is_frame(path: Path) -> bool:
    return path.suffix.lower() in FRAME_SUFFIXES and not path.is_dir()


def _entries(folder: Path) -> list[Path]:
    """Without hidden files, such as the ._1.png that macOS leaves beside 1.png."""
    try:
        entries = [entry for entry in folder.iterdir() if not entry.name.startswith(".")]
    except OSError as error:
        raise PrivkitError(f"Cannot list {folder}: {describe(error)}.") from error
    return natsorted(sorted(entries), alg=ns.PATH | ns.IGNORECASE)


def _walk(folder: Path, skipped: dict[str, str], above: tuple[Path, ...]) -> Iterator[Path]:
    """Links are followed, since data sets are often split into parts with them."""
    real = Path(os.path.realpath(folder))
    if real in above:
        skipped[str(folder)] = "a link to a folder above it"
        return
    try:
        entries = _entries(folder)
    except PrivkitError:
        if not above:
            raise
        # It fails in its own result, and the others go on.
        yield folder
        return
    skipped |= {str(each): "hidden" for each in sorted(folder.glob(".*"))}
    frames = set(filter(_is_frame, entries))
    inner = {each for each in entries if each.is_dir() or each.suffix.lower() in ARRAY_SUFFIXES}
    # A stray picture beside the subjects is no sequence, nor is a sidecar array among frames.
    if len(frames) > 5 * len(inner):
        skipped |= {str(each): "not a frame" for each in entries if each not in frames}
        yield folder
        return
    for entry in entries:
        if entry not in inner:
            skipped[str(entry)] = "not a silhouette sequence"
        elif entry.is_dir():
            yield from _walk(entry, skipped, (*above, real))
        else:
            yield entry
