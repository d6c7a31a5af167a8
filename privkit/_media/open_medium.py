"""The right reader and writer for a file and its output's suffix."""

from pathlib import Path

from privkit._media.labels.labels import Labels
from privkit._media.medium import FileMedium
from privkit._media.photos.formats import WRITTEN
from privkit._media.photos.pages import Pages
from privkit._media.photos.read_photo import read_photo
from privkit._media.photos.write_photo import PhotoMedium
from privkit._media.sequences.find_sequences import ARRAY_SUFFIXES
from privkit._media.sequences.read_sequence import open_sequence
from privkit._media.sorts import is_video
from privkit._media.videos.animation import AnimationMedium, read_animation
from privkit._media.videos.formats import VIDEO_WRITTEN
from privkit._types.clip import Kind
from privkit._types.errors import PrivkitError
from privkit._types.settings import Progress, Settings


def open_medium(
    source: Path, suffix: str, kind: Kind | None, progress: Progress, settings: Settings
) -> FileMedium:
    if kind == Kind.SILHOUETTES:
        return open_sequence(source, suffix if suffix in ARRAY_SUFFIXES else "")
    if suffix in VIDEO_WRITTEN:
        from privkit._media.videos.read_video import read_video
        from privkit._media.videos.write_video import VideoMedium

        video, labels = read_video(source, progress), Labels.of(source, settings)
        written, keep_audio = VIDEO_WRITTEN[suffix], settings.keep_audio
        return VideoMedium(video, written, progress, keep_audio=keep_audio, labels=labels)
    if is_video(source):
        animation = read_animation(lambda: source.open("rb"))
        return AnimationMedium(animation, WRITTEN[suffix], Labels.of(source, settings))
    return PhotoMedium(read_photo(source), WRITTEN[suffix], Labels.of(source, settings))


def open_pages(source: Path, suffix: str, settings: Settings) -> Pages:
    pages = Pages(source, Labels.of(source, settings))
    if WRITTEN[suffix].name != "TIFF":
        raise PrivkitError(f"It has {len(pages)} pages, so its output must be a .tif file.")
    return pages


def conversion_notices(source: Path, suffix: str) -> list[str]:
    """If the output is of another format because the input's cannot be written."""
    formats = VIDEO_WRITTEN if suffix in VIDEO_WRITTEN else WRITTEN
    is_converted = suffix in formats and source.suffix.lower() not in formats
    return [f"Written as {formats[suffix].name}."] if is_converted else []
