"""Lays the chosen patches at full size: sharp, and without a step where two of them meet."""

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit_removal.inpainters.patchwork.lines import Floats
from privkit_removal.inpainters.patchwork.matching import Patches

# Where patches overlap, the taper to this power decides whose fine detail shows.
_CRISPNESS = 3
# Coarser detail than this share of a patch is blended.
_BLENDED_FROM = 0.12


def stitched(colours: Floats, patches: Patches) -> Floats:
    """`colours` has the size of the patches' picture, and anything in its hole."""
    side, hole = patches.side, patches.hole
    taper = np.outer(*[np.hanning(side + 2)[1:-1]] * 2).astype(np.float32)[..., None]
    crisp_taper = taper**_CRISPNESS + taper * 1e-6
    weighted = np.dstack([colours, np.ones(hole.shape, np.float32)])
    agreed = patches.planes[..., :3]
    soft, crisp = np.zeros_like(weighted), np.zeros_like(weighted)
    sources = patches.corners + patches.shifts
    for (top, left), (row, column) in zip(patches.corners.tolist(), sources.tolist(), strict=True):
        patch = weighted[row : row + side, column : column + side]
        soft[top : top + side, left : left + side] += patch * taper
        apart = patch[..., :3] - agreed[top : top + side, left : left + side]
        misfit = cv2.blur(np.einsum("yxc,yxc->yx", apart, apart), (5, 5))[..., None] / 100 + 1
        crisp[top : top + side, left : left + side] += patch * (crisp_taper / misfit**2)
    laid = soft[..., 3] > 0
    soft, crisp = (each[..., :3] / (each[..., 3:] + 1e-30) for each in (soft, crisp))
    fill = crisp + cv2.GaussianBlur(soft - crisp, (0, 0), _BLENDED_FROM * side)

    # The patches reach past the hole, where it shows how far off they are.
    rim = (cv2.dilate(hole.view(np.uint8), np.ones((5, 5), np.uint8)) > hole) & laid
    fill += spread(colours - fill, rim)
    return np.where(hole[..., None], fill, colours)


def spread(values: Floats, given: NDArray[np.bool_]) -> Floats:
    """A smooth surface through the given values, like a skin stretched over them."""
    weights = given.astype(np.float32)[..., None]
    return _pushed_and_pulled(np.dstack([values * weights, weights]))


def _pushed_and_pulled(weighted: Floats) -> Floats:
    height, width = weighted.shape[:2]
    if max(height, width) == 1:
        return np.asarray(weighted[..., :-1] / (weighted[..., -1:] + 1e-20))
    coarse = _pushed_and_pulled(np.asarray(cv2.pyrDown(weighted) * 2, np.float32))
    guess = cv2.pyrUp(coarse, dstsize=(width, height))
    trust = weighted[..., -1:]
    return np.asarray((weighted[..., :-1] + guess * (1 - trust).clip(0)) / trust.clip(1))
