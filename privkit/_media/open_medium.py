"""The right reader and writer for a file and its output's suffix."""

from pathlib import Path

from privkit._media.medium import FileMedium
from privkit._media.photos.formats import WRITTEN
from privkit._media.photos.pages import Pages
from privkit._media.photos.read_photo import opened_file, pages_in, read_photo
from privkit._media.photos.write_photo import PhotoMedium
from privkit._media.sequences.find_sequences import ARRAY_SUFFIXES
from privkit._media.sequences.read_sequence import open_sequence
from privkit._media.sorts import is_video
from privkit._media.videos.animation import AnimationMedium, read_animation
from privkit._media.videos.formats import VIDEO_WRITTEN
from privkit._types.clip import Kind
from privkit._types.errors import PrivkitError
from privkit._types.settings import Progress


def open_medium(
    source: Path, suffix: str, kind: Kind | None, progress: Progress, *, keep_audio: bool
) -> FileMedium:
    if kind == Kind.SILHOUETTES:
        return open_sequence(source, suffix if suffix in ARRAY_SUFFIXES else "")
    if suffix in VIDEO_WRITTEN:
        from privkit._media.videos.read_video import read_video
        from privkit._media.videos.write_video import VideoMedium

        video = read_video(source, progress)
        return VideoMedium(video, VIDEO_WRITTEN[suffix], progress, keep_audio=keep_audio)
    if is_video(source):
        return AnimationMedium(read_animation(lambda: source.open("rb")), WRITTEN[suffix])
    return PhotoMedium(read_photo(source), WRITTEN[suffix])


def open_pages(source: Path, suffix: str) -> Pages | None:
    """None for anything but a picture file of several pages."""
    if suffix in VIDEO_WRITTEN or is_video(source):
        return None
    with opened_file(source) as file:
        pages = pages_in(file)
    if len(pages) == 1:
        return None
    if WRITTEN[suffix].name != "TIFF":
        raise PrivkitError(f"It has {len(pages)} pages, so its output must be a .tif file.")
    return Pages(source, pages)


def conversion_notices(source: Path, suffix: str) -> list[str]:
    """If the output is of another format because the input's cannot be written."""
    formats = VIDEO_WRITTEN if suffix in VIDEO_WRITTEN else WRITTEN
    is_converted = suffix in formats and source.suffix.lower() not in formats
    return [f"Written as {formats[suffix].name}."] if is_converted else []
