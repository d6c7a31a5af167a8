"""How a person looks, coarsely enough to outlast a step or a turn."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from privkit._tracking.views import Floats
from privkit._types.clip import Pixels
from privkit._types.geometry import Box

_GRID = (12, 24)
_STRIPES, _STRIPES_COMPARED = 8, 5
_UNMOVED_LEVELS = 5


@dataclass(frozen=True, eq=False)
class Look:
    cells: Floats

    @classmethod
    def of(cls, pixels: Pixels, box: Box) -> "Look":
        return cls(
            cv2.resize(pixels[box.slices], _GRID, interpolation=cv2.INTER_AREA).astype(float)
        )

    @cached_property
    def stripes(self) -> Floats:
        """The colours down the middle, from head to foot."""
        middle = self.cells[:, _GRID[0] // 4 : -_GRID[0] // 4]
        return np.asarray(np.median(middle.reshape(_STRIPES, -1, 3), axis=1))

    def distance(self, other: "Look") -> float:
        return float(distances([self], [other])[0, 0])

    def is_unmoved(self, other: "Look") -> bool:
        return bool(np.abs(self.cells - other.cells).mean() <= _UNMOVED_LEVELS)


def distances(rows: Sequence[Look], columns: Sequence[Look]) -> Floats:
    """In levels. The stripes that differ most are left out: a stride bares the background."""
    first, second = (np.array([each.stripes for each in side]) for side in (rows, columns))
    apart = np.sort(np.abs(first[:, None] - second).max(axis=-1))
    return np.asarray(apart[..., :_STRIPES_COMPARED].mean(axis=-1))
