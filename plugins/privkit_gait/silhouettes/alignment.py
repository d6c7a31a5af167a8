"""Between silhouettes as users store them and the aligned canvas that gait models read."""

from collections.abc import Iterable
from itertools import compress
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Clip
from privkit_gait.silhouettes.figure import figure_in

HEIGHT, WIDTH = 64, 44
Masks: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float32]


class Placement(NamedTuple):
    """Where a canvas lies in its frame."""

    top: float
    centre: float
    scale: float
    """Frame pixels for each canvas pixel."""

    def matrix(self, width: int) -> NDArray[np.float64]:
        """From a canvas of this width to the frame."""
        left, half = self.centre - width / 2 * self.scale, (self.scale - 1) / 2
        return np.array([[self.scale, 0, left + half], [0, self.scale, self.top + half]])


def masks_of(clip: Clip) -> Iterable[Masks]:
    return (frame.pixels[..., 0] > 127 for frame in clip)


def to_canvas(mask: Masks, width: int = WIDTH) -> tuple[Floats, Placement]:
    """OpenGait's alignment: the body's height becomes 64 rows, around its median column.

    Each value is the share of its pixel that the body covers.
    """
    body = figure_in(mask)
    left, top, across, down = cv2.boundingRect(body)
    ratio = HEIGHT / down
    # The margin keeps a sliver at least one column wide.
    margin = int(1 / ratio) + 1
    crop = np.pad(body[top : top + down, left : left + across] * 255, ((0, 0), (0, margin)))
    kind = cv2.INTER_AREA if ratio < 1 else cv2.INTER_LINEAR
    scaled = cv2.resize(crop, None, fx=ratio, fy=ratio, interpolation=kind)
    running = scaled.sum(axis=0).cumsum()
    median = int(np.searchsorted(running, running[-1] / 2, side="right")) if running[-1] else 0
    canvas = np.pad(scaled, ((0, 0), (width // 2, width // 2)))[:, median : median + width]
    return canvas / np.float32(255), Placement(top, left + median / ratio, 1 / ratio)


class Aligner:
    def align(self, mask: Masks) -> NDArray[np.uint8]:
        return np.asarray((to_canvas(mask, HEIGHT)[0] > 0.5) * np.uint8(255))


def from_canvas(depth: Floats, place: Placement, shape: tuple[int, int]) -> Masks:
    """The frame that a canvas shows. `depth` is positive in the body, and scales smoothly."""
    matrix = place.matrix(depth.shape[1])
    # Mirrored with the opposite sign, the outline runs exactly along the canvas's edge.
    edged = np.pad(depth, 1, mode="edge")
    for rim in (np.s_[0], np.s_[-1], np.s_[:, 0], np.s_[:, -1]):
        edged[rim] = -np.abs(edged[rim])
    matrix[:, 2] -= place.scale
    return np.asarray(cv2.warpAffine(edged, matrix, shape[::-1], borderValue=(-1,)) > 0)


def aligned(masks: Iterable[Masks]) -> Masks:
    """What a recognizer reads: the frames that are not blank, each aligned afresh."""
    canvases = [to_canvas(mask)[0] > 0.5 for mask in masks if mask.any()]
    return np.array(canvases, bool).reshape(-1, HEIGHT, WIDTH)


def aligned_alike(pairs: Iterable[tuple[Masks, Masks]]) -> Masks:
    """Two walks, both cut out where the first one's alignment says."""
    flags, canvases = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, []
    for pair in pairs:
        matrix = to_canvas(pair[0])[1].matrix(WIDTH)
        images = (mask.astype(np.float32) for mask in pair)
        canvases.append([cv2.warpAffine(i, matrix, (WIDTH, HEIGHT), flags=flags) for i in images])
    return np.asarray(np.swapaxes(canvases, 0, 1) > 0.5)


def shown_in_both(first: Clip, second: Clip) -> Iterable[tuple[Masks, Masks]]:
    """A sliver at the frame's edge can be too thin to come back from the canvas."""
    pairs = zip(masks_of(first), masks_of(second), strict=True)
    return (pair for pair in pairs if all(map(np.any, pair)))


def is_aligned(clip: Clip) -> bool:
    """Whether the frames are canvases already."""
    if clip.height != HEIGHT or clip.width not in (WIDTH, HEIGHT):
        return False
    boxes = [cv2.boundingRect(mask.astype(np.uint8)) for mask in masks_of(clip) if mask.any()]
    if not boxes:
        return False
    left, _, across, down = np.transpose(boxes)
    off_centre = np.abs(left + across / 2 - clip.width / 2)
    return bool(np.median(down) >= HEIGHT - 2 and np.percentile(off_centre, 75) <= 5)


def canvases_of(clip: Clip, chosen: Iterable[object] | None = None) -> Floats:
    """The chosen frames, or all but the blank, as a recognizer's own tools would hand them over."""
    planes = compress(
        (frame.pixels[..., 0] for frame in clip), chosen or map(np.any, masks_of(clip))
    )
    if is_aligned(clip):
        return np.array([plane[:, middle(clip.width)] / 255 for plane in planes], np.float32)
    return np.stack([to_canvas(plane > 127)[0] for plane in planes])


def middle(width: int, wanted: int = WIDTH) -> slice:
    return slice((width - wanted) // 2, (width + wanted) // 2)
