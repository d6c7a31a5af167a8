"""A window's background as it is pieced together from plates."""

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Pixels
from privkit_removal.physical.video.aligning import Surroundings
from privkit_removal.physical.video.plates import OPAQUE
from privkit_removal.physical.video.source import Source

_FULL, _EMPTY = 0.9, 0.05
# How far around a gap the pixels that close it are read.
_CLOSING_REACH = 8


class Layer:
    def __init__(self, surroundings: Surroundings) -> None:
        self._surroundings = surroundings
        shape = (surroundings.window.height, surroundings.window.width)
        self.pixels: Pixels = np.zeros((*shape, 3), np.uint8)
        self._cover = np.zeros(shape, np.float32)

    @property
    def empty(self) -> NDArray[np.bool_]:
        return self._cover < _EMPTY

    def add(self, source: Source, wanted: NDArray[np.bool_]) -> bool:
        """Lays it under the sources before it. False if it has nothing where it is wanted."""
        wanted = wanted & (self._cover < _FULL)
        if not (wanted.any() and (piece := self._surroundings.align(source, wanted))):
            return False
        part = piece.box.slices
        cover = self._cover[part]
        taken = np.minimum(piece.opacity * np.float32(1 / OPAQUE), 1 - cover) * wanted[part]
        self.pixels[part] = cv2.blendLinear(self.pixels[part], piece.pixels, cover, taken)
        cover += taken
        return True

    def fade_to(self, other: "Layer", share: float) -> None:
        """Where only one of the two has anything, that one shows."""
        ours, theirs = self._cover * np.float32(1 - share), other._cover * np.float32(share)
        self.pixels[:] = cv2.blendLinear(self.pixels, other.pixels, ours, theirs)
        np.maximum(self._cover, other._cover, out=self._cover)

    def closed(self, slivers: NDArray[np.bool_]) -> Pixels:
        """The pixels, with thin gaps smeared shut."""
        if not slivers.any():
            return self.pixels
        near = cv2.dilate(slivers.view(np.uint8), np.ones((2 * _CLOSING_REACH + 1,) * 2, np.uint8))
        return np.asarray(cv2.inpaint(self.pixels, near * self.empty, 2, cv2.INPAINT_NS), np.uint8)
