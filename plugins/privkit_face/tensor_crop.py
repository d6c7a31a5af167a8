"""Cutting a face out of a tensor, so that a gradient can flow back into the picture."""

import cv2
import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor
from torch.nn import functional

from privkit import Face
from privkit_face.alignment import similarity

# Samples along each side of a pixel of the crop, which a large face needs.
_MOST_SAMPLES = 4


def crop_of(image: Tensor, face: Face, template: ArrayLike, side: int) -> Tensor:
    """In levels from 0 to 255, with the face's landmarks on the template."""
    back = cv2.invertAffineTransform(similarity(face.landmarks, template))
    samples = int(np.clip(round(np.hypot(*back[:, 0])), 1, _MOST_SAMPLES))
    steps = (np.arange(side * samples) + 0.5) / samples - 0.5
    places = np.dstack(np.meshgrid(steps, steps)) @ back[:, :2].T + back[:, 2]
    grid = torch.from_numpy((2 * places + 1) / image.shape[:1:-1] - 1).float()[None]
    cut = functional.grid_sample(image, grid, padding_mode="border", align_corners=False)
    return functional.avg_pool2d(cut, samples) * 255
