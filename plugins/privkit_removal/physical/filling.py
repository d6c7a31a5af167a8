"""Fills holes crop by crop. No pixel marked as unknown reaches the inpainter or the result."""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import INPAINTER, Box, Inpainter, Pixels, Task
from privkit_removal.physical.detail import enlarge_with_detail

_CONTEXT = 0.7
_MIN_CONTEXT_PIXELS = 32
_MIN_KNOWN_SHARE = 0.35
_SAME_WINDOW_SHARE = 0.6
_NOTHING_TO_FILL_FROM = 0.02
_GREY = 128
NO_BACKGROUND = "People fill the picture, so there is no background, and the fill is grey."


def fill_for(
    task: Task,
    pixels: Pixels,
    holes: NDArray[np.bool_],
    unknown: NDArray[np.bool_],
    progress: Callable[[float], None] = lambda fraction: None,
) -> Pixels:
    """With the run's inpainter and seed."""
    if not has_background(unknown):
        task.notice(NO_BACKGROUND)
    inpainter, seed = task.backends.get(INPAINTER), int(task.rng.integers(2**31))
    return fill(pixels, holes, unknown, inpainter, seed, progress)


def fill(
    pixels: Pixels,
    holes: NDArray[np.bool_],
    unknown: NDArray[np.bool_],
    inpainter: Inpainter,
    seed: int,
    progress: Callable[[float], None],
) -> Pixels:
    """`unknown` marks the holes and whatever else must not be filled from."""
    canvas = pixels.copy()
    count, labels, stats, _ = cv2.connectedComponentsWithStats(holes.view(np.uint8))
    boxes = {
        label: Box(left, top, left + width, top + height)
        for label, (left, top, width, height, _) in zip(
            range(1, count), stats[1:].tolist(), strict=True
        )
    }
    windows = _plan_windows(boxes, unknown, inpainter.side)

    def report(done: int, fraction: float) -> None:
        progress((done + fraction) / len(windows))

    for done, (window, members) in enumerate(windows):
        report(done, 0)
        crop, hole = window.slices, np.isin(labels[window.slices], members)
        known = pixels[crop] * ~unknown[crop][..., None]
        filled = _inpaint(known, unknown[crop], hole, inpainter, seed, partial(report, done))
        np.copyto(canvas[crop], filled, where=hole[..., None])
    return canvas


def has_background(unknown: NDArray[np.bool_]) -> bool:
    return bool(1 - unknown.mean() >= _NOTHING_TO_FILL_FROM)


def _plan_windows(
    holes: dict[int, Box], unknown: NDArray[np.bool_], side: int
) -> list[tuple[Box, list[int]]]:
    """Neighbours share a window where that costs neither of them resolution."""
    windows: list[tuple[Box, list[int]]] = []
    for label, hole in sorted(holes.items(), key=lambda item: (-item[1].area, item[1])):
        own = _with_context(hole, unknown)
        for index, (window, members) in enumerate(windows):
            both = window.union(own)
            fits = _longer_side(both) <= max(side, _longer_side(own))
            if fits and own.share_inside(window) >= _SAME_WINDOW_SHARE:
                windows[index] = (both, [*members, label])
                break
        else:
            windows.append((own, [label]))
    return windows


def _longer_side(box: Box) -> int:
    return max(box.width, box.height)


def _with_context(hole: Box, unknown: NDArray[np.bool_]) -> Box:
    """In a crowd, the nearest background can be far away."""
    bounds = Box(0, 0, unknown.shape[1], unknown.shape[0])
    margin = max(_MIN_CONTEXT_PIXELS, round(_CONTEXT * hole.area**0.5))
    while True:
        window = hole.grown(margin).intersection(bounds)
        if window == bounds or 1 - unknown[window.slices].mean() >= _MIN_KNOWN_SHARE:
            return window
        margin += margin // 2


def _inpaint(
    known: Pixels,
    unknown: NDArray[np.bool_],
    hole: NDArray[np.bool_],
    inpainter: Inpainter,
    seed: int,
    progress: Callable[[float], None],
) -> Pixels:
    scale = min(1, inpainter.side / max(unknown.shape))
    size = (max(1, round(unknown.shape[1] * scale)), max(1, round(unknown.shape[0] * scale)))
    # A small pixel with any unknown part is unknown, or the black would bleed into its neighbours.
    small_unknown = cv2.resize(unknown.astype(np.float32), size, interpolation=cv2.INTER_AREA) > 0
    if not has_background(small_unknown):
        return np.full_like(known, _GREY)
    small = np.asarray(cv2.resize(known, size, interpolation=cv2.INTER_AREA), np.uint8)
    small[small_unknown] = 0
    painted = inpainter.inpaint(small.copy(), small_unknown.copy(), seed, progress)
    filled = np.where(small_unknown[..., None], painted, small)
    return enlarge_with_detail(filled, small_unknown, known, hole) if scale < 1 else filled
