"""The weights and the input with which OpenGait's own code made the golden vectors."""

import math
import zlib

import numpy as np
import torch

_PRIME = 1000003


def filled(key, shape):
    code = zlib.crc32(key.encode()) % _PRIME
    index = np.arange(min(math.prod(shape), _PRIME))
    spread = 2 * ((48271 * index**2 + code * index + code) % _PRIME) / _PRIME - 1
    if key.endswith("running_var"):
        values = 1 + 0.3 * spread
    elif key.endswith(("running_mean", ".bias")):
        values = 0.1 * spread
    elif key.endswith("bias_table"):
        values = spread
    elif key.endswith("fc_bin"):
        values = spread * math.sqrt(3 / shape[1])
    elif len(shape) == 1:
        values = 1 + 0.2 * spread
    else:
        values = spread * math.sqrt(3 / math.prod(shape[1:]))
    return torch.from_numpy(np.resize(values.astype(np.float32), shape))


def window_index():
    """For each two places in a window of 3x3x5, the row of the bias table for their offset."""
    places = np.indices((3, 3, 5)).reshape(3, -1)
    offsets = places[:, :, None] - places[:, None] + np.array([2, 2, 4])[:, None, None]
    return torch.from_numpy(np.ravel_multi_index(tuple(offsets), (5, 5, 9)))


def weights_of(listing):
    """From upstream's list of keys alone, so that our networks have no say in it."""
    return {
        key: filled(key, shape)
        if dtype == "float32"
        else window_index()
        if shape
        else torch.tensor(0)
        for key, shape, dtype in listing
    }


def golden_input(frames, width):
    t, y, x = np.indices((frames, 64, width))
    a, b = y // 5, x // 4
    return torch.tensor((a * a + 3 * b * (t + 1) + a * b + 2 * t) % 7 < 3).float()[None]
