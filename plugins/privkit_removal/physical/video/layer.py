"""A window's background as it is pieced together from plates."""

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Pixels
from privkit_removal.physical.video.aligning import Surroundings
from privkit_removal.physical.video.envelopes import bounds_of
from privkit_removal.physical.video.plates import OPAQUE
from privkit_removal.physical.video.source import Source

# Added to every age, or the fill would pulse as each plate goes by.
_YOUNGEST = 3
_FULL, _EMPTY = 0.9, 0.05
_TINY = 1e-20


class Layer:
    """Each source goes under those before it, so a pixel keeps its source from frame to frame."""

    def __init__(self, surroundings: Surroundings) -> None:
        self._surroundings = surroundings
        shape = (surroundings.window.height, surroundings.window.width)
        self.pixels: Pixels = np.zeros((*shape, 3), np.uint8)
        self.cover = np.zeros(shape, np.float32)
        self.age = np.zeros(shape, np.float32)

    @property
    def unfinished(self) -> NDArray[np.bool_]:
        return self.cover < _FULL

    @property
    def empty(self) -> NDArray[np.bool_]:
        return self.cover < _EMPTY

    def add(self, source: Source, wanted: NDArray[np.bool_]) -> bool:
        """False if the source has nothing to give where it is wanted."""
        wanted = wanted & self.unfinished
        if not (wanted.any() and (piece := self._surroundings.align(source, wanted))):
            return False
        part = piece.box.slices
        cover = self.cover[part]
        taken = np.minimum(piece.opacity * np.float32(1 / OPAQUE), 1 - cover) * wanted[part]
        self.pixels[part] = cv2.blendLinear(self.pixels[part], piece.pixels, cover, taken)
        cover += taken
        self.age[part] += (source.age + _YOUNGEST - self.age[part]) * taken / (cover + _TINY)
        return True

    def merge(self, other: "Layer") -> None:
        """Cross-fades, so that what was seen before turns slowly into what is seen afterwards."""
        if not (box := bounds_of(other.cover > 0)).area:
            return
        part = box.slices
        ours, theirs = self._weight(part), other._weight(part)
        share = ours / (ours + theirs + _TINY)
        self.pixels[part] = cv2.blendLinear(self.pixels[part], other.pixels[part], share, 1 - share)
        np.maximum(self.cover, other.cover, out=self.cover)

    def _weight(self, part: tuple[slice, slice]) -> NDArray[np.float32]:
        """Falls with the fourth power of the age, so that mostly one side shows."""
        return np.square(self.cover[part] / np.square(self.age[part] + 1))
