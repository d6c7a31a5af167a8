"""Frames and clips: the one form in which every input reaches a protector."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from privkit._types.geometry import Box

Pixels: TypeAlias = NDArray[np.uint8]
"""An upright RGB picture with shape (height, width, 3)."""


class Kind(StrEnum):
    PHOTO = "photo"
    VIDEO = "video"
    SILHOUETTES = "silhouettes"


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture of a clip. Its pixels are read-only: copy them, then call `with_pixels`."""

    pixels: Pixels
    index: int = 0
    time: float = 0.0
    """Seconds from the start of the clip."""

    def __post_init__(self) -> None:
        pixels = np.asarray(self.pixels)
        if pixels.dtype != np.uint8 or pixels.ndim != 3 or pixels.shape[2] != 3 or not pixels.size:
            raise ValueError(
                f"a frame is uint8 RGB with shape (height, width, 3), "
                f"not {pixels.dtype} with shape {pixels.shape}"
            )
        # The audit compares with the original, so nobody may edit that in place.
        view = pixels.view()
        view.flags.writeable = False
        object.__setattr__(self, "pixels", view)

    @property
    def box(self) -> Box:
        return Box(0, 0, self.pixels.shape[1], self.pixels.shape[0])

    def with_pixels(self, pixels: Pixels) -> Frame:
        return replace(self, pixels=pixels)


class Clip:
    """Frames of one size, which can be iterated again and again. A photo has one.

    `frames` is called for each pass, so a clip need not hold its frames in memory.
    """

    def __init__(
        self,
        frames: Callable[[], Iterable[Frame]],
        *,
        kind: Kind,
        width: int,
        height: int,
        length: int,
        times: Sequence[float] | None = None,
    ) -> None:
        self._times = times
        self._frames = frames
        self._length = length
        self.kind = kind
        self.width = width
        self.height = height

    @classmethod
    def from_array(cls, pixels: Pixels, *, kind: Kind | None = None, fps: float = 25) -> Clip:
        """A photo from shape (height, width, 3), or a video from (frames, height, width, 3)."""
        stack = pixels if pixels.ndim == 4 else [pixels]
        frames = [Frame(picture, index, index / fps) for index, picture in enumerate(stack)]
        if not frames:
            raise ValueError("a clip needs at least one frame")
        return cls(
            lambda: frames,
            kind=kind or (Kind.VIDEO if pixels.ndim == 4 else Kind.PHOTO),
            width=frames[0].box.width,
            height=frames[0].box.height,
            length=len(frames),
            times=[frame.time for frame in frames],
        )

    def with_frames(self, frames: Callable[[], Iterable[Frame]]) -> Clip:
        """A clip like this one, with other pixels."""
        other = copy(self)
        other._frames = frames
        return other

    @property
    def times(self) -> Sequence[float]:
        """Each frame's time, in seconds."""
        if self._times is None:
            self._times = [frame.time for frame in self]
        return self._times

    @property
    def fps(self) -> float:
        """The mean rate of frames."""
        seconds = self.times[-1] - self.times[0]
        return (len(self) - 1) / seconds if seconds > 0 else 25

    @property
    def box(self) -> Box:
        return Box(0, 0, self.width, self.height)

    def __iter__(self) -> Iterator[Frame]:
        return iter(self._frames())

    def __len__(self) -> int:
        return self._length
