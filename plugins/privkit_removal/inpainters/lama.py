"""LaMa, from an ONNX file with a fixed, square input."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from privkit import ModelError, Pixels

_ERRORS_ONLY = 3


class Lama:
    side = 512

    def __init__(self, weights: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = _ERRORS_ONLY
        # The arena would hold its peak for as long as the model stays loaded.
        options.enable_cpu_mem_arena = False
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        if {each.name for each in self._session.get_inputs()} != {"image", "mask"}:
            raise ModelError(f"{weights} is not LaMa: its inputs are not 'image' and 'mask'.")

    def inpaint(
        self, pixels: Pixels, hole: NDArray[np.bool_], seed: int, progress: Callable[[float], None]
    ) -> Pixels:
        """The crop is mirrored out to the square, since stretching would blur and skew it."""
        height, width = hole.shape
        padding = [(0, 0), (0, self.side - height), (0, self.side - width)]
        image, mask = (
            np.pad(planes, padding, "symmetric")[None].astype(np.float32)
            for planes in (pixels.transpose(2, 0, 1) / 255, hole[None])
        )
        output = self._session.run(None, {"image": image, "mask": mask})[0]
        levels = output[0, :, :height, :width].transpose(1, 2, 0)
        return np.asarray(levels.round().clip(0, 255), np.uint8)
