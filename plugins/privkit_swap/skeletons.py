"""A person's landmarks as the skeleton that the pose ControlNet was trained on."""

import colorsys
from collections.abc import Iterable

import cv2
import numpy as np

from privkit import Box, Landmarks, Pixels

# For each of OpenPose's 18 joints, the landmarks whose middle it is.
_JOINTS = [
    [0],
    [11, 12],
    *([n] for n in (12, 14, 16, 11, 13, 15, 24, 26, 28, 23, 25, 27, 5, 2, 8, 7)),
]
_BONES = (
    *((1, 2), (1, 5), (2, 3), (3, 4), (5, 6), (6, 7), (1, 8), (8, 9), (9, 10)),
    *((1, 11), (11, 12), (12, 13), (1, 0), (0, 14), (14, 16), (0, 15), (15, 17)),
)
_COLOURS = [255 * np.array(colorsys.hsv_to_rgb(n / 18, 1, 1)) for n in range(18)]
_BONE_BRIGHTNESS = 0.6
# Of the distance from neck to nose. Eyes and ears on so coarse a grid lose their proportions.
_HEAD_GRID = 1 / 6


def draw_skeletons(people: Iterable[Landmarks], window: Box, size: tuple[int, int]) -> Pixels:
    """The window of the frame, at the given width and height."""
    canvas, radius = np.zeros((size[1], size[0], 3), np.uint8), max(1, round(min(size) / 128))
    for body in people:
        places = np.array([body.points[each, :2].mean(axis=0) for each in _JOINTS], float)
        grid = max(1e-3, _HEAD_GRID * float(np.linalg.norm(places[0] - places[1])))
        places[14:] = places[0] + grid * np.round((places[14:] - places[0]) / grid)
        places = (places - window[:2]) * np.divide(size, (window.width, window.height))
        points = [tuple(each) for each in places.round().astype(int).tolist()]
        seen = [body.visibility[each].min() > 0.3 for each in _JOINTS]
        for (start, end), colour in zip(_BONES, _COLOURS, strict=False):
            if seen[start] and seen[end]:
                shade = (_BONE_BRIGHTNESS * colour).tolist()
                cv2.line(canvas, points[start], points[end], shade, 2 * radius)
        for point, colour, is_seen in zip(points, _COLOURS, seen, strict=True):
            if is_seen:
                cv2.circle(canvas, point, radius, colour.tolist(), cv2.FILLED)
    return canvas
