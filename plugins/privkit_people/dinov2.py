"""DINOv2 as the judge of whether a place still looks like the person who stood there."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor
from torch.nn import functional

from privkit import Pixels, Setup
from privkit_people.weights import Weights, as_image, attention, normalized

_PATCHES = 64


class Dinov2:
    threshold = 0.8

    def __init__(self, folder: Path, setup: Setup) -> None:
        self._device = setup.device
        self._weights = Weights(folder, setup.device, torch.float32)
        self._config = self._weights.config
        # Weights are read on first use, and a missing one should be an error now.
        self.patches(torch.zeros(1, 3, *[self._config["patch_size"]] * 2))

    def embed(self, pixels: Pixels, inside: NDArray[np.bool_]) -> NDArray[np.float32]:
        """The mean of the patches, each weighted by how much of it is inside."""
        aspect = np.clip(pixels.shape[0] / pixels.shape[1], 1 / 4, 4)
        rows, columns = (round((_PATCHES * ratio) ** 0.5) for ratio in (aspect, 1 / aspect))
        side = self._config["patch_size"]
        image = as_image(pixels, rows * side, columns * side, Image.Resampling.BICUBIC)
        weights = functional.adaptive_avg_pool2d(
            torch.tensor(inside)[None].float(), (rows, columns)
        )
        vector = functional.normalize(weights.flatten() ** 2 @ self.patches(image), dim=0)
        return vector.numpy()

    def patches(self, image: Tensor) -> Tensor:
        """A row for each patch. A test holds these layers to the answers of transformers."""
        tokens = self._tokens(normalized(image.to(self._device)))
        for index in range(self._config["num_hidden_layers"]):
            tokens = self._layer(f"encoder.layer.{index}", tokens)
        return self._norm("layernorm", tokens)[1:].cpu()

    def _tokens(self, image: Tensor) -> Tensor:
        get, name = self._weights.get, "embeddings.patch_embeddings.projection"
        side = self._config["patch_size"]
        grid = functional.conv2d(image, get(f"{name}.weight"), get(f"{name}.bias"), side)
        places = get("embeddings.position_embeddings")[0]
        trained = places[1:].T.unflatten(1, (round((len(places) - 1) ** 0.5), -1))[None]
        grid += functional.interpolate(trained, grid.shape[2:], mode="bicubic")
        return torch.cat([get("embeddings.cls_token")[0] + places[:1], grid[0].flatten(1).T])

    def _layer(self, name: str, tokens: Tensor) -> Tensor:
        linear, get = self._weights.linear, self._weights.get
        normed = self._norm(f"{name}.norm1", tokens)
        queries, keys, values = (
            linear(f"{name}.attention.attention.{part}", normed)
            for part in ("query", "key", "value")
        )
        mixed = attention(queries, keys, values, self._config["num_attention_heads"])
        change = linear(f"{name}.attention.output.dense", mixed)
        tokens = tokens + change * get(f"{name}.layer_scale1.lambda1")
        wide = functional.gelu(linear(f"{name}.mlp.fc1", self._norm(f"{name}.norm2", tokens)))
        return tokens + linear(f"{name}.mlp.fc2", wide) * get(f"{name}.layer_scale2.lambda1")

    def _norm(self, name: str, tokens: Tensor) -> Tensor:
        return self._weights.norm(name, tokens, self._config["layer_norm_eps"])
