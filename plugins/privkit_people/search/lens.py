"""A detector, and the sizes at which it sees well."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from privkit import Box, Pixels, Sighting

Look = Callable[[Pixels, float, float], Sequence[Sighting]]
"""Takes a picture, a zoom relative to the detector's usual input size, and a score threshold."""


@dataclass(frozen=True)
class Lens:
    """Each size is the longer side of the detector's input, for a photo of 4 by 3."""

    look: Look
    usual_side: int
    glance_side: int
    """Enough to tell which way up a photo is."""
    longest_side: int

    def at(self, pixels: Pixels, side: float, threshold: float) -> Sequence[Sighting]:
        return self.look(pixels, min(side, self.longest_side) / self.usual_side, threshold)


def bounds(pixels: Pixels) -> Box:
    return Box(0, 0, pixels.shape[1], pixels.shape[0])


def longer_side(box: Box) -> int:
    return max(box.width, box.height)


def mapped(finds: Iterable[Sighting], to_picture: Callable[[Box], Box]) -> list[Sighting]:
    return [
        Sighting(to_picture(find.box), find.score, carried=tuple(map(to_picture, find.carried)))
        for find in finds
    ]
