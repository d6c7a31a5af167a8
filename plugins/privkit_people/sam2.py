"""Outlines from Segment Anything 2.1, prompted with boxes."""

import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image

from privkit import Box, Mask, Outline, Pixels, Setup
from privkit_people.close_ups import outline_with_close_ups
from privkit_people.sam2_network import STRIDE, Sam2Network
from privkit_people.sheets import outline_on_sheets
from privkit_people.weights import as_image

# A picture keeps its shape, and gets as many pixels as a square of this side.
# The native 1024 costs five times more.
SIDE = 512
_BOXES_PER_BATCH = 8
# A box's longer side in the model's input.
_OUTLINED_FROM = 12

_SURE_LOGIT, _LIKELY_LOGIT, _POSSIBLE_LOGIT = 1.5, 0.0, -1.0
_MIN_QUALITY, _MIN_FILL = 0.6, 0.15
_BOX_SLACK = 0.05

Logits = NDArray[np.float32]


class Sam2:
    outlines_things = True

    def __init__(self, folder: Path, setup: Setup) -> None:
        self._network = Sam2Network(folder, setup.device, setup.fast_dtype)

    def segment(self, pixels: Pixels, boxes: Sequence[Box]) -> list[Mask]:
        return outline_with_close_ups(self._outline, pixels, boxes, SIDE, _OUTLINED_FROM)

    def segment_frames(
        self, frames: Iterable[tuple[Pixels, Sequence[Box]]], *, exact: bool
    ) -> Iterator[list[Mask]]:
        return outline_on_sheets(self._outline, frames)

    def _outline(self, pixels: Pixels, boxes: list[Box]) -> Iterator[Mask]:
        bounds = Box(0, 0, pixels.shape[1], pixels.shape[0])
        height, width = input_size(bounds)
        features = self._network.encode(as_image(pixels, height, width, Image.Resampling.BICUBIC))
        scale = torch.tensor([width / bounds.width, height / bounds.height] * 2)
        for start in range(0, len(boxes), _BOXES_PER_BATCH):
            batch = boxes[start : start + _BOXES_PER_BATCH]
            logits, qualities = self._network.decode(features, torch.tensor(batch) * scale)
            for box, guesses, quality in zip(batch, logits.numpy(), qualities, strict=True):
                yield graded(box, bounds, guesses, float(quality.max()))


def input_size(picture: Box) -> tuple[int, int]:
    stretch = math.sqrt(picture.width / picture.height)
    height, width = (min(max(SIDE * by, 2 * STRIDE), 4 * SIDE) for by in (1 / stretch, stretch))
    return round(height / STRIDE) * STRIDE, round(width / STRIDE) * STRIDE


def graded(box: Box, bounds: Box, guesses: Logits, quality: float) -> Outline:
    """The first guess is the likely one. The whole is all that any guess half believes in."""
    near = box.grown(1 + round(_BOX_SLACK * max(box.width, box.height))).intersection(bounds)
    # Where the model is unsure its logits form a fine check pattern, which closing removes.
    highest = cv2.morphologyEx(guesses.max(axis=0), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    best = _enlarged(guesses[0], near, bounds)
    likely = best > _LIKELY_LOGIT
    whole = likely | (_enlarged(np.asarray(highest, np.float32), near, bounds) > _POSSIBLE_LOGIT)
    if quality < _MIN_QUALITY or whole.sum() < _MIN_FILL * box.area:
        return Outline(near, whole | Mask.filled(box).within(near), likely, np.zeros_like(likely))
    return Outline(near, whole, likely, best > _SURE_LOGIT)


def _enlarged(grid: Logits, part: Box, bounds: Box) -> Logits:
    across, down = grid.shape[1] / bounds.width, grid.shape[0] / bounds.height
    to_grid = np.array(
        [[across, 0, (part.left + 0.5) * across - 0.5], [0, down, (part.top + 0.5) * down - 0.5]]
    )
    flags, size = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (part.width, part.height)
    return np.asarray(
        cv2.warpAffine(grid, to_grid, size, None, flags, cv2.BORDER_REPLICATE), np.float32
    )
