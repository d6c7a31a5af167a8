"""Silhouettes as depth: how many pixels inside the outline each pixel lies."""

import cv2
import numpy as np

from privkit_gait.silhouettes.alignment import Floats, Masks

REACH = 3
"""The depth that a prior's decoder shows as 1. It shows -REACH as 0."""


def depth_of(coverage: Masks | Floats) -> Floats:
    """Negative outside, and cut off at REACH. Partly covered pixels place the outline finely."""

    def distance(inside: Masks) -> Floats:
        return np.asarray(cv2.distanceTransform(inside.astype(np.uint8), cv2.DIST_L2, 5))

    masks = coverage > 0.5
    depths = np.array([np.where(m, distance(m) - 0.5, 0.5 - distance(~m)) for m in masks])
    return np.asarray(np.clip(depths + coverage - masks, -REACH, REACH), np.float32)
