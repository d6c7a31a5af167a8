"""Holds a protector's frames for later passes, without keeping a whole video in memory."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from privkit._media.scratch import Scratch
from privkit._types.clip import Clip, Frame, Pixels
from privkit._types.errors import PrivkitError, describe
from privkit._types.geometry import Box

_TILE = 32


def spool(frames: Iterable[tuple[Frame, Pixels]], original: Clip) -> Clip:
    """Take each frame of `original` with its new pixels, and give a clip of the new ones."""
    store: Iterable[Frame] = (
        [frame.with_pixels(pixels) for frame, pixels in frames]
        if len(original) == 1
        else _Changes(frames, original)
    )
    return original.with_frames(lambda: store)


class _Changes:
    """Only what differs is stored: whole frames would fill a disk with a few minutes of video."""

    def __init__(self, frames: Iterable[tuple[Frame, Pixels]], original: Clip) -> None:
        self._original = original
        self._scratch = Scratch()
        for frame, pixels in frames:
            boxes = _changed_strips(frame.pixels, pixels)
            parts = [np.int32(len(boxes)), boxes, *(pixels[Box(*box).slices] for box in boxes)]
            try:
                self._scratch.file.writelines(part.tobytes() for part in parts)
                self._scratch.file.flush()
            except OSError as error:
                raise PrivkitError(
                    f"Cannot write to the temporary folder: {describe(error)}. "
                    "Set TMPDIR to a folder with more room."
                ) from error

    def __iter__(self) -> Iterator[Frame]:
        file = self._scratch.reader()
        for frame in self._original:
            (count,) = np.frombuffer(file.read(4), np.int32)
            pixels = frame.pixels.copy()
            for box in np.frombuffer(file.read(16 * count), np.int32).reshape(-1, 4):
                strip = pixels[Box(*box).slices]
                strip[:] = np.frombuffer(file.read(strip.size), np.uint8).reshape(strip.shape)
            yield frame.with_pixels(pixels)


def _changed_strips(before: Pixels, after: Pixels) -> NDArray[np.int32]:
    """A box for each run of changed tiles in a row."""
    differs = (before != after).reshape(len(before), -1)
    rows = np.array([differs[top : top + _TILE].any(0) for top in range(0, len(before), _TILE)])
    tiles = np.logical_or.reduceat(rows, np.arange(0, rows.shape[1], 3 * _TILE), axis=1)
    steps = np.diff(tiles.astype(np.int8), axis=1, prepend=0, append=0)
    (tops, lefts), (_, rights) = np.nonzero(steps > 0), np.nonzero(steps < 0)
    return (np.stack([lefts, tops, rights, tops + 1], axis=1) * _TILE).astype(np.int32)
