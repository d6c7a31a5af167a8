"""Lays crops of people from many frames side by side, so that one pass outlines them all."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Box, Mask, Pixels
from privkit_people.close_ups import Outliner, redrawn

_CONTEXT = 0.08
_GAP = 4
_SIDE = 672
# The longer sides of crops.
_CROPS = (_SIDE // 4, _SIDE // 3)
_MOST_RIM = 0.5


def outline_on_sheets(
    outline: Outliner, frames: Iterable[tuple[Pixels, Sequence[Box]]]
) -> Iterator[list[Mask]]:
    """The masks of each frame."""
    sheet, counts, masks = Sheet(_SIDE), deque[int](), list[Mask]()
    for pixels, boxes in frames:
        counts.append(len(boxes))
        for box in boxes:
            crop = Crop.around(box, pixels, _CROPS)
            if not sheet.add(crop):
                masks += _outline_sheet(outline, sheet)
                sheet = Sheet(_SIDE)
                sheet.add(crop)
        yield from _whole_frames(masks, counts)
    masks += _outline_sheet(outline, sheet) if sheet.cells else []
    yield from _whole_frames(masks, counts)


def _outline_sheet(outline: Outliner, sheet: "Sheet") -> list[Mask]:
    prompts = [crop.prompt(cell) for crop, cell in sheet.cells]
    masks = outline(sheet.pixels, prompts)
    return [
        Mask.filled(crop.person) if _is_background(mask, prompt) else crop.back_in_frame(mask, cell)
        for (crop, cell), mask, prompt in zip(sheet.cells, masks, prompts, strict=True)
    ]


def _is_background(mask: Mask, box: Box) -> bool:
    """Or the whole box. A body touches little of its box's rim."""
    inside = mask.within(box)
    return bool(
        np.concatenate([inside[0], inside[-1], inside[:, 0], inside[:, -1]]).mean() > _MOST_RIM
    )


def _whole_frames(masks: list[Mask], counts: deque[int]) -> Iterator[list[Mask]]:
    """Takes from both the frames whose people are all outlined."""
    while counts and counts[0] <= len(masks):
        yield [masks.pop(0) for _ in range(counts.popleft())]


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

    def back_in_frame(self, mask: Mask, cell: Box) -> Mask:
        size = (self.window.width, self.window.height)
        method = cv2.INTER_AREA if size[0] < cell.width else cv2.INTER_LINEAR

        def resized(part: NDArray[np.bool_]) -> NDArray[np.bool_]:
            levels = Mask(mask.box, part).within(cell).view(np.uint8) * np.uint8(255)
            return np.asarray(cv2.resize(levels, size, interpolation=method) > 127)

        return redrawn(mask, self.window, resized)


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
