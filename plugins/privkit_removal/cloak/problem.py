"""One frame to cloak, at the size at which the attack works."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from privkit import Box, Detector, Frame, Kind, Pixels
from privkit_removal.cloak.ensemble import is_slow
from privkit_removal.cloak.opponents import Recognizing, log_odds
from privkit_removal.cloak.upload import jpeg, shrink
from privkit_removal.cloak.views import to_tensor
from privkit_removal.targets import Targets, as_fractions

# Detectors shrink a photo to about this size, so finer noise would never reach them.
_WORKING_SIDE = 1280
# Like the video's encoder it halves the colours, and it loses somewhat more.
_JPEG_FOR_VIDEO = 90


@dataclass(frozen=True)
class Solution:
    noise: Tensor
    pressure: float = 0
    """From 0 to 1: how far a shot that resisted has had to spread its noise over smooth areas."""


class Problem:
    def __init__(
        self,
        frame: Frame,
        kept: NDArray[np.bool_],
        targets: Targets,
        detectors: Sequence[Detector],
        kind: Kind,
        faces: Sequence[Box],
        recognizing: Recognizing | None,
    ) -> None:
        self.faces, self.recognizing = as_fractions(faces, frame), recognizing
        self.targets = targets
        self.detectors = detectors
        self._frame, self._kept, self._kind = frame, kept, kind
        scale = _WORKING_SIDE / max(frame.box.width, frame.box.height)
        self.pixels = shrink(frame.pixels, scale) if scale < 1 else frame.pixels
        self.image = to_tensor(self.pixels)
        height, width = self.pixels.shape[:2]
        small = cv2.resize(kept.view(np.uint8), (width, height), interpolation=cv2.INTER_AREA)
        self.changeable = torch.tensor(small == 0)

    def render(self, noise: Tensor, budget: int) -> Pixels:
        """The full-size frame with the noise added."""
        original = self._frame.pixels
        size = (self._frame.box.width, self._frame.box.height)
        result = np.empty_like(original)
        # A channel at a time, since floats for a large photo are its largest arrays.
        for channel, plane in enumerate(noise[0].numpy() * 255):
            levels = cv2.resize(plane, size, interpolation=cv2.INTER_CUBIC)
            levels = levels.round().clip(-budget, budget)
            levels[self._kept] = 0
            result[..., channel] = (original[..., channel] + levels).clip(0, 255)
        return result

    def is_hidden(self, noise: Tensor, budget: int, margin: float) -> bool:
        """Whether each detector, run as stock, stays `margin` in log-odds under its threshold."""
        pixels = self.render(noise, budget)
        if self._kind == Kind.VIDEO:
            pixels = jpeg(pixels, _JPEG_FOR_VIDEO)
        for detector in sorted(self.detectors, key=is_slow):
            threshold = 1 / (1 + math.exp(margin - log_odds(detector.threshold)))
            boxes = [find.box for find in detector.detect(pixels, threshold)]
            if self.targets.counts(as_fractions(boxes, self._frame)).any():
                return False
        return True
