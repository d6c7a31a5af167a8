"""Holds a protector's frames for later passes, without keeping a whole video in memory."""

import tempfile
import weakref
from collections.abc import Iterable, Iterator

import numpy as np

from privkit._types.clip import Clip, Frame


def spool(frames: Iterable[Frame], like: Clip) -> Clip:
    """Take all of `frames`, which have the size and count of `like`, as a clip."""
    store = list(frames) if len(like) == 1 else _FrameFile(frames, (like.height, like.width, 3))
    return Clip(
        lambda: store, kind=like.kind, width=like.width, height=like.height, length=len(like)
    )


class _FrameFile:
    def __init__(self, frames: Iterable[Frame], shape: tuple[int, int, int]) -> None:
        # It has no name, so not even a killed process leaves pixels behind.
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._shape = shape
        self._times: list[float] = []
        for frame in frames:
            self._file.write(frame.pixels.tobytes())
            self._times.append(frame.time)

    def __iter__(self) -> Iterator[Frame]:
        for index, time in enumerate(self._times):
            pixels = np.empty(self._shape, np.uint8)
            # Several passes may be under way at once.
            self._file.seek(index * pixels.nbytes)
            self._file.readinto(pixels.data)
            yield Frame(pixels, index, time)
