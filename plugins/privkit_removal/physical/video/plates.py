"""Plates: pictures of the background with people blanked out, kept on disk to bound memory."""

import os
from dataclasses import dataclass, field
from typing import IO

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Box, Pixels

OPAQUE = 255
# The soft edge, as a share of the frame's longer side.
_FEATHER = 0.008
_MIN_FEATHER_PIXELS = 3
# Resampling reads this far around a pixel.
_CUBIC_REACH = 2
_BLANKING_CELLS = 48

Plane = NDArray[np.uint8]


@dataclass(frozen=True)
class Plate:
    """Colours, and an opacity that falls to nothing around people."""

    file: IO[bytes]
    start: int
    box: Box
    """Its place in the frame that it was made for."""
    wiped: list[Box] = field(default_factory=list)

    @classmethod
    def append(cls, file: IO[bytes], box: Box, pixels: Pixels, opacity: Plane) -> "Plate":
        plate = cls(file, file.seek(0, os.SEEK_END), box)
        file.write(opacity.tobytes())
        file.write(pixels.tobytes())
        return plate

    def blank(self, marked: NDArray[np.bool_]) -> None:
        opacity = np.minimum(self.opacity(self.box), opacity_around(marked, feather(self.box)))
        self.file.seek(self.start)
        self.file.write(opacity.tobytes())

    def wipe(self, marked: NDArray[np.bool_]) -> None:
        """Unlike a blank, this holds when the plate's own pixels are the last resort."""
        self.wiped.append(bounds_of(marked))

    def opacity(self, part: Box) -> Plane:
        return self._read(self.start, part, 1)[..., 0]

    def pixels(self, part: Box) -> Pixels:
        return self._read(self.start + self.box.area, part, 3)

    def _read(self, start: int, part: Box, channels: int) -> Plane:
        # Not a memory map, whose pages would count as the process's memory.
        row = self.box.width * channels
        self.file.seek(start + (part.top - self.box.top) * row)
        rows = np.frombuffer(self.file.read(part.height * row), np.uint8)
        columns = slice(part.left - self.box.left, part.right - self.box.left)
        return rows.reshape(part.height, self.box.width, channels)[:, columns]


def bounds_of(marked: NDArray[np.bool_]) -> Box:
    left, top, width, height = cv2.boundingRect(marked.view(np.uint8))
    return Box(left, top, left + width, top + height)


def feather(bounds: Box) -> int:
    return max(_MIN_FEATHER_PIXELS, round(_FEATHER * max(bounds.width, bounds.height)))


def opacity_around(marked: NDArray[np.bool_], width: int) -> Plane:
    distance = cv2.distanceTransform((~marked).view(np.uint8), cv2.DIST_L2, 3)
    ramp = (distance - _CUBIC_REACH).clip(0, width)
    return np.asarray(cv2.convertScaleAbs(ramp, alpha=OPAQUE / width), np.uint8)


def blanked(pixels: Pixels, marked: NDArray[np.bool_]) -> Pixels:
    """The marked pixels become a wash of those around them. Black's edge would mislead tracking."""
    height, width = marked.shape
    cell = max(1, max(height, width) / _BLANKING_CELLS)
    grid = (max(2, round(width / cell)), max(2, round(height / cell)))
    clean = cv2.bitwise_and(pixels, pixels, mask=(~marked).view(np.uint8))
    touched = cv2.resize(marked.astype(np.float32), grid, interpolation=cv2.INTER_AREA) > 0
    small = cv2.resize(clean, grid, interpolation=cv2.INTER_AREA)
    wash = cv2.resize(
        cv2.inpaint(small, touched.view(np.uint8), 2, cv2.INPAINT_NS), (width, height)
    )
    return np.asarray(cv2.copyTo(wash, marked.view(np.uint8), clean), np.uint8)
