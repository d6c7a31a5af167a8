"""DINOv2 as the judge of whether a place still looks like the person who stood there."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch.nn import functional
from torchvision.transforms.functional import normalize, to_tensor
from transformers import Dinov2Model
from transformers.image_utils import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD

from privkit import Pixels, Setup, load_pretrained

_PATCHES = 64


class Dinov2:
    threshold = 0.8

    def __init__(self, folder: Path, setup: Setup) -> None:
        self._device = setup.device
        self._model = load_pretrained(Dinov2Model, folder).to(self._device)

    @torch.no_grad()
    def embed(self, pixels: Pixels, inside: NDArray[np.bool_]) -> NDArray[np.float32]:
        """The mean of the patches, each weighted by how much of it is inside."""
        aspect = np.clip(pixels.shape[0] / pixels.shape[1], 1 / 4, 4)
        rows, columns = (round((_PATCHES * ratio) ** 0.5) for ratio in (aspect, 1 / aspect))
        patch = self._model.config.patch_size
        resized = Image.fromarray(pixels).resize((columns * patch, rows * patch))
        image = normalize(to_tensor(resized), IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD)[None].to(
            self._device
        )
        patches = self._model(image).last_hidden_state[0, 1:].cpu()
        weights = functional.adaptive_avg_pool2d(
            torch.tensor(inside)[None].float(), (rows, columns)
        )
        vector = functional.normalize(weights.flatten() ** 2 @ patches, dim=0)
        return vector.numpy()
