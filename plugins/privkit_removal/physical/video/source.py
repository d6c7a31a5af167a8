"""A plate as it is seen from the frame that is being filled."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Box, CameraMotion, Pixels
from privkit_removal.physical.video.plates import Plane, Plate

_UNMOVED_PIXELS = 0.01
_RESAMPLING_REACH = 3

Floats = NDArray[np.float32]
Matrix = NDArray[np.float64]


@dataclass(frozen=True)
class Source:
    """Boxes and places are in the frame's coordinates. A `step` of 2 gives half the size."""

    plate: Plate
    way: Matrix
    """From the frame to the plate."""
    age: int = 0
    """How many frames lie between the two."""

    def is_unmoved(self, box: Box) -> bool:
        return CameraMotion.travel(self.way, box) < _UNMOVED_PIXELS

    def opacity(self, box: Box, step: int = 1) -> Plane | None:
        """None if the plate shows nothing of the box."""
        part = self._part_for(box)
        if not part.area:
            return None
        return self._warp(self.plate.opacity(part)[::step, ::step], part, box, step, border=0)

    def pixels(self, box: Box, step: int = 1) -> Pixels:
        part = self._part_for(box)
        small = shrunk(self.plate.pixels(part), step)
        return self._warp(small, part, box, step, border=cv2.BORDER_REPLICATE)

    def carry(self, places: Floats) -> Floats:
        """Where in the plate a grid of places lies."""
        return np.asarray(cv2.perspectiveTransform(places, self.way), np.float32)

    def sample(self, across: Floats, down: Floats) -> tuple[Pixels, Plane]:
        """Colours and opacity at places in the plate's own coordinates."""
        reached = Box.around(across.min(), down.min(), across.max(), down.max())
        part = reached.grown(_RESAMPLING_REACH).intersection(self.plate.box)
        if not part.area:
            return np.zeros((*across.shape, 3), np.uint8), np.zeros(across.shape, np.uint8)
        across, down = across - part.left, down - part.top
        pixels = cv2.remap(
            self.plate.pixels(part), across, down, cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE
        )
        opacity = cv2.remap(self.plate.opacity(part), across, down, cv2.INTER_LINEAR)
        return np.asarray(pixels, np.uint8), np.asarray(opacity, np.uint8)

    def _part_for(self, box: Box) -> Box:
        there = box if self.is_unmoved(box) else CameraMotion.footprint(self.way, box)
        return there.intersection(self.plate.box) if there else Box(0, 0, 0, 0)

    def _warp(self, picture: Plane, part: Box, box: Box, step: int, *, border: int) -> Plane:
        if part == box and self.is_unmoved(box):
            return picture
        way = np.linalg.solve(_into_frame(part, step), self.way @ _into_frame(box, step))
        size = (-(-box.width // step), -(-box.height // step))
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        warped = cv2.warpPerspective(picture, way, size, flags=flags, borderMode=border)
        return np.asarray(warped, np.uint8)


def shrunk(pixels: Pixels, step: int) -> Pixels:
    """Like `pixels[::step, ::step]` for a power of two, without aliasing."""
    return pixels if step == 1 else shrunk(np.asarray(cv2.pyrDown(pixels), np.uint8), step // 2)


def _into_frame(box: Box, step: int) -> Matrix:
    return np.array([[step, 0, box.left], [0, step, box.top], [0, 0, 1]], np.float64)
