"""The plates of a clip, and which of them show a frame's background."""

from collections.abc import Iterable, Iterator, Sequence
from typing import IO

import numpy as np
from numpy.typing import NDArray

from privkit import CameraMotion, Frame, Person
from privkit_removal.physical.video.places import Places
from privkit_removal.physical.video.plates import Plate, blanked, feather, opacity_around
from privkit_removal.physical.video.source import Source

_MAX_SPACING = 6
_MIN_PLATES = 8


def key_frames(people: Sequence[Person], length: int) -> set[int]:
    """A few a second, and where each person is first and last found, however briefly."""
    keys = set(range(0, length, min(_MAX_SPACING, max(1, length // _MIN_PLATES))))
    for person in people:
        if found := [at for at, seen in person.sightings.items() if seen.basis == "found"]:
            keys |= {min(found), max(found)}
    return keys


class Library:
    def __init__(self, file: IO[bytes], camera: CameraMotion) -> None:
        self._file, self._camera = file, camera
        self.plates: dict[int, Plate] = {}

    def add(self, frame: Frame, places: Places) -> None:
        """What lies between a person and the edge of their wide place is kept, as a last resort."""
        pixels = blanked(frame.pixels, places.closest(frame.index))
        opacity = opacity_around(places.marked(frame.index), feather(frame.box))
        self.plates[frame.index] = Plate.append(self._file, frame.box, pixels, opacity)

    def around(self, index: int) -> tuple[Iterator[Source], Iterator[Source]]:
        """The shot's other plates before this frame and after it, nearest first."""

        def sources(frames: Iterable[tuple[int, NDArray[np.float64]]]) -> Iterator[Source]:
            for at, way in frames:
                if at in self.plates and at != index:
                    yield Source(self.plates[at], way, abs(at - index))

        return sources(self._camera.before(index)), sources(self._camera.after(index))
