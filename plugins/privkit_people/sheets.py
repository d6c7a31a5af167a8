"""Lays crops of people from many frames side by side, so that one pass outlines them all."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Box, Mask, Pixels

_CONTEXT = 0.08
_GAP = 4


@dataclass(frozen=True, eq=False)
class Crop:
    person: Box
    window: Box
    """The part of the frame that `pixels` show."""
    pixels: Pixels

    @classmethod
    def around(cls, person: Box, frame: Pixels, sides: tuple[int, ...]) -> "Crop":
        """Its longer side is the first of `sides` that loses no detail, or else the last."""
        bounds = Box(0, 0, frame.shape[1], frame.shape[0])
        window = person.grown(1 + round(_CONTEXT * max(person.width, person.height)))
        window = window.intersection(bounds)
        longer = max(window.width, window.height)
        scale = (next((side for side in sides if side >= longer), sides[-1]) - _GAP) / longer
        size = [max(1, round(side * scale)) for side in (window.width, window.height)]
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
        pixels = cv2.resize(frame[window.slices], size, interpolation=method)
        return cls(person, window, np.asarray(pixels, np.uint8))

    def prompt(self, cell: Box) -> Box:
        """The person's box on the sheet."""
        scale = np.tile([cell.width / self.window.width, cell.height / self.window.height], 2)
        inside = np.multiply(self.person.moved(-self.window.left, -self.window.top), scale)
        return Box.around(*inside).moved(cell.left, cell.top)

    def back_in_frame(self, inside: NDArray[np.bool_]) -> Mask:
        size, levels = (
            (self.window.width, self.window.height),
            inside.view(np.uint8) * np.uint8(255),
        )
        method = cv2.INTER_AREA if size[0] < inside.shape[1] else cv2.INTER_LINEAR
        return Mask(self.window, cv2.resize(levels, size, interpolation=method) > 127)


class Sheet:
    """Filled row by row."""

    def __init__(self, side: int) -> None:
        self.pixels = np.zeros((side, side, 3), np.uint8)
        self.cells: list[tuple[Crop, Box]] = []
        self._side = side

    def add(self, crop: Crop) -> bool:
        """False if there is no room."""
        height, width = crop.pixels.shape[:2]
        last = self.cells[-1][1] if self.cells else Box(0, 0, -_GAP, 0)
        cell = Box(0, 0, width, height).moved(last.right + _GAP, last.top)
        if cell.right > self._side:
            floor = max(each.bottom for _, each in self.cells)
            cell = Box(0, 0, width, height).moved(0, floor + _GAP)
        if cell.bottom > self._side:
            return False
        self.pixels[cell.slices] = crop.pixels
        self.cells.append((crop, cell))
        return True
