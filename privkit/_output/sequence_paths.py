"""Pairs each silhouette sequence with its output's name."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from privkit._media.sequences.find_sequences import (
    ARRAY_SUFFIXES,
    FRAME_SUFFIXES,
    find_sequences,
    subject_of,
)
from privkit._media.sorts import is_video
from privkit._media.videos.formats import VIDEO_WRITTEN
from privkit._output.paths import Destination, marked, outputs_inside, real, sibling
from privkit._output.receipts import is_ours
from privkit._types.dataset import Dataset, Origin
from privkit._types.errors import PrivkitError, UsageError

_NOT_WRITTEN = (*FRAME_SUFFIXES, ".npz", ".mp4", ".avi", ".mov")


def pair_sequences(
    inputs: Sequence[Path], output: str | None, subject_level: int = 1
) -> tuple[list[Destination], dict[str, str]]:
    """Also returns the files that are not taken as inputs, each with the reason."""
    destinations: list[Destination] = []
    videos: list[Destination] = []
    skipped: dict[str, str] = {}
    for given in inputs:
        if is_video(given):
            videos.append(for_video(given, output, "protected"))
            continue
        if given.suffix.lower() in FRAME_SUFFIXES and given.is_file():
            raise UsageError(f"{given} is one picture. Give the folder that holds all the frames.")
        # A missing input fails in its own result, and the others go on.
        found = find_sequences(given) if given.exists() else Dataset({given.name: [given]}, {})
        if not found.subjects and (in_folder := videos_in(given, output, "protected")):
            videos += in_folder
            taken = {str(each.source) for each in in_folder}
            skipped |= {path: why for path, why in found.skipped.items() if path not in taken}
            continue
        skipped |= found.skipped
        destinations += _for_input(given, found, output, subject_level, is_alone=len(inputs) == 1)
    if not (destinations or videos):
        raise PrivkitError(f"There are no silhouette sequences in {', '.join(map(str, inputs))}.")
    subjects: dict[str, list[Path]] = {}
    for each in destinations:
        subjects.setdefault(each.origin.subject or "", []).append(each.source)
    dataset = Dataset(subjects, skipped)
    placed = [replace(each, origin=replace(each.origin, dataset=dataset)) for each in destinations]
    return placed + videos, skipped


def for_video(video: Path, output: str | None, mark: str) -> Destination:
    """Its output is the stem of the folders that its people get."""
    root = Path(output) if output else video.with_name(f"{video.stem}.{mark}")
    if not root.is_dir() and root.suffix.lower() in (
        *_NOT_WRITTEN,
        *ARRAY_SUFFIXES,
        *VIDEO_WRITTEN,
    ):
        raise UsageError(
            f"A video gives a sequence for each person, so name a folder and not {root}. "
            "For a video with the protected walks in it, use 'privkit apply --others gait'."
        )
    return Destination.in_folder(video, Origin(video.name), root, Path(video.stem))


def videos_in(folder: Path, output: str | None, mark: str) -> list[Destination]:
    """Mirrored, so that a folder of one subject's videos gives a folder of their walks."""
    root = Path(output) if output else sibling(folder, mark)
    videos = []
    for video in sorted(folder.rglob("*")):
        below = video.relative_to(folder)
        is_hidden = any(part.startswith(".") for part in below.parts)
        if video.suffix.lower() not in FRAME_SUFFIXES and not is_hidden and is_video(video):
            stem = below.with_suffix("")
            videos.append(Destination.in_folder(video, Origin(below.as_posix()), root, stem))
    return videos


def _for_input(
    given: Path, found: Dataset, output: str | None, level: int, *, is_alone: bool
) -> list[Destination]:
    sources = [source for paths in found.subjects.values() for source in paths]
    name = real(given).name if given.name in ("", "..") else given.name
    root = Path(output) if output else sibling(given, "protected")
    names_a_file = bool(output) and not (root.is_dir() or str(output).endswith(("/", os.sep)))
    if names_a_file and root.suffix.lower() in _NOT_WRITTEN:
        raise UsageError(f"Cannot write {root}: give a folder, a .npy or a .pkl.")
    is_array = names_a_file and root.suffix.lower() in ARRAY_SUFFIXES
    if is_array and not (is_alone and sources == [given]):
        raise UsageError(f"Several sequences need an output folder, and {root} names a file.")

    if is_array or not (output or given.is_dir()):
        file = root if is_array else marked(given, "protected")
        return [Destination.as_file(given, Origin(name, str(given)), file)]
    if given.is_dir() and real(root) == real(given):
        raise UsageError(f"The output folder {root} is the input folder. Choose another.")
    # Several inputs keep their own names inside one output folder.
    prefix = Path(name if output and not (is_alone and given.is_dir()) else "")
    inner = outputs_inside(given, root)
    destinations = []
    for source in sources:
        if not inner.isdisjoint([real(source), *real(source).parents]):
            if is_ours(source):
                continue
            raise UsageError(f"The output folder holds the input {source}. Choose another.")
        below = source.relative_to(given)
        subject = subject_of(below, level) if is_alone and below.parts else str(given)
        origin = Origin(Path("" if is_alone and below.parts else name, below).as_posix(), subject)
        destinations.append(Destination.in_folder(source, origin, root, prefix / below))
    return destinations
