"""A photo or a video as a clip, for work that saves neither."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from privkit._media.photos.pages import each_page
from privkit._media.photos.read_photo import read_photo
from privkit._media.sorts import is_video
from privkit._types.clip import Clip
from privkit._types.settings import Progress, no_progress


def read_clip(path: str | PathLike[str], progress: Progress = no_progress) -> Clip:
    """The upright frames that protectors get, in whose pixels a plan's boxes are measured."""
    path = Path(path)
    if not is_video(path):
        return Clip.from_array(read_photo(path).seen)
    from privkit._media.videos.read_video import read_video

    return read_video(path, progress).clip


def clips_in(path: Path, progress: Progress = no_progress) -> Iterator[Clip]:
    """One, unless the file has several pages."""
    if is_video(path):
        yield read_clip(path, progress)
    else:
        yield from (Clip.from_array(page.seen) for page in each_page(path))
