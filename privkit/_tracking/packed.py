"""Masks that are held compressed, so that a long video's masks stay small."""

import zlib
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from privkit._types.geometry import Box, Mask, Outline


def packed(mask: Mask) -> Mask:
    if isinstance(mask, Outline):
        return PackedOutline(mask.box, mask.pixels, mask.likely, mask.sure)
    return PackedMask(mask.box, mask.pixels)


class PackedMask(Mask):
    _packed: tuple[bytes, ...]

    def __init__(self, box: Box, *arrays: NDArray[np.bool_]) -> None:
        parts = tuple(zlib.compress(np.packbits(each).tobytes(), 1) for each in arrays)
        object.__setattr__(self, "box", box)
        object.__setattr__(self, "_packed", parts)

    @property
    def pixels(self) -> NDArray[np.bool_]:
        return _unpacked(self._packed[0], self.box)


class PackedOutline(PackedMask, Outline):
    @property
    def likely(self) -> NDArray[np.bool_]:
        return _unpacked(self._packed[1], self.box)

    @property
    def sure(self) -> NDArray[np.bool_]:
        return _unpacked(self._packed[2], self.box)


@lru_cache(maxsize=32)
def _unpacked(packed: bytes, box: Box) -> NDArray[np.bool_]:
    bits = np.unpackbits(np.frombuffer(zlib.decompress(packed), np.uint8), count=box.area)
    bits.flags.writeable = False
    return bits.view(bool).reshape(box.height, box.width)
