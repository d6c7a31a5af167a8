"""A photo or a video as a clip, for work that saves neither."""

from pathlib import Path

from privkit._media.read_photo import read_photo
from privkit._media.sorts import is_video
from privkit._types.clip import Clip
from privkit._types.settings import Progress, no_progress


def read_clip(path: Path, progress: Progress = no_progress) -> Clip:
    if not is_video(path):
        return Clip.from_array(read_photo(path).pixels)
    from privkit._media.read_video import read_video

    return read_video(path, progress).clip
