"""Pictures that the alpha channel draws, as black ink that is more or less see-through does."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from privkit._types.clip import Pixels

_FLAT_LEVELS = 3
# Less variation than this is an edge's fringe, or too faint to show anyone.
_FEWEST_PIXELS, _VARIED_LEVELS = 64, 8

Alpha = NDArray[np.uint8] | None


@dataclass(frozen=True)
class Backdrop:
    """Where the colour is flat and the alpha varies, finders see the ink on a contrasting ground.

    Everywhere else they see the colour alone, which may hide someone under transparency.
    """

    where: NDArray[np.bool_] | None = None
    levels: NDArray[np.uint8] | None = None

    @classmethod
    def behind(cls, colour: Pixels, alpha: Alpha) -> Self:
        if alpha is None or np.ptp(alpha) < _VARIED_LEVELS:
            return cls()
        import cv2

        square = np.ones((3, 3), np.uint8)
        is_flat = cv2.morphologyEx(colour, cv2.MORPH_GRADIENT, square).max(axis=2) <= _FLAT_LEVELS
        count, patches = cv2.connectedComponents(is_flat.view(np.uint8), connectivity=4)
        varies = cv2.morphologyEx(alpha, cv2.MORPH_GRADIENT, square) >= _VARIED_LEVELS
        is_drawn = np.bincount(patches[is_flat & varies], minlength=count) >= _FEWEST_PIXELS
        if not is_drawn.any():
            return cls()
        where = cv2.dilate(is_drawn[patches].view(np.uint8), square).view(bool)
        return cls(where, np.where(colour[where].mean(axis=1) < 128, 255, 0).astype(np.uint8))

    def showing(self, colour: Pixels, alpha: Alpha) -> Pixels:
        if self.where is None or self.levels is None or alpha is None:
            return colour
        seen, opacity = colour.copy(), alpha[self.where, None] / np.float32(255)
        seen[self.where] = np.rint(
            seen[self.where] * opacity + self.levels[:, None] * (1 - opacity)
        )
        return seen

    def removed(self, treated: Pixels, colour: Pixels, covered: NDArray[np.bool_]) -> Pixels:
        """With the file's own colour wherever the alpha goes on drawing."""
        if self.where is None:
            return treated
        return np.where((self.where & ~covered)[..., None], colour, treated)
