"""Cutting a face out so that its five landmarks lie on a template."""

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from privkit import Face, Pixels

ARCFACE_SIDE = 112
ARCFACE = np.array(
    [
        (38.2946, 51.6963),
        (73.5318, 51.5014),
        (56.0252, 71.7366),
        (41.5493, 92.3655),
        (70.7299, 92.2041),
    ]
)


def similarity(source: ArrayLike, target: ArrayLike) -> NDArray[np.float64]:
    """The 2x3 turn, zoom and shift that takes points closest to others, by least squares."""
    start, end = (np.asarray(points, float) @ (1, 1j) for points in (source, target))
    centred = start - start.mean()
    turn = np.vdot(centred, end - end.mean()) / max(np.vdot(centred, centred).real, 1e-9)
    shift = end.mean() - turn * start.mean()
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def warp(
    pixels: Pixels, matrix: NDArray[np.float64], side: int, border: tuple[int, ...] | None = None
) -> Pixels:
    """A square cut by `matrix`. Beyond the picture is `border`, or else its edge repeated."""
    zoom = float(np.hypot(*matrix[:, 0]))
    # warpAffine samples without averaging, so a large face would come out as noise.
    if (step := int(1 / max(zoom, 1e-3))) > 1 and min(pixels.shape[:2]) >= step:
        rows, columns = (length // step for length in pixels.shape[:2])
        whole_steps = pixels[: rows * step, : columns * step]
        pixels = np.asarray(cv2.resize(whole_steps, (columns, rows), interpolation=cv2.INTER_AREA))
        matrix = matrix @ [[step, 0, (step - 1) / 2], [0, step, (step - 1) / 2], [0, 0, 1]]
    mode = cv2.BORDER_REPLICATE if border is None else cv2.BORDER_CONSTANT
    cut = cv2.warpAffine(pixels, matrix, (side, side), borderMode=mode, borderValue=border or (0,))
    return np.asarray(cut, np.uint8)


def arcface_crop(pixels: Pixels, face: Face) -> Pixels:
    return warp(pixels, similarity(face.landmarks, ARCFACE), ARCFACE_SIDE, (0, 0, 0))
