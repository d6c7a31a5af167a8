"""The photo as a site might pass it on: cropped, resized and compressed, anew for each step."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional
from torchvision.transforms.functional import gaussian_blur, rgb_to_grayscale

from privkit import Box, Face, Pixels
from privkit_removal.cloak.upload import jpeg

_MOST_CROPPED = 0.06
_QUALITIES = (65, 86)
_LEAST_SCALE, _UNSCALED_SHARE = 0.45, 0.4


@dataclass(frozen=True)
class View:
    image: Tensor
    part: NDArray[np.float64]
    """What it shows of the whole: left, top, right and bottom, as fractions."""

    def in_whole(self, boxes: Tensor) -> NDArray[np.float64]:
        corner, size = np.tile(self.part[:2], 2), np.tile(self.part[2:] - self.part[:2], 2)
        return np.asarray(corner + boxes.detach().double().numpy() * size)

    def face_from(self, face: Face, whole: Box) -> Face:
        """A face of the whole frame, in this view's pixels."""
        corner = self.part[:2] * whole[2:]
        scale = self.image.shape[:1:-1] / (self.part[2:] * whole[2:] - corner)
        points = ((np.array(face.landmarks) - corner) * scale).tolist()
        box = Box.around(*(face.box - np.tile(corner, 2)) * np.tile(scale, 2))
        return replace(face, box=box, landmarks=tuple((x, y) for x, y in points))


def uploaded(image: Tensor, scale: float, rng: np.random.Generator) -> View:
    if scale != 1:
        smaller = [max(1, round(side * scale)) for side in image.shape[2:]]
        image = functional.interpolate(image, smaller, mode="bicubic", antialias=True)
    return View(_compressed(image, int(rng.integers(*_QUALITIES))), np.array([0.0, 0, 1, 1]))


def at_random(image: Tensor, rng: np.random.Generator) -> View:
    size = np.array(image.shape[:1:-1] * 2)
    cuts = (rng.uniform(0, _MOST_CROPPED, 4) * size * (1, 1, -1, -1)).astype(int)
    left, top, right, bottom = edges = cuts + size * (0, 0, 1, 1)
    scale = 1 if rng.random() < _UNSCALED_SHARE else rng.uniform(_LEAST_SCALE, 0.8)
    return View(uploaded(image[:, :, top:bottom, left:right], scale, rng).image, edges / size)


def to_tensor(pixels: Pixels) -> Tensor:
    return torch.tensor(pixels).permute(2, 0, 1)[None] / 255


def smooth(image: Tensor, sigma: float) -> Tensor:
    radius = min(round(2 * sigma), min(image.shape[2:]) - 1)
    smoothed: Tensor = gaussian_blur(image, 2 * radius + 1, sigma)
    return smoothed


def _compressed(image: Tensor, quality: int) -> Tensor:
    """The values come from a real JPEG. The gradient knows only that it blurs the colours."""
    pixels = (image.detach()[0].permute(1, 2, 0) * 255).round().clamp(0, 255).byte().numpy()
    luma = rgb_to_grayscale(image)
    stand_in: Tensor = (
        luma + functional.avg_pool2d(image - luma, 3, 1, 1) if min(luma.shape[2:]) > 2 else image
    )
    return stand_in + (to_tensor(jpeg(pixels, quality)) - stand_in).detach()
