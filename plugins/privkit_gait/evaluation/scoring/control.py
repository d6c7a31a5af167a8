"""A random warp: what any method must beat at the same IoU."""

import cv2
import numpy as np

from privkit_gait.silhouettes.alignment import HEIGHT, WIDTH, Masks
from privkit_gait.silhouettes.depth import depth_of
from privkit_gait.silhouettes.measures import mean_iou


def random_warp(source: Masks, iou: float, rng: np.random.Generator) -> Masks:
    """Smooth, and the same in every frame. It leaves the top and bottom rows where they are."""
    knots = rng.normal(size=(8, 6, 2)).astype(np.float32)
    flow = cv2.resize(knots, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)
    flow[..., 1] *= np.sin(np.linspace(0, np.pi, HEIGHT, dtype=np.float32))[:, None]
    rest = np.stack(np.meshgrid(np.arange(WIDTH), np.arange(HEIGHT)), axis=2).astype(np.float32)
    depths, low, high = depth_of(source), 0.0, 8.0
    for _ in range(10):
        size = (low + high) / 2
        x, y = (rest + size * flow).transpose(2, 0, 1).copy()
        warped = np.stack([cv2.remap(d, x, y, cv2.INTER_LINEAR, borderValue=(-1,)) for d in depths])
        low, high = (size, high) if mean_iou(source, warped > 0) > iou else (low, size)
    return np.asarray(warped > 0)
