"""Boxes that glide through a video. A box that followed each stride would show the walk."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from privkit._types.geometry import Box

_OUTWARDS = np.array([-1, -1, 1, 1])
# The path is smoothed over this share of `seconds`, which takes out the sway of each step.
_PATH_SHARE = 0.28
_EASING_SECONDS = 0.1


def steady_boxes(
    boxes: Mapping[int, Box], fps: float, *, seconds: float = 0.7, least_width: float = 0.62
) -> dict[int, tuple[float, float, float, float]]:
    """For each frame, the left, top, right and bottom of a steady box that holds the given one.

    A box does not shrink if it would have to grow again within `seconds`, and it is at least
    `least_width` times as wide as it is high. The defaults hide a walk: a step takes less time,
    and nearly every stride fits that width, so a box tells neither its rhythm nor its length.
    The edges are not rounded to pixels, and can lie outside the picture.
    """
    frames, steady = np.array(sorted(boxes), int), {}
    for run in np.split(frames, np.flatnonzero(np.diff(frames) > 1) + 1) if boxes else ():
        edges = _held(np.array([boxes[index] for index in run], float), fps, seconds)
        width, height = (edges[:, 2:] - edges[:, :2]).T
        edges[:, ::2] += np.outer((least_width * height - width).clip(min=0), [-0.5, 0.5])
        for index, (left, top, right, bottom) in zip(run.tolist(), edges.tolist(), strict=True):
            steady[index] = (left, top, right, bottom)
    return steady


def _held(edges: NDArray[np.float64], fps: float, seconds: float) -> NDArray[np.float64]:
    from scipy import ndimage

    sigma = max(_PATH_SHARE * seconds * fps, 0.1)
    # Carried on past both ends, or the path would lag behind someone who enters or leaves.
    room = round(4 * sigma) + 1
    centres = (edges[:, :2] + edges[:, 2:]) / 2
    centres = np.pad(centres, [(room, room), (0, 0)], "reflect", reflect_type="odd")
    path = np.tile(ndimage.gaussian_filter1d(centres, sigma, axis=0)[room:-room], 2)

    bridged, eased = (2 * round(each * fps) + 1 for each in (seconds / 2, _EASING_SECONDS))
    reach = ndimage.grey_closing((edges - path) * _OUTWARDS, (bridged, 1))
    # A mean of maxima over the same window is never below what it stands for.
    reach = ndimage.uniform_filter1d(ndimage.maximum_filter1d(reach, eased, 0), eased, 0)
    return np.asarray(np.maximum(path * _OUTWARDS + reach, edges * _OUTWARDS) * _OUTWARDS)
