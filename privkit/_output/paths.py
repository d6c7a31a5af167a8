"""Pairs each input with its output's name, and refuses any pairing that would lose a file."""

import os
from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeAlias

from privkit._media.photos.formats import ANIMATION_SUFFIXES, WRITTEN, output_suffix
from privkit._media.sorts import has_media_suffix, has_pages, is_animation, is_media, is_video
from privkit._media.videos.formats import VIDEO_WRITTEN
from privkit._models import folders
from privkit._output.digests import place_digest
from privkit._output.receipts import is_ours
from privkit._types.clip import Kind
from privkit._types.dataset import Origin
from privkit._types.errors import PrivkitError, UsageError, describe

StrPath: TypeAlias = str | os.PathLike[str]

_APART = ("failed", "earlier")


class NothingToTakeError(PrivkitError):
    """No input is of a kind that was asked for."""


@dataclass(frozen=True)
class Destination:
    source: Path
    origin: Origin
    output: Path
    failed_output: Path
    earlier_output: Path
    """Where an output with outdated choices waits until its replacement is saved."""

    @classmethod
    def as_file(cls, source: Path, origin: Origin, output: Path) -> Self:
        """A folder without the original may be a public one, so nothing outdated waits there."""
        is_private = real(output.parent) == real(source.parent)
        earlier = marked(output, "earlier") if is_private else in_state_folder(output)
        return cls(source, origin, output, marked(output, "failed"), earlier)

    @classmethod
    def in_folder(cls, source: Path, origin: Origin, root: Path, below: Path) -> Self:
        apart = (sibling(root, mark) / below for mark in _APART)
        return cls(source, origin, root / below, *apart)


def as_paths(inputs: StrPath | Sequence[StrPath], output: str | None) -> list[Path]:
    given = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    paths = list(dict.fromkeys(map(Path, given)))
    if not paths or output == "":
        raise UsageError("The output's name is empty." if paths else "No input was given.")
    return paths


def pair_media(
    inputs: Sequence[Path],
    output: str | None,
    kinds: Collection[Kind] = (Kind.PHOTO, Kind.VIDEO),
    *,
    as_pictures: bool = False,
) -> tuple[list[Destination], dict[str, str]]:
    """For photos and videos. Also returns the files that are not taken, each with the reason.

    Of a folder, only the given `kinds` are taken. `as_pictures` gives a video a picture's name.
    """

    def suffix_for(source: Path) -> str:
        if has_pages(source) and not as_pictures:
            return source.suffix if source.suffix.lower() in (".tif", ".tiff") else ".tif"
        if not is_video(source):
            return output_suffix(source.suffix)
        if as_pictures:
            return ".jpg"
        nearest = ".png" if is_animation(source) else ".mp4"
        return source.suffix if source.suffix.lower() in _suffixes_for(source) else nearest

    written = WRITTEN if as_pictures else _suffixes_for(inputs[0])
    if output is not None and _names_a_file(output, inputs, written):
        return [Destination.as_file(inputs[0], Origin(inputs[0].name), Path(output))], {}

    destinations: list[Destination] = []
    skipped: dict[str, str] = {}
    for given in inputs:
        if not given.is_dir():
            destinations.append(_for_file(given, suffix_for(given), output))
            continue
        root = Path(output) if output else sibling(given, "protected")
        # Several inputs keep their own names inside one output folder.
        prefix = Path(real(given).name if output and len(inputs) > 1 else "")
        for source in _files_to_mirror(given, root):
            if not _is_input(source):
                is_link = source.is_dir()
                skipped[str(source)] = "a link to a folder" if is_link else "not a photo or video"
            elif kind_of(source) not in kinds:
                skipped[str(source)] = f"a {kind_of(source)}, which this run does not take"
            else:
                relative = prefix / source.relative_to(given)
                destinations.append(_in_folder(source, suffix_for(source), relative, root))
    for source in _earlier_outputs(destinations):
        skipped[str(source)] = "an earlier output of another input"
    names = Counter(str(each.output).casefold() for each in destinations)
    for each in destinations:
        if names[str(each.output).casefold()] > 1 and not has_media_suffix(each.source):
            skipped[str(each.source)] = f"another input's output is {each.output}"
    destinations = [each for each in destinations if str(each.source) not in skipped]
    if not destinations:
        wanted = " or ".join(f"{kind}s" for kind in kinds)
        raise NothingToTakeError(f"There are no {wanted} in {', '.join(map(str, inputs))}.")
    return destinations, skipped


def kind_of(source: Path) -> Kind:
    return Kind.VIDEO if is_video(source) else Kind.PHOTO


def _suffixes_for(source: Path) -> Collection[str]:
    if is_animation(source):
        return [*ANIMATION_SUFFIXES, *VIDEO_WRITTEN]
    return VIDEO_WRITTEN if is_video(source) else WRITTEN


