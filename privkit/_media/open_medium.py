"""The right reader and writer for a file and its output's suffix."""

from pathlib import Path

from privkit._media.medium import FileMedium
from privkit._media.photos.formats import WRITTEN
from privkit._media.photos.pages import Pages
from privkit._media.photos.read_photo import decode_page, opened_file, pages_in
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
) -> tuple[FileMedium | Pages, list[str]]:
    """With a notice if the output is of another format because the input's cannot be written."""
    if kind == Kind.SILHOUETTES:
        return open_sequence(source, suffix if suffix in ARRAY_SUFFIXES else ""), []
    own = source.suffix.lower()
    if suffix in VIDEO_WRITTEN:
        from privkit._media.videos.read_video import read_video
        from privkit._media.videos.write_video import VideoMedium

        video, written = read_video(source, progress), VIDEO_WRITTEN[suffix]
        medium = VideoMedium(video, written, progress, keep_audio=keep_audio)
        return medium, [f"Written as {written.name}."] * (own not in VIDEO_WRITTEN)
    notices = [f"Written as {WRITTEN[suffix].name}."] * (own not in WRITTEN)
    if is_video(source):
        return AnimationMedium(read_animation(lambda: source.open("rb")), WRITTEN[suffix]), notices
    with opened_file(source) as file:
        pages = pages_in(file)
        if len(pages) == 1:
            return PhotoMedium(decode_page(file, pages[0]), WRITTEN[suffix]), notices
    if WRITTEN[suffix].name != "TIFF":
        raise PrivkitError(f"It has {len(pages)} pages, so its output must be a .tif file.")
    return Pages(source, pages), notices
