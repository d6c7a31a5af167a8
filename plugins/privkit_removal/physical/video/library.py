"""The plates of a clip, and which of them show a frame's background."""

from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np
from numpy.typing import NDArray

from privkit import Frame
from privkit_removal.physical.video.camera import Camera, Matrix
from privkit_removal.physical.video.plates import Plate, blanked, feather, opacity_around
from privkit_removal.physical.video.source import Source

_MAX_SPACING = 6
_MIN_PLATES = 8


class Library:
    def __init__(self, file: IO[bytes], camera: Camera, length: int) -> None:
        self._file, self._camera = file, camera
        self._spacing = min(_MAX_SPACING, max(1, length // _MIN_PLATES))
        self._plates: dict[int, Plate] = {}

    def wants(self, index: int) -> bool:
        return index % self._spacing == 0 or self._camera.is_at_a_cut(index)

    def add(self, frame: Frame, people: NDArray[np.bool_]) -> None:
        pixels, opacity = blanked(frame.pixels, people), opacity_around(people, feather(frame.box))
        self._plates[frame.index] = Plate.append(self._file, frame.box, pixels, opacity)

    def around(self, index: int) -> tuple[Iterator[Source], Iterator[Source]]:
        """The shot's plates up to this frame and after it, nearest first."""

        def sources(frames: Iterable[tuple[int, Matrix]]) -> Iterator[Source]:
            for at, way in frames:
                if at in self._plates:
                    yield Source(self._plates[at], way, abs(at - index))

        return sources(self._camera.before(index)), sources(self._camera.after(index))
