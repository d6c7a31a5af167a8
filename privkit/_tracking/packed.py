"""A mask that is held compressed, so that a long video's masks stay small."""

import zlib
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from privkit._types.geometry import Box, Mask


class PackedMask(Mask):
    _packed: bytes

    def __init__(self, box: Box, pixels: NDArray[np.bool_]) -> None:
        object.__setattr__(self, "box", box)
        object.__setattr__(self, "_packed", zlib.compress(np.packbits(pixels).tobytes(), 1))

    @property
    def pixels(self) -> NDArray[np.bool_]:
        return _unpacked(self._packed, self.box.height, self.box.width)


@lru_cache(maxsize=32)
def _unpacked(packed: bytes, height: int, width: int) -> NDArray[np.bool_]:
    bits = np.unpackbits(np.frombuffer(zlib.decompress(packed), np.uint8), count=height * width)
    bits.flags.writeable = False
    return bits.view(bool).reshape(height, width)
