"""A key frame without its people: borrowed from near plates, else far ones, else made up once."""

import io
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice
from typing import IO

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Box, CameraMotion, Mask, Pixels, union_within
from privkit_removal.physical.video.aligning import Surroundings, windows_around
from privkit_removal.physical.video.layer import Layer
from privkit_removal.physical.video.library import Library
from privkit_removal.physical.video.places import Places
from privkit_removal.physical.video.plates import OPAQUE, Plate, feather, opacity_around
from privkit_removal.physical.video.source import Source

# Plates on each side of a frame.
_NEAR, _FAR = 8, 64
_MAX_PATCHES = 32
# Gaps up to this deep are not worth a search or the inpainter's time.
_SLIVER_PIXELS = 4

Inpaint = Callable[[Pixels, NDArray[np.bool_]], Pixels]


class Background:
    """Ask for the key frames in order."""

    def __init__(
        self,
        file: IO[bytes],
        camera: CameraMotion,
        library: Library,
        places: Places,
        inpaint: Inpaint,
    ) -> None:
        self._file, self._camera, self._library = file, camera, library
        self._places, self._inpaint = places, inpaint
        self._index = 0
        # Windows that were costly to complete. They move with the camera until the shot ends.
        self._patches: list[Source] = []

    def completed(self, index: int, needed: Iterable[Box]) -> Plate:
        """The frame's plate, with its blanks filled wherever they are needed."""
        self._advance(index)
        plate = self._library.plates[index]
        own, opacity = plate.pixels(plate.box), plate.opacity(plate.box)
        wanted = np.zeros(opacity.shape, bool)
        for box in needed:
            wanted[box.slices] = True
        wanted &= opacity < OPAQUE
        pixels = own.copy()
        for window, hole in windows_around(wanted):
            behind = self._behind(Surroundings(own, opacity == 0, window), hole)
            cv2.copyTo(behind, hole.view(np.uint8), pixels[window.slices])
        return Plate.append(io.BytesIO(), plate.box, pixels, np.where(wanted, OPAQUE, opacity))

    def _advance(self, index: int) -> None:
        for at in range(self._index + 1, index + 1):
            step = self._camera.step_back(at)
            self._patches = [
                replace(patch, way=patch.way @ step, age=patch.age + 1)
                for patch in self._patches
                if step is not None
            ]
        self._index = index

    def _behind(self, surroundings: Surroundings, hole: NDArray[np.bool_]) -> Pixels:
        """The window's pixels, which are of use where `hole` is set."""
        layer = self._borrow(surroundings, hole)
        gaps = layer.empty & hole
        return layer.closed(gaps) if _are_slivers(gaps) else self._complete(surroundings)

    def _borrow(self, surroundings: Surroundings, wanted: NDArray[np.bool_]) -> Layer:
        layer, own = Layer(surroundings), Source(self._library.plates[self._index], np.eye(3))
        near = [each for side in self._library.around(self._index) for each in islice(side, _NEAR)]
        for source in [own, *sorted(near, key=lambda each: each.age)]:
            layer.add(source, wanted)
        for place, patch in enumerate(self._patches):
            if layer.add(patch, wanted):
                self._patches[place] = replace(patch, age=0)
        return layer

    def _complete(self, surroundings: Surroundings) -> Pixels:
        """The whole window, so that the patch still serves when the hole shifts a little."""
        window = surroundings.window
        everywhere = np.ones((window.height, window.width), bool)
        layer, far = self._borrow(surroundings, everywhere), []
        for side in self._library.around(self._index):
            rest = list(islice(side, _NEAR, None))
            # Counted from the far end, which is where someone who lingers is likeliest to be gone.
            far += rest[:: -(1 + len(rest) // _FAR)]
        for source in [*sorted(far, key=lambda each: each.age), self._close_by()]:
            layer.add(source, everywhere)
        gaps = layer.empty
        pixels = layer.closed(gaps) if _are_slivers(gaps) else self._inpaint(layer.pixels, gaps)

        if len(self._patches) >= _MAX_PATCHES:
            ages = [patch.age for patch in self._patches]
            del self._patches[ages.index(max(ages))]
        plate = Plate.append(self._file, window, pixels, everywhere * np.uint8(OPAQUE))
        # The newest goes first, since it holds whatever the older ones gave.
        self._patches.insert(0, Source(plate, np.eye(3)))
        return pixels

    def _close_by(self) -> Source:
        """This frame's own background, as near to each person as is safe."""
        plate = self._library.plates[self._index]
        people = self._places.closest(self._index) | union_within(
            map(Mask.filled, plate.wiped), plate.box
        )
        opacity = opacity_around(people, feather(plate.box))
        return Source(
            Plate.append(io.BytesIO(), plate.box, plate.pixels(plate.box), opacity), np.eye(3)
        )


def _are_slivers(gaps: NDArray[np.bool_]) -> bool:
    return (
        not cv2.erode(
            gaps.view(np.uint8), np.ones((2 * _SLIVER_PIXELS + 1,) * 2, np.uint8), borderValue=(0,)
        ).any()
        and not gaps.all()
    )
