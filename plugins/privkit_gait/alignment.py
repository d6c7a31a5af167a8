"""Between silhouettes as users store them and the aligned canvas that gait models read."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Clip

HEIGHT, WIDTH = 64, 44
Masks: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float32]

_SPECK_SHARE = 0.01


class Placement(NamedTuple):
    """Where a canvas lies in its frame."""

    top: float
    centre: float
    scale: float
    """Frame pixels for each canvas pixel."""


def masks_of(clip: Clip) -> Iterable[Masks]:
    return (frame.pixels[..., 0] > 127 for frame in clip)


def to_canvas(mask: Masks, width: int = WIDTH) -> tuple[Floats, Placement]:
    """OpenGait's alignment: the body's height becomes 64 rows, around its median column.

    Each value is the share of its pixel that the body covers.
    """
    body = _without_specks(mask)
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


def from_canvas(depth: Floats, place: Placement, shape: tuple[int, int]) -> Masks:
    """The frame that a canvas shows. `depth` is positive in the body, and scales smoothly."""
    left = place.centre - depth.shape[1] / 2 * place.scale
    half = (place.scale - 1) / 2
    matrix = np.array([[place.scale, 0, left + half], [0, place.scale, place.top + half]])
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


def canvases_of(clip: Clip) -> Floats:
    """The frames that are not blank, as a recognizer's own tools would hand them to it."""
    if not is_aligned(clip):
        canvases = [to_canvas(mask)[0] for mask in masks_of(clip) if mask.any()]
        return np.array(canvases, np.float32).reshape(-1, HEIGHT, WIDTH)
    frames = np.stack([frame.pixels[:, middle(clip.width), 0] for frame in clip])
    return np.asarray(frames[(frames > 127).any(axis=(1, 2))] / np.float32(255))


def middle(width: int, wanted: int = WIDTH) -> slice:
    return slice((width - wanted) // 2, (width + wanted) // 2)


def _without_specks(mask: Masks) -> NDArray[np.uint8]:
    """A stray pixel above the head would otherwise set the body's scale."""
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    if count == 2:
        return mask.astype(np.uint8)
    areas = stats[:, cv2.CC_STAT_AREA] * (np.arange(count) > 0)
    return np.asarray((areas >= _SPECK_SHARE * areas.max()).astype(np.uint8)[labels])
