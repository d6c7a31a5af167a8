"""What the default recipe holds on to: the overall shape, its fine parts and the gait measures."""

import math

import cv2
import numpy as np
import torch
from torch import Tensor

from privkit_gait.options import IOU_OF_STRENGTH
from privkit_gait.silhouettes.alignment import Masks
from privkit_gait.silhouettes.measures import centres, leg_spreads, trunk_lean

_SHAPE_WEIGHT = 4.0
_FINE_COST = 2.0
_LEAN_WEIGHT = 0.03
_SPREAD_WEIGHT = 0.05
_CENTRE_WEIGHT = 0.1
_STATURE_WEIGHT = 0.1
# Only a large change shrinks the head. In a smaller one, holding it costs privacy.
_HEAD_WEIGHT = {"low": 0.0, "medium": 0.0, "high": 3.0}
_HEAD_ROWS = 9


class Fidelity:
    def __init__(self, source: Tensor, strength: str) -> None:
        goal, self._head_weight = IOU_OF_STRENGTH[strength], _HEAD_WEIGHT[strength]
        self._source, self._goal, self._iou = source, goal, goal
        self._overspent = 0.0
        fine = np.stack([_fine_parts(mask) for mask in source.numpy() > 0.5])
        self._costs = (1 + _FINE_COST * torch.from_numpy(fine)) * (1 - 2 * source)

    def loss(self, frames: Tensor, window: slice) -> Tensor:
        """Its weight follows the IoU, which so settles near the goal without tuning."""
        source = self._source[window]
        with torch.no_grad():
            iou = float((frames * source).sum() / torch.maximum(frames, source).sum().clamp(min=1))
        self._iou += 0.5 * (iou - self._iou)
        shortfall = self._goal - self._iou
        # Without this running sum, a strong identity loss would hold the IoU under the goal.
        self._overspent = min(2, max(-1, self._overspent + 5 * shortfall))
        weight = _SHAPE_WEIGHT * math.exp(min(3, self._overspent + 50 * shortfall))
        changed = ((frames - source) * self._costs[window]).sum() / source.sum().clamp(min=1)
        head = frames[:, :_HEAD_ROWS].sum() / source[:, :_HEAD_ROWS].sum().clamp(min=1) - 1
        return weight * changed + _drift(frames, source) + self._head_weight * head**2


def _drift(frames: Tensor, source: Tensor) -> Tensor:
    lean = (trunk_lean(frames) - trunk_lean(source)) ** 2
    spread = ((leg_spreads(frames) - leg_spreads(source)) ** 2).mean()
    # Aligning the result afresh would undo a shift or a change of height, so neither is any use.
    centre = (centres(frames) - centres(source)).mean() ** 2
    kept, wanted = (each[:, [0, -1]].sum(dim=2).clamp(max=3) for each in (frames, source))
    stature = (wanted - kept).relu().mean()
    return (
        _LEAN_WEIGHT * lean
        + _SPREAD_WEIGHT * spread
        + _CENTRE_WEIGHT * centre
        + _STATURE_WEIGHT * stature
    )


def _fine_parts(mask: Masks) -> Masks:
    """Thin parts such as hands, and narrow gaps such as those at the neck and under an arm."""
    body = mask.astype(np.uint8)
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
    closed, opened = (cv2.morphologyEx(body, op, disc) for op in (cv2.MORPH_CLOSE, cv2.MORPH_OPEN))
    return np.asarray(closed != opened)
