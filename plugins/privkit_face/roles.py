"""The roles of face identity removal."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from privkit import SAMPLE_FACE, Face, FaceMesh, Pixels, Role, expect_picture


@dataclass(frozen=True, eq=False)
class Identity:
    """A synthetic face, and the small picture that it is in."""

    pixels: Pixels
    face: Face

    def with_mesh(self, mesh: FaceMesh | None) -> Identity:
        return replace(self, face=replace(self.face, mesh=mesh))


class FaceSwapper(Protocol):
    @property
    def needs_restoring(self) -> bool:
        """True if its faces come out blurred, so that the restorer should follow."""

    def swap(
        self, pixels: Pixels, face: Face, identity: Identity, rng: np.random.Generator
    ) -> Pixels:
        """A copy of `pixels`, which is a crop around the face, with the new face in it."""


class FaceRestorer(Protocol):
    def restore(self, pixels: Pixels, face: Face) -> Pixels:
        """A copy of the crop with the face sharpened. Only the swapped pixels of it are used."""


def _describe_change(before: Pixels, after: Pixels) -> str:
    place = SAMPLE_FACE.box.slices
    change = np.abs(after[place].astype(np.int16) - before[place]).mean()
    return f"it changes the face by {change:.0f} of 255 levels"


def _probe_swapper(swapper: FaceSwapper, pixels: Pixels) -> str:
    darker = Identity(pixels // 2, SAMPLE_FACE)
    swapped = swapper.swap(pixels, SAMPLE_FACE, darker, np.random.default_rng(0))
    return _describe_change(pixels, swapped)


def _swap(
    swap: Callable[..., object],
    pixels: Pixels,
    face: Face,
    identity: Identity,
    rng: np.random.Generator,
) -> Pixels:
    return expect_picture(swap(pixels, face, identity, rng), pixels)


def _restore(restore: Callable[..., object], pixels: Pixels, face: Face) -> Pixels:
    return expect_picture(restore(pixels, face), pixels)


BLEND = "blend"
FACE_SWAPPER: Role[FaceSwapper] = Role(
    "face-swapper", default=BLEND, paper="inswapper", contract={"swap": _swap}, probe=_probe_swapper
)
FACE_RESTORER: Role[FaceRestorer] = Role(
    "face-restorer",
    default="gfpgan",
    paper="gfpgan",
    fallback="unrestored",
    on_demand=True,
    contract={"restore": _restore},
    probe=lambda restorer, pixels: _describe_change(pixels, restorer.restore(pixels, SAMPLE_FACE)),
)
