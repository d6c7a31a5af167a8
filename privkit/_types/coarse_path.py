"""Where someone goes, so coarsely that neither their steps nor their height show in it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from privkit._types.geometry import Box

# Most of a stride, so that each knot averages the steps away.
_KNOT_SECONDS = 0.8
# Sizes go up by these factors: the usual one, and its change along the path.
_SIZE_STEP, _NEARING_STEP = 2**0.5, 1.08
# In sizes, and in sizes a second.
_PLACE_STEP, _MOVING_FROM = 1 / 8, 0.16
# A camera looks along the ground, so a step towards it moves less in the picture.
_FORESHORTENING = 2.0


class CoarsePath(NamedTuple):
    """Each array has a row for each frame."""

    feet: NDArray[np.float64]
    """x and y, in pixels."""
    size: NDArray[np.float64]
    """About their height in pixels, to within a fifth."""
    heading: NDArray[np.float64]
    """Degrees: 0 is towards the camera, 90 to the left. It holds while they stand."""
    is_moving: NDArray[np.bool_]


def coarse_path(
    boxes: Mapping[int, Box], frames: Sequence[int], fps: float, *, size_step: float = _SIZE_STEP
) -> CoarsePath:
    """From the boxes of a whole body, by frame. Beyond those, the path goes straight on."""
    from scipy.interpolate import PchipInterpolator

    known, at = np.array(sorted(boxes)), np.array(frames, float)
    left, top, right, bottom = np.array([boxes[index] for index in known], float).T
    values = np.column_stack([(left + right) / 2, bottom, np.log(np.maximum(bottom - top, 1))])
    spacing = max(2.0, _KNOT_SECONDS * fps)
    knots = np.linspace(at[0], at[-1] + 1e-6, 2 + int((at[-1] - at[0]) / spacing))
    x, y, nearing = np.array([_fitted(known - knot, values, spacing) for knot in knots]).T

    usual = np.median(values[:, 2])
    size = np.exp(_rounded(usual, np.log(size_step)))
    nearing = _rounded(nearing - usual, np.log(_NEARING_STEP)).clip(-1.5, 1.5)
    places = _rounded(np.column_stack([x, y]), _PLACE_STEP * size * np.array([1, 0.5]))
    curve = PchipInterpolator(knots, np.column_stack([places, nearing]))
    before, after = ((at + side * spacing / 2).clip(knots[0], knots[-1]) for side in (-1, 1))
    across, down, nearer = ((curve(after) - curve(before)) * fps / (after - before)[:, None]).T
    sizes = size * np.exp(curve(at)[:, 2])
    towards = _FORESHORTENING * down / sizes + nearer
    is_moving = np.hypot(across / sizes, towards) >= _MOVING_FROM
    heading = np.zeros(len(at))
    if is_moving.any():
        angles = np.unwrap(np.arctan2(-across / sizes, towards)[is_moving])
        heading = np.degrees(np.interp(at, at[is_moving], angles))
    return CoarsePath(curve(at)[:, :2], sizes, heading, is_moving)


def _fitted(offsets: NDArray[np.float64], values: NDArray[np.float64], reach: float) -> list[float]:
    """The value at offset 0 of a line through the nearest frames."""
    near = np.argsort(np.abs(offsets), kind="stable")[: max(2, round(1.4 * reach))]
    return list(np.polyfit(offsets[near], values[near], min(1, len(near) - 1))[-1])


def _rounded(values: Any, step: Any) -> Any:
    return np.round(values / step) * step
