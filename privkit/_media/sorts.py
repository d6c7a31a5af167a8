"""Whether a file is a photo, a video or neither. Its first bytes count for more than its name."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Literal, TypeAlias

import filetype

from privkit._media.photos.formats import ANIMATED, PHOTO_SUFFIXES
from privkit._media.photos.read_photo import opened_file, opened_picture, pages_in
from privkit._media.videos.formats import VIDEO_SUFFIXES
from privkit._types.errors import PrivkitError

_Sort: TypeAlias = Literal["photo", "pages", "animation", "video"]

# Not TIFF, which camera raw files look like, nor BMP, which has a mark of two letters.
_PHOTOS = ("jpg", "png", "heic")
_MAY_MOVE = ("gif", "apng", "webp", "avif")
_VIDEOS = ("mp4", "m4v", "mov", "mkv", "webm", "avi", "mpg", "3gp")
# A transport stream has no header, only a mark at the start of each packet. Cameras add 4 bytes.
_PACKETS, _PACKET_MARK, _PACKETS_READ = ((0, 188), (4, 192)), b"G", 6
_SOUND_SUFFIXES = (".m4a", ".m4b", ".mka")


def is_media(path: Path) -> bool:
    return _sort_of(path) is not None


def is_video(path: Path) -> bool:
    """A picture format with a second frame counts."""
    return _sort_of(path) in ("video", "animation")


def is_animation(path: Path) -> bool:
    """In PNG, WebP or AVIF. A GIF is read like any other video."""
    return _sort_of(path) == "animation"


def has_pages(path: Path) -> bool:
    return _sort_of(path) == "pages"


def has_media_suffix(path: Path) -> bool:
    return _by_name(path) is not None


def has_photo_suffix(path: Path) -> bool:
    return _by_name(path) == "photo"


def _by_name(path: Path) -> _Sort | None:
    # Such as the ._photo.jpg that macOS leaves beside photo.jpg.
    suffix = None if path.name.startswith("._") else path.suffix.lower()
    return "video" if suffix in VIDEO_SUFFIXES else "photo" if suffix in PHOTO_SUFFIXES else None


def _sort_of(path: Path) -> _Sort | None:
    by_name = _by_name(path)
    if path.name.startswith("._") or path.suffix.lower() in _SOUND_SUFFIXES:
        return None
    with suppress(OSError):
        if path.is_dir():
            return None
        if path.is_file() and (by_name or not path.name.startswith(".")):
            state = path.stat()
            return _by_content(path, state.st_ino, state.st_ctime_ns, state.st_size) or by_name
    return by_name


@lru_cache(maxsize=2**16)
def _by_content(path: Path, *state: int) -> _Sort | None:
    match = filetype.match(path, (*filetype.image_matchers, *filetype.video_matchers))
    suffix = match and match.extension
    if not suffix and _is_transport_stream(path):
        return "video"
    if suffix == "tif" and has_media_suffix(path):
        return "pages" if _count_pages(path) > 1 else "photo"
    # filetype does not know an animated AVIF.
    if suffix in _MAY_MOVE or (not suffix and path.suffix.lower() == ".avif"):
        return "photo" if not _moves(path) else "video" if suffix == "gif" else "animation"
    return "photo" if suffix in _PHOTOS else "video" if suffix in _VIDEOS else None


def _is_transport_stream(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(_PACKETS_READ * 192)
    marks = (head[start::size][:_PACKETS_READ] for start, size in _PACKETS)
    # The mark is a letter, so a text could have it.
    return _PACKET_MARK * _PACKETS_READ in marks and not head.isascii()


def _count_pages(path: Path) -> int:
    try:
        with opened_file(path) as file:
            return len(pages_in(file))
    except PrivkitError:  # Reading it then says what is wrong.
        return 1


def _moves(path: Path) -> bool:
    try:
        with opened_file(path) as file, opened_picture(file) as image:
            return image.format in ("GIF", *ANIMATED) and getattr(image, "is_animated", False)
    except PrivkitError:  # Reading it as a photo then says what is wrong.
        return False
