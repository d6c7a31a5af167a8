"""One person's walk as a silhouette clip, and where each of its frames lies in the video."""

import zlib
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from privkit import Box, Clip, Frame, Kind, Mask, Person
from privkit_gait.silhouettes.alignment import Masks
from privkit_gait.silhouettes.figure import figure_in

# Room for a changed walk to reach further, as a share of the person's height.
_ROOM = 0.1
_HELD_FRAMES = 3
# Vivid, since the audit reads the silhouettes back from the saved video by their colour.
_COLOURS = ((0, 200, 255), (255, 60, 200), (255, 220, 0), (150, 70, 255), (0, 255, 150))


def colour_of(person: Person) -> tuple[int, int, int]:
    return _COLOURS[(person.number - 1) % len(_COLOURS)]


class Window:
    """A window of one size that moves with the person, in the frames that have their outline."""

    def __init__(self, person: Person) -> None:
        self._outlines = {
            index: seen.mask
            for index, seen in person.sightings.items()
            if seen.basis != "assumed" and seen.mask and not seen.mask.pixels.all()
        }
        # A silhouette that skipped a frame would blink.
        for before, after in pairwise(sorted(self._outlines)):
            if after - before <= _HELD_FRAMES + 1:
                self._outlines |= dict.fromkeys(range(before + 1, after), self._outlines[before])
        self._outlines = dict(sorted(self._outlines.items()))
        boxes = [mask.box for mask in self._outlines.values()] or [Box(0, 0, 1, 1)]
        width, height = max(box.width for box in boxes), max(box.height for box in boxes)
        room = 2 + round(_ROOM * height)
        self._size = Box(0, 0, width, height).grown(room)
        self.places = {
            index: self._size.moved((mask.box.left + mask.box.right - width) // 2, mask.box.top)
            for index, mask in self._outlines.items()
        }

    def source(self) -> Clip:
        bodies = (mask.within(self.places[index]) for index, mask in self._outlines.items())
        return unpacked([pack(figure_in(body) > 0) for body in bodies], self._size)

    def placed(self, walk: Clip) -> Iterator[tuple[int, Mask]]:
        """Each frame of a clip like `source`, with its frame in the video."""
        for (index, window), frame in zip(self.places.items(), walk, strict=True):
            yield index, Mask(window, frame.pixels[..., 0] > 127)


def pack(body: Masks) -> bytes:
    return zlib.compress((body * np.uint8(255)).tobytes(), 1)


def unpacked(packed: list[bytes], size: Box) -> Clip:
    height, width = size.height, size.width

    def frames() -> Iterator[Frame]:
        for index, data in enumerate(packed):
            levels = np.frombuffer(zlib.decompress(data), np.uint8).reshape(height, width, 1)
            yield Frame(np.broadcast_to(levels, (height, width, 3)), index)

    return Clip(frames, kind=Kind.SILHOUETTES, width=width, height=height, length=len(packed))
