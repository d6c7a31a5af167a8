"""PatchMatch, which fills a hole with patches from around it."""

from collections.abc import Callable

import numpy as np
import patchmatch
from numpy.typing import NDArray

from privkit import ModelError, Pixels

# The library's default is several times slower.
_PATCH_RADIUS = 3


class PatchMatch:
    side = 384

    def __init__(self) -> None:
        if not patchmatch.patchmatch_available:
            raise ModelError("PyPatchMatch's native library did not load. Reinstall pypatchmatch.")

    def inpaint(
        self, pixels: Pixels, hole: NDArray[np.bool_], seed: int, progress: Callable[[float], None]
    ) -> Pixels:
        patchmatch.set_random_seed(seed)
        return patchmatch.inpaint(pixels, hole, patch_size=_PATCH_RADIUS)
