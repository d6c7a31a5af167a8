"""Holds a protector's frames for later passes, without keeping a whole video in memory."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from privkit._media.scratch import Scratch
from privkit._types.clip import Clip, Frame, Pixels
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
    """Only what differs is stored, and packed: whole frames would fill a disk in minutes."""

    def __init__(self, frames: Iterable[tuple[Frame, Pixels]], original: Clip) -> None:
        self._original = original
        self._scratch = Scratch()
        for frame, pixels in frames:
            boxes = _changed_strips(frame.pixels, pixels)
            places = [Box(*box).slices for box in boxes]
            strips = [_packed(frame.pixels[place], pixels[place]) for place in places]
            index = np.column_stack([boxes, list(map(len, strips))]).astype(np.int32)
            self._scratch.file.write(b"".join([len(index).to_bytes(4), index.tobytes(), *strips]))

    def __iter__(self) -> Iterator[Frame]:
        import cv2

        file = self._scratch.reader()
        for frame in self._original:
            index = np.frombuffer(file.read(20 * int.from_bytes(file.read(4))), np.int32)
            pixels = frame.pixels.copy()
            for *box, size in index.reshape(-1, 5):
                layer = cv2.imdecode(np.frombuffer(file.read(size), np.uint8), cv2.IMREAD_UNCHANGED)
                assert layer is not None
                colours, opacity = cv2.cvtColor(layer, cv2.COLOR_RGBA2RGB), layer[..., 3]
                cv2.copyTo(colours, opacity, pixels[Box(*box).slices])
            yield frame.with_pixels(pixels)


def _packed(before: Pixels, after: Pixels) -> bytes:
    """A PNG that is clear where nothing changed, so that a flat cover takes next to no room."""
    import cv2

    changed = cv2.bitwise_not(cv2.inRange(cv2.absdiff(before, after), (0, 0, 0), (0, 0, 0)))
    layer = cv2.copyTo(cv2.cvtColor(after, cv2.COLOR_RGB2RGBA), changed)
    return cv2.imencode(".png", layer)[1].tobytes()


def _changed_strips(before: Pixels, after: Pixels) -> NDArray[np.int32]:
    """A box for each run of changed tiles in a row."""
    differs = (before != after).reshape(len(before), -1)
    rows = np.array([differs[top : top + _TILE].any(0) for top in range(0, len(before), _TILE)])
    tiles = np.logical_or.reduceat(rows, np.arange(0, rows.shape[1], 3 * _TILE), axis=1)
    steps = np.diff(tiles.astype(np.int8), axis=1, prepend=0, append=0)
    (tops, lefts), (_, rights) = np.nonzero(steps > 0), np.nonzero(steps < 0)
    return (np.stack([lefts, tops, rights, tops + 1], axis=1) * _TILE).astype(np.int32)
