"""The paper's inpainter: ControlNet 1.1 on Realistic Vision (sections 3.2 and 4)."""

from collections.abc import Callable

import cv2
import numpy as np

from privkit import Pixels, Setup
from privkit_swap.backends.diffusion import Diffusion
from privkit_swap.models import INPAINT_CONTROL
from privkit_swap.roles import Area

STEPS = 60
# The paper gives no prompt.
_PROMPT = "photo of an empty place, background"
_NEGATIVE_PROMPT = "person, people, man, woman, child, face, body, mannequin, silhouette, text"


class ControlNet:
    """It has no safety checker, since the audit looks for painted people."""

    def __init__(self, setup: Setup) -> None:
        self._diffusion = Diffusion(setup, [INPAINT_CONTROL], setup.fast_dtype)
        self.side = self._diffusion.side

    def inpaint(
        self, pixels: Pixels, hole: Area, seed: int, progress: Callable[[float], None]
    ) -> Pixels:
        # Far below its own size the model paints mush, so small crops are enlarged.
        scale, cell = self.side / max(hole.shape), self._diffusion.cell
        height, width = (cell * max(1, round(side * scale / cell)) for side in hole.shape)
        painted = self._diffusion.paint(
            np.asarray(cv2.resize(pixels, (width, height)), np.uint8),
            cv2.resize(hole.astype(np.float32), (width, height)) > 0,
            steps=STEPS,
            seed=seed,
            progress=progress,
            prompt=_PROMPT,
            negative_prompt=_NEGATIVE_PROMPT,
            controlnet_conditioning_scale=1.0,
        )
        levels = cv2.resize(painted, hole.shape[::-1], interpolation=cv2.INTER_AREA)
        return np.asarray(levels.round().clip(0, 255), np.uint8)
