"""What lies behind a hole: borrowed from nearby frames, else from far ones, else made up once."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from typing import IO

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Pixels
from privkit_removal.physical.video.aligning import Surroundings
from privkit_removal.physical.video.camera import Camera
from privkit_removal.physical.video.layer import Layer
from privkit_removal.physical.video.library import Library
from privkit_removal.physical.video.plates import OPAQUE, Plate
from privkit_removal.physical.video.source import Source

# Plates on each side of a frame.
_NEAR, _FAR = 8, 64
# A plate this many times older than the other side's would hardly show.
_OUTDATED = 2.0
_MAX_PATCHES = 32
# Gaps up to this deep are not worth a search or the inpainter's time.
_SLIVER_PIXELS = 4

Inpaint = Callable[[Pixels, NDArray[np.bool_]], Pixels]


class Background:
    """Call `advance` for every frame, in order."""

    def __init__(self, file: IO[bytes], camera: Camera, library: Library, inpaint: Inpaint) -> None:
        self._file, self._camera, self._library, self._inpaint = file, camera, library, inpaint
        self._index = 0
        # Windows that were costly to complete. They move with the camera until the shot ends.
        self._patches: list[Source] = []

    def advance(self, index: int) -> None:
        self._index, step = index, self._camera.step_back(index)
        self._patches = [
            replace(patch, way=patch.way @ step, age=patch.age + 1)
            for patch in self._patches
            if step is not None
        ]

    def behind(self, surroundings: Surroundings, hole: NDArray[np.bool_]) -> Pixels:
        """The window's pixels, which are of use where `hole` is set."""
        layer = self._borrow(surroundings, hole)
        if not (gaps := layer.empty & hole).any():
            return layer.pixels
        return _closed(layer, gaps) if _are_slivers(gaps) else self._complete(surroundings)

    def _borrow(self, surroundings: Surroundings, wanted: NDArray[np.bool_]) -> Layer:
        past, future = Layer(surroundings), Layer(surroundings)
        earlier, later = (islice(side, _NEAR) for side in self._library.around(self._index))
        near = [(each, past, future) for each in earlier] + [(each, future, past) for each in later]
        for source, own, other in sorted(near, key=lambda entry: entry[0].age):
            own.add(source, wanted & (other.unfinished | (other.age > source.age / _OUTDATED)))
        past.merge(future)
        for place, patch in enumerate(self._patches):
            if past.add(patch, wanted):
                self._patches[place] = replace(patch, age=0)
        return past

    def _complete(self, surroundings: Surroundings) -> Pixels:
        """The whole window, so that the patch still serves when the hole shifts a little."""
        window = surroundings.window
        everywhere = np.ones((window.height, window.width), bool)
        layer, far = self._borrow(surroundings, everywhere), []
        for side in self._library.around(self._index):
            rest = list(islice(side, _NEAR, None))
            # Counted from the far end, which is where someone who lingers is likeliest to be gone.
            far += rest[:: -(1 + len(rest) // _FAR)]
        for source in sorted(far, key=lambda each: each.age):
            layer.add(source, everywhere)
        gaps = layer.empty
        pixels = _closed(layer, gaps) if _are_slivers(gaps) else self._inpaint(layer.pixels, gaps)

        if len(self._patches) >= _MAX_PATCHES:
            ages = [patch.age for patch in self._patches]
            del self._patches[ages.index(max(ages))]
        plate = Plate.append(self._file, window, pixels, everywhere * np.uint8(OPAQUE))
        # The newest goes first, since it holds whatever the older ones gave.
        self._patches.insert(0, Source(plate, np.eye(3)))
        return pixels


def _are_slivers(gaps: NDArray[np.bool_]) -> bool:
    return not cv2.erode(
        gaps.view(np.uint8), np.ones((2 * _SLIVER_PIXELS + 1,) * 2, np.uint8)
    ).any()


def _closed(layer: Layer, slivers: NDArray[np.bool_]) -> Pixels:
    near = cv2.dilate(slivers.view(np.uint8), np.ones((4 * _SLIVER_PIXELS + 1,) * 2, np.uint8))
    return np.asarray(cv2.inpaint(layer.pixels, near * layer.empty, 2, cv2.INPAINT_NS), np.uint8)
