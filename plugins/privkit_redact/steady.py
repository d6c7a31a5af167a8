"""Boxes that glide through a video. A box that followed each stride would show the walk."""

from collections.abc import Mapping

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, uniform_filter1d

from privkit import Box

_PATH_SECONDS = 0.12


def steadied(boxes: Mapping[int, Box], fps: float, seconds: float) -> dict[int, Box]:
    """Each holds the box that it stands for. Its size is the largest within `seconds` each way."""
    frames, steady = np.array(sorted(boxes)), {}
    for run in np.split(frames, np.flatnonzero(np.diff(frames) > 1) + 1):
        edges = np.array([boxes[index] for index in run], float)
        sigma, window = _PATH_SECONDS * fps, 2 * round(seconds * fps) + 1
        # Carried on past both ends, or the path would lag behind someone who enters or leaves.
        room = round(4 * sigma) + 1
        centres = (edges[:, :2] + edges[:, 2:]) / 2
        centres = np.pad(centres, [(room, room), (0, 0)], "reflect", reflect_type="odd")
        path = np.tile(gaussian_filter1d(centres, sigma, axis=0)[room:-room], 2)
        outwards = np.array([-1, -1, 1, 1])
        reach = maximum_filter1d((edges - path) * outwards, window, axis=0)
        smooth = path + uniform_filter1d(reach, window, axis=0) * outwards
        for index, box in zip(run.tolist(), smooth.round().astype(int).tolist(), strict=True):
            steady[index] = Box(*box).union(boxes[index])
    return steady
