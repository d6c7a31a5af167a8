"""dlib's face recognizer in PyTorch, for its gradients. A test holds it to dlib's own answers."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from privkit import ModelError

SIDE = 150
_MEAN = (122.782, 117.001, 104.298)
# For each residual block, its first convolution's stride.
_STRIDES = (1, 1, 1, 2, 1, 1, 1, 2, 1, 1, 2, 1, 1, 2)
_CONVOLUTIONS = 1 + 2 * len(_STRIDES)
# In the file, each layer's name is followed by a tensor with all its numbers.
_LAYER_NAME = re.compile(rb"\x01(?:\x05con_\d|\x07affine_|\x04fc_\d)")


class DlibNetwork:
    def __init__(self, weights: Path) -> None:
        *layers, self._last = _tensors(weights.read_bytes())
        if len(layers) != 2 * _CONVOLUTIONS:
            raise ModelError(f"{weights} is not dlib's face recognizer. Replace it.")
        self._convolutions, inputs = [], 3
        for kernels, affine in zip(layers[::2], layers[1::2], strict=True):
            gain, shift = affine.chunk(2)
            side = 7 if inputs == 3 else 3
            kernel = kernels[: -len(gain)].reshape(len(gain), inputs, side, side)
            bias = kernels[-len(gain) :] * gain + shift
            self._convolutions.append((kernel * gain[:, None, None, None], bias))
            inputs = len(gain)

    def __call__(self, crop: Tensor) -> Tensor:
        """From one RGB crop in levels, to 128 numbers."""
        layers = iter(self._convolutions)

        def conv(inputs: Tensor, stride: int) -> Tensor:
            return functional.conv2d(inputs, *next(layers), stride, int(stride == 1))

        centred = (crop - torch.tensor(_MEAN)[:, None, None]) / 256
        features = functional.max_pool2d(conv(centred, 2).relu(), 3, 2)
        for stride in _STRIDES:
            change = conv(conv(features, stride).relu(), 1)
            features = _sum(change, functional.avg_pool2d(features, stride)).relu()
        return features.mean((0, 2, 3)) @ self._last.reshape(features.shape[1], -1)


def _sum(first: Tensor, second: Tensor) -> Tensor:
    """dlib fills the smaller of two up with zeros."""
    shape = np.maximum(first.shape, second.shape)
    first, second = (
        functional.pad(each, [int(n) for gap in (shape - each.shape)[::-1] for n in (0, gap)])
        for each in (first, second)
    )
    return first + second


def _tensors(stored: bytes) -> Iterator[Tensor]:
    file = io.BytesIO(stored)
    while name := _LAYER_NAME.search(stored, file.tell()):
        file.seek(name.end())
        if b"fc_" in name[0]:
            _integers(file, 2)
        _version, *shape = _integers(file, 5)
        yield torch.from_numpy(np.frombuffer(file.read(4 * int(np.prod(shape))), "<f4").copy())


def _integers(file: io.BytesIO, count: int) -> list[int]:
    """Each is its length in bytes, and then those bytes."""
    return [int.from_bytes(file.read(file.read(1)[0] & 0x0F), "little") for _ in range(count)]