def _is_input(path: Path) -> bool:
    """A folder comes here only if it cannot be listed, and fails in its own result."""
    return is_media(path) or (path.is_dir() and not path.is_symlink())


def _files_to_mirror(folder: Path, root: Path) -> Iterator[Path]:
    """The output folder may lie inside the input folder, if it holds no photos but our own."""
    if real(root) == real(folder):
        raise UsageError(f"The output folder {root} is the input folder. Choose another.")
    inner = outputs_inside(folder, root)
    for source in walk(folder):
        if not inner or inner.isdisjoint(real(source).parents) or not is_media(source):
            yield source
        elif not is_ours(source):
            raise UsageError(f"The output folder holds the input {source}. Choose another.")


def outputs_inside(folder: Path, root: Path) -> set[Path]:
    """Those of the output folder and the folders beside it that lie inside an input folder."""
    outputs = map(real, (root, *(sibling(root, mark) for mark in _APART)))
    return {each for each in outputs if real(folder) in each.parents}


def _earlier_outputs(destinations: Sequence[Destination]) -> Iterator[Path]:
    """A pattern such as *.jpg takes these in when it is given for the second time."""
    made_from = {
        real(place): each.source
        for each in destinations
        for place in (each.output, each.failed_output, each.earlier_output)
    }
    for each in destinations:
        other = made_from.get(real(each.source))
        if other and is_ours(each.source, other):
            yield each.source


def refuse_clashes(
    sources: Sequence[Path], also_read: Sequence[Path], written: Sequence[tuple[Path, str]]
) -> None:
    """`written` pairs each path that may be written with what would go there."""
    originals = {_identity(source): source for source in (*sources, *also_read)}
    frame_folders = {real(source): source for source in sources if source.is_dir()}
    taken: dict[str, str] = {}
    for path, purpose in written:
        if source := originals.get(_identity(path)):
            raise UsageError(f"Writing {path} would destroy the input {source}. Choose another.")
        for folder in frame_folders.keys() & real(path).parents:
            raise UsageError(
                f"{path} lies inside the input {frame_folders[folder]}. Choose another."
            )
        # Most laptops' file systems ignore case.
        key = os.path.realpath(path).casefold()
        if key in taken:
            raise UsageError(f"{path} would be both {taken[key]} and {purpose}.")
        taken[key] = purpose
    for path, _ in written:
        for parent in real(path).parents:
            if purpose := taken.get(str(parent).casefold(), ""):
                raise UsageError(f"{path} lies inside {purpose}. Choose another.")


def real(path: Path) -> Path:
    """Unlike `Path.resolve`, this does not raise on a loop of links."""
    return Path(os.path.realpath(path))


def _identity(path: Path) -> Hashable:
    """The same for every name of one file: symbolic links, hard links, other spellings."""
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino


def _names_a_file(output: str, inputs: Sequence[Path], written: Collection[str]) -> bool:
    path = Path(output)
    if path.is_dir() or output.endswith(("/", os.sep)):
        return False
    if len(inputs) > 1 or inputs[0].is_dir():
        if is_media(path) or path.exists():
            raise UsageError(f"Several inputs need an output folder, and {path} names a file.")
        return False
    if path.suffix.lower() in written:
        return True
    if path.suffix or path.exists():
        raise UsageError(
            f"Cannot write {path}: use one of {', '.join(written)}, or end a folder's name with /."
        )
    return False


def _for_file(source: Path, suffix: str, output: str | None) -> Destination:
    if output:
        return _in_folder(source, suffix, Path(source.name), Path(output))
    path = source.with_name(f"{source.stem}.protected{suffix}")
    return Destination.as_file(source, Origin(source.name), path)


def _in_folder(source: Path, suffix: str, relative: Path, root: Path) -> Destination:
    converted = relative if suffix == source.suffix else Path(f"{relative}{suffix}")
    return Destination.in_folder(source, Origin(relative.as_posix()), root, converted)


def in_state_folder(output: Path) -> Path:
    return folders.state() / "earlier" / place_digest(output)[:8].hex() / output.name


def marked(path: Path, mark: str) -> Path:
    return path.with_name(f"{path.stem}.{mark}{path.suffix}")


def sibling(folder: Path, mark: str) -> Path:
    named = real(folder) if folder.name in ("", "..") else folder
    return named.parent / f"{named.name}.{mark}"


def walk(folder: Path) -> Iterator[Path]:
    """Links to folders are not followed. They come out like files, as do unreadable folders."""
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise PrivkitError(f"Cannot list {folder}: {describe(error)}.") from error
    for entry in entries:
        if entry.is_symlink() or not entry.is_dir() or not os.access(entry, os.R_OK | os.X_OK):
            yield entry
        else:
            yield from walk(entry)
