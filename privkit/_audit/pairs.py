"""An original and someone's protected version of it, read so that they can be compared."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from privkit._audit.lining_up import at_one_size, confirm_same_scene
from privkit._media.labels.labels import Labels
from privkit._media.medium import Saved
from privkit._media.photos.pages import each_page
from privkit._media.photos.photo import Photo
from privkit._media.photos.read_photo import opened_file
from privkit._media.photos.stowaways import stowaways
from privkit._media.sorts import is_video
from privkit._types.clip import Clip
from privkit._types.errors import PrivkitError, UsageError
from privkit._types.person import Person, sightings_in
from privkit._types.settings import Progress

T = TypeVar("T")

_LOSSLESS = (".png", ".tif", ".tiff", ".bmp")


@dataclass(frozen=True)
class Pair:
    original: Clip
    comparable: Clip
    """The original, with no more detail than the protected file can hold."""
    saved: Saved
    notices: tuple[str, ...] = ()


def read_pairs(original: Path, protected: Path, labels: Labels, progress: Progress) -> list[Pair]:
    """One for each page. `labels` are those that the protected file may have."""
    if is_video(original) != is_video(protected):
        raise UsageError("One is a video and the other is not. Give two videos, or two photos.")
    if is_video(original):
        return [_videos(original, protected, labels, progress)]
    before, after = (_named(lambda p: list(each_page(p)), each) for each in (original, protected))
    if len(before) != len(after):
        raise UsageError(
            f"The original has {len(before)} pages, and the other {len(after)}. They must match."
        )
    with opened_file(protected) as file:
        stowed = stowaways(file)
        held = [labels.unlisted(page.metadata, page.xmp, file) + stowed for page in after]
    return [_photos(*page, protected) for page in zip(before, after, held, strict=True)]


def confirm_lined_up(pair: Pair, people: Iterable[Person]) -> list[str]:
    """By the first frame. Returns a notice if that cannot be told."""
    before, after = next(iter(pair.comparable)), next(iter(pair.saved.clip))
    if confirm_same_scene(before.pixels, after.pixels, [s.box for s in sightings_in(people, 0)]):
        return []
    return [
        "The background is too plain to confirm that the two line up. "
        "If one was cropped or shifted, the checks compared the wrong places."
    ]


def _photos(before: Photo, after: Photo, metadata: tuple[str, ...], protected: Path) -> Pair:
    comparable, saved = map(Clip.from_array, at_one_size(before.seen, after.seen))
    is_resized = before.pixels.shape != after.pixels.shape
    is_exact = protected.suffix.lower() in _LOSSLESS and not is_resized
    return Pair(
        Clip.from_array(before.seen),
        comparable,
        Saved(saved, b"", is_exact, metadata, is_ours=False),
        ("The sizes differ, so the two were compared at the smaller one.",) * is_resized,
    )


def _videos(original: Path, protected: Path, labels: Labels, progress: Progress) -> Pair:
    from privkit._media.videos.read_video import read_video

    before, after = (
        _named(lambda p: read_video(p, progress), each) for each in (original, protected)
    )
    shapes = [f"{len(v.clip)} frames of {v.clip.width}x{v.clip.height}" for v in (before, after)]
    if shapes[0] != shapes[1]:
        raise PrivkitError(
            f"The original has {shapes[0]}, and the other {shapes[1]}. They must match."
        )
    sound = ("The protected file has sound, which was not checked.",) * after.has_sound
    with opened_file(protected) as file:
        metadata = labels.unlisted(after.metadata, after.xmp, file)
    saved = Saved(after.clip, b"", False, metadata, is_ours=False)
    return Pair(before.clip, before.clip, saved, sound)


def _named(read: Callable[[Path], T], path: Path) -> T:
    try:
        return read(path)
    except PrivkitError as error:
        raise PrivkitError(f"{path}: {error}") from error
