"""The steps of the fill: sketch the lines, choose patches from coarse to fine, and stitch them."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Pixels
from privkit_removal.inpainters.patchwork.lines import Floats, Sketch, sketch
from privkit_removal.inpainters.patchwork.matching import Patches
from privkit_removal.inpainters.patchwork.stitching import stitched

# The sketch is made with the hole at most this large, which bounds the time of every step.
_HOLE_PIXELS, _PICTURE_PIXELS = 8_000, 100_000
# The scale against the sketch's, a patch's side, rounds that search the photo, and other rounds.
_LEVELS = ((0.5, 9, 5, 3), (1, 12, 2, 3), (2, 15, 0, 2))
# Brightness and two differences of colour, at right angles. Hue weighs more than in RGB.
_TO_PLANES = np.array([[0.58, 0.58, 0.58], [1.1, 0, -1.1], [0.6, -1.2, 0.6]], np.float32)
# Without it a mean of patches, which is smooth, would attract smooth patches.
_TEXTURE_WEIGHT = 16.0


class Patchwork:
    side = 1024

    def inpaint(
        self, pixels: Pixels, hole: NDArray[np.bool_], seed: int, progress: Callable[[float], None]
    ) -> Pixels:
        if hole.all() or not hole.any():
            return pixels
        colours = np.asarray(cv2.transform(pixels.astype(np.float32), _TO_PLANES), np.float32)
        planes = np.dstack([colours, _texture(colours[..., 0], hole)])
        scale = min(1, (_HOLE_PIXELS / hole.sum()) ** 0.5, (_PICTURE_PIXELS / hole.size) ** 0.5)
        drawn = sketch(*_resized(planes, hole, scale), usual=planes[~hole].mean(axis=0))

        rng, chosen = np.random.default_rng(seed), None
        for done, (zoom, side, searches, rounds) in enumerate(_LEVELS):
            progress(done / len(_LEVELS))
            patches = _patches(planes, hole, drawn, min(1, zoom * scale), side)
            if patches is None:
                continue
            if chosen:
                patches.inherit(chosen)
            for turn in range(searches + rounds):
                patches.improve(rng, search=turn < searches or not (chosen or turn))
            chosen = patches

        full = chosen
        if chosen and chosen.hole.shape != hole.shape:
            side = 2 * round(chosen.side / 2 * len(hole) / len(chosen.hole))
            if full := _patches(colours, hole, drawn, 1, side):
                full.inherit(chosen)
        plain = cv2.resize(drawn.planes[..., :3], hole.shape[::-1])
        fill = stitched(colours, full) if full else plain
        rgb = cv2.transform(fill, np.linalg.inv(_TO_PLANES))
        return np.asarray(rgb.round().clip(0, 255), np.uint8)


def _texture(brightness: Floats, hole: NDArray[np.bool_]) -> Floats:
    """How rough the photo is around each pixel. Streaks along one way do not count."""
    clear = cv2.erode((~hole).astype(np.float32), np.ones((3, 3), np.uint8))
    steps = (np.abs(cv2.Sobel(brightness, -1, *axis, ksize=1)) * clear for axis in ((1, 0), (0, 1)))
    across, down, count = cv2.split(cv2.blur(np.dstack([*steps, clear]), (7, 7)))
    return np.asarray(_TEXTURE_WEIGHT * ((across * down).clip(0) / (count + 1e-3) ** 2) ** 0.25)


def _resized(
    planes: Floats, hole: NDArray[np.bool_], scale: float
) -> tuple[Floats, NDArray[np.bool_]]:
    size = [max(1, round(side * scale)) for side in hole.shape[::-1]]
    small, touched = (
        cv2.resize(each, size, interpolation=cv2.INTER_AREA)
        for each in (planes, hole.astype(np.float32))
    )
    return np.asarray(small, np.float32), touched > 0


def _patches(
    planes: Floats, hole: NDArray[np.bool_], drawn: Sketch, scale: float, side: int
) -> Patches | None:
    """None if the photo has no room for a patch of this size."""
    planes, hole = _resized(planes, hole, scale)
    if min(hole.shape) < side:
        return None
    kind = cv2.INTER_AREA if len(hole) < len(drawn.planes) else cv2.INTER_LINEAR
    guess, across = (cv2.resize(each, hole.shape[::-1], interpolation=kind) for each in drawn)
    planes = np.where(hole[..., None], guess[..., : planes.shape[2]], planes)
    patches = Patches(Sketch(planes, np.asarray(across, np.float32)), hole, side)
    return patches if patches.is_source.any() else None
