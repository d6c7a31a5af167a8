"""Gives a fill that was made at a small size the fine texture of the photo around it."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from privkit import Pixels

# In pixels of the small picture.
_PATCH, _STRIDE = 8, 6
_SOURCE_STRIDE = 2
# Enlarging reads this far around a patch.
_CUBIC_REACH = 2
_BATCH = 256

Corners = NDArray[np.intp]
"""Patches' rows and columns."""


def enlarge_with_detail(
    small: Pixels, made_up: NDArray[np.bool_], known: Pixels, hole: NDArray[np.bool_]
) -> Pixels:
    """Each patch of the fill takes what shrinking cost the real patch that is most like it."""
    height, width = hole.shape
    smooth = np.asarray(cv2.resize(small, (width, height), interpolation=cv2.INTER_CUBIC), np.uint8)
    if min(made_up.shape) < _PATCH:
        return smooth
    small_hole = cv2.resize(
        hole.astype(np.float32), made_up.shape[::-1], interpolation=cv2.INTER_AREA
    )
    tainted = cv2.dilate(made_up.view(np.uint8), np.ones((2 * _CUBIC_REACH + 1,) * 2, np.uint8))
    sources = _corners(tainted > 0, _SOURCE_STRIDE, touching=False)
    targets = _corners(small_hole > 0, _STRIDE, touching=True)
    if not len(sources):
        return smooth

    scale = np.divide(hole.shape, made_up.shape)
    span = np.minimum(np.ceil(_PATCH * scale).astype(int), hole.shape)
    taper = np.outer(*(np.hanning(side + 2)[1:-1] for side in span)).astype(np.float32)[..., None]
    detail = np.zeros((height, width, 3), np.float32)
    energy = np.full((height, width, 1), 1e-12, np.float32)

    def place(corner: Corners) -> tuple[slice, slice]:
        top, left = np.minimum((corner * scale).round().astype(int), hole.shape - span)
        return np.s_[top : top + span[0], left : left + span[1]]

    for target, source in zip(targets, _most_alike(small, targets, sources), strict=True):
        here, there = place(target), place(source)
        detail[here] += taper * (known[there].astype(np.float32) - smooth[there])
        energy[here] += taper**2
    # Unrelated textures cancel when averaged, so they are added by their energy.
    detail /= np.sqrt(energy, out=energy)
    detail += smooth
    return detail.round(out=detail).clip(0, 255, out=detail).astype(np.uint8)


def _corners(marked: NDArray[np.bool_], stride: int, *, touching: bool) -> Corners:
    """The patches on a grid that touch a marked pixel, or else those that touch none."""
    touches = sliding_window_view(marked, (_PATCH, _PATCH)).any(axis=(2, 3))
    on_grid = np.zeros_like(touches)
    on_grid[np.ix_(*([*range(0, side, stride), side - 1] for side in touches.shape))] = True
    return np.argwhere(on_grid & (touches == touching))


def _most_alike(picture: Pixels, targets: Corners, sources: Corners) -> Corners:
    patches = sliding_window_view(picture, (_PATCH, _PATCH), axis=(0, 1))
    wanted, offered = (
        patches[rows, columns].reshape(len(rows), -1).astype(np.float32) - 128
        for rows, columns in (targets.T, sources.T)
    )
    half_norms = (offered**2).sum(axis=1) / 2
    best = [
        (half_norms - wanted[start : start + _BATCH] @ offered.T).argmin(axis=1)
        for start in range(0, len(wanted), _BATCH)
    ]
    return sources.take(np.concatenate(best), axis=0)
