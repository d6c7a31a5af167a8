"""Published weights as plain tensors, for networks that are written out in PyTorch.

Importing transformers takes longer than all the passes that one photo needs.
"""

import json
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional

from privkit import ModelError, Pixels

_IMAGENET_MEAN, _IMAGENET_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Weights:
    """A folder in the format of transformers, and the layers that need no more than a name."""

    def __init__(self, folder: Path, device: torch.device, dtype: torch.dtype) -> None:
        self.config = json.loads((folder / "config.json").read_bytes())
        self.dtype = dtype
        self._folder, self._device = folder, device
        self._file = safe_open(folder / "model.safetensors", "pt")
        self._names = set(self._file.keys())
        self._ready: dict[tuple[str, torch.dtype], Tensor] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def read(self, name: str) -> Tensor:
        if name not in self._names:
            raise ModelError(
                f"{self._folder} does not hold a whole model: weights are missing, such as "
                f"{name}. Replace or remove that folder."
            )
        tensor: Tensor = self._file.get_tensor(name)
        return tensor.to(self._device, torch.float32)

    def get(self, name: str, dtype: torch.dtype = torch.float32) -> Tensor:
        if (name, dtype) not in self._ready:
            self._ready[name, dtype] = self.read(name).to(dtype)
        return self._ready[name, dtype]

    def linear(self, name: str, inputs: Tensor, *, exact: bool = False) -> Tensor:
        """In the quick type. All else stays in float32, where it is as quick and more exact."""
        dtype = torch.float32 if exact else self.dtype
        weight, bias = self.get(f"{name}.weight", dtype), self.get(f"{name}.bias", dtype)
        return functional.linear(inputs.to(dtype), weight.flatten(1), bias).float()

    def norm(self, name: str, inputs: Tensor, epsilon: float = 1e-5) -> Tensor:
        weight, bias = self.get(f"{name}.weight"), self.get(f"{name}.bias")
        return functional.layer_norm(inputs, weight.shape, weight, bias, epsilon)


def attention(queries: Tensor, keys: Tensor, values: Tensor, heads: int) -> Tensor:
    """Each has a row for every token."""
    queries, keys, values = (
        each.unflatten(1, (heads, -1)).transpose(0, 1)[None] for each in (queries, keys, values)
    )
    mixed = functional.scaled_dot_product_attention(queries, keys, values)
    return mixed[0].transpose(0, 1).flatten(1)


def as_image(pixels: Pixels, height: int, width: int, method: Image.Resampling) -> Tensor:
    """RGB in 0-1, with shape (1, 3, height, width)."""
    resized = np.array(Image.fromarray(pixels).resize((width, height), method))
    return torch.from_numpy(resized).permute(2, 0, 1)[None] / 255


def normalized(image: Tensor) -> Tensor:
    """As networks that were trained on ImageNet want it."""
    mean, spread = image.new_tensor([_IMAGENET_MEAN, _IMAGENET_SPREAD])[..., None, None]
    return image.sub(mean).div(spread)
