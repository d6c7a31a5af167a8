"""How a person looks: the colours of four stripes from head to foot, without the background's."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit._types.clip import Pixels
from privkit._types.geometry import Box

_STRIPES, _ROWS, _COLUMNS = 4, 32, 12
# Columns beside the box, which show what the background is like.
_BESIDE = 3
_TO_THE_MIDDLE = np.exp(-0.5 * np.linspace(-1.9, 1.9, _COLUMNS) ** 2).astype(np.float32)
_BACKGROUND_WEIGHT = 2


def _bins(values: NDArray[np.float64], count: int) -> NDArray[np.float32]:
    """For each of 256 levels, its share in the two nearest bins."""
    apart = np.abs(values.clip(0, count - 1)[:, None] - np.arange(count))
    return np.asarray(np.maximum(0, 1 - apart), np.float32)


# Both are finest for dark and dull colours, which most clothes have.
_LIGHTNESS = _bins((np.sqrt(np.arange(256) / 255) - 0.1) / 0.18, 6)
_CHROMA = _bins(np.arcsinh((np.arange(256) - 128) / 5) / 0.95 + 3, 7)


@dataclass(frozen=True, eq=False)
class Look:
    """Looks add up, and a sum is a mean that knows how many clear views it rests on."""

    colours: NDArray[np.float32]
    weight: float = 1

    @classmethod
    def of(cls, pixels: Pixels, box: Box) -> "Look":
        aside = max(1, round(box.width * _BESIDE / _COLUMNS))
        window = box._replace(left=box.left - aside, right=box.right + aside)
        small = patch(pixels, window, (_COLUMNS + 2 * _BESIDE, _ROWS))
        lab = np.asarray(cv2.cvtColor(small, cv2.COLOR_RGB2Lab), np.uint8)
        inside = _counted(lab[:, _BESIDE:-_BESIDE], _TO_THE_MIDDLE)
        beside = _counted(np.hstack([lab[:, :_BESIDE], lab[:, -_BESIDE:]]), np.ones(1, np.float32))
        own = inside**2 / (inside + _BACKGROUND_WEIGHT * beside + 1e-6)
        return cls(own / own.sum(axis=1, keepdims=True))

    def __add__(self, other: "Look") -> "Look":
        share = np.float32(other.weight / (self.weight + other.weight))
        colours = self.colours + share * (other.colours - self.colours)
        return Look(colours, self.weight + other.weight)

    def weighted(self, factor: float) -> "Look":
        return Look(self.colours, max(1e-6, self.weight * factor))

    def distance(self, other: "Look") -> float:
        """Hellinger's, from 0 to 1. A person is about 0.25 from themselves, and 0.6 from others."""
        shared = np.sqrt(self.colours * other.colours).sum(axis=1)
        return float(np.sqrt(np.maximum(0, 1 - shared)).mean())


def patch(pixels: Pixels, window: Box, size: tuple[int, int]) -> Pixels:
    """The window, shrunk. Where it sticks out of the picture, the border is repeated."""
    inside = window.intersection(Box(0, 0, pixels.shape[1], pixels.shape[0]))
    step = max(1, min(inside.width // size[0], inside.height // size[1]) // 3)
    left, top, right, bottom = (abs(a - b) // step for a, b in zip(window, inside, strict=True))
    crop = pixels[inside.slices][::step, ::step]
    whole = cv2.copyMakeBorder(crop, top, bottom, left, right, cv2.BORDER_REPLICATE)
    return np.asarray(cv2.resize(whole, size, interpolation=cv2.INTER_AREA), np.uint8)


def _counted(lab: Pixels, column_weights: NDArray[np.float32]) -> NDArray[np.float32]:
    lightness = _LIGHTNESS[lab[..., 0]] * column_weights[:, None]
    shades = lightness[..., None] * _CHROMA[lab[..., 1]][..., None, :]
    rows = shades.reshape(_STRIPES, -1, shades[0, 0].size).transpose(0, 2, 1)
    counts = (rows @ _CHROMA[lab[..., 2]].reshape(_STRIPES, rows.shape[2], -1)).reshape(
        _STRIPES, -1
    )
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))
