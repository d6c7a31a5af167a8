"""People, and where they are in each frame."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from privkit._types.geometry import Box, Mask, Outline

Basis = Literal["found", "followed", "assumed"]
BASES: tuple[Basis, ...] = get_args(Basis)

# Height over width. Anyone squatter than this may be all head, or lying down.
_ALL_HEAD_ASPECT = 1.6
_MIN_HEAD_SHARE = 0.25
# Points of a mesh: the right side of the head and the left; under the nose, and on the forehead.
_SKULL_SIDES = np.array([[33, 133, 234], [263, 362, 454]])
_SKULL_LINE = np.array([[98, 327], [108, 337]])


@dataclass(frozen=True)
class Face:
    box: Box
    landmarks: tuple[tuple[float, float], ...] = ()
    """As (x, y), each pair from left to right in the picture: eyes, nose, corners of the mouth."""
    score: float = 1.0
    mesh: FaceMesh | None = None
    """None unless a protector has read it, for a backend that can use one."""
    is_drawn: bool = False
    """True for a box that the user drew. All of it counts as the face, and nothing outside it."""


@dataclass(frozen=True, eq=False)
class FaceMesh:
    """A face's 468 points in MediaPipe's order: 1 is the tip of the nose, and 152 the chin.

    Its shape can identify the person, so it belongs in no output or report.
    """

    points: NDArray[np.float32]
    """Shape (468, 3), in the frame's pixels: x, y, and the depth behind the head's middle."""
    score: float = 1.0

    @property
    def box(self) -> Box:
        """Around all the points. It may reach beyond the picture."""
        return Box.around(*self.points[:, :2].min(axis=0), *self.points[:, :2].max(axis=0))

    @property
    def to_picture(self) -> NDArray[np.float64]:
        """The 4x4 matrix from the head's own coordinates to `points`.

        Those run across, down and back from between the eyes, in distances between their outer
        corners. Speaking and blinking do not move them.
        """
        points = self.points.astype(float)
        right, left = points[_SKULL_SIDES].mean(axis=1)
        across, down = left - right, np.subtract(*points[_SKULL_LINE].mean(axis=1))
        back = np.cross(across, down)
        axes = np.array([across, np.cross(back, across), back])
        axes /= np.linalg.norm(axes, axis=1, keepdims=True) + 1e-9
        corners, matrix = points[_SKULL_SIDES][:, 0], np.eye(4)
        matrix[:3, :3] = axes.T * np.linalg.norm(corners[1] - corners[0])
        matrix[:3, 3] = corners.mean(axis=0)
        return matrix

    @property
    def frontal(self) -> NDArray[np.float64]:
        """The points in the head's own coordinates."""
        matrix = self.to_picture
        return np.asarray((self.points - matrix[:3, 3]) @ np.linalg.pinv(matrix[:3, :3]).T)


@dataclass(frozen=True, eq=False)
class Hand:
    """A hand's 21 joints in MediaPipe's order: the wrist, then four a digit from the thumb."""

    points: NDArray[np.float32]
    """Shape (21, 3), in the frame's pixels: x, y, and the depth behind the hand's middle."""
    score: float = 1.0

    @property
    def box(self) -> Box:
        return Box.around(*self.points[:, :2].min(axis=0), *self.points[:, :2].max(axis=0))


@dataclass(frozen=True, eq=False)
class Landmarks:
    """A body's 33 joints in MediaPipe's order: 0 is the nose, 11 and 12 are the shoulders."""

    points: NDArray[np.float32]
    """Shape (33, 3), in the frame's pixels: x, y, and the depth behind the hips."""
    visibility: NDArray[np.float32]
    """Shape (33,): how likely each joint is to be in view, from 0 to 1."""
    score: float = 1.0


@dataclass(frozen=True)
class Sighting:
    """One person in one frame."""

    box: Box
    score: float = 1.0
    mask: Mask | None = None
    """All that may be this person, which protectors widen. None until a protector needs masks.

    An `Outline` holds what they carry too, and says which of its pixels are sure.
    """
    face: Face | None = None
    """None if they show none, or if no face finder could be had."""
    carried: tuple[Box, ...] = ()
    """Bags and other things that they carry, if the finder knows of any."""
    basis: Basis = "found"
    """In a video: found in this frame, or followed between two finds, which is less exact.

    Before the first find and after the last they are assumed, and the place may well be empty.
    """
    agreed: Mask | None = None
    """The sure part of a plain `mask`, in a frame where they were not found. It gives `core`."""
    landmarks: Landmarks | None = None
    """None until a protector needs them, and where no pose could be read."""
    parts: tuple[Box, ...] = ()
    """In a photo, the finder's boxes on this person, if it gave several. `box` holds them all."""
    spared: Mask | None = None
    """For checks: where kept people were put back in this frame, which no promise is about."""

    @property
    def core(self) -> Mask | None:
        """What is surely this person and nobody else, if anything is."""
        if isinstance(self.mask, Outline):
            return Mask(self.mask.box, self.mask.sure) if self.mask.sure.any() else None
        return self.region if self.basis == "found" else self.agreed

    @property
    def region(self) -> Mask:
        """The mask, or the whole box where there is none."""
        return self.mask or Mask.filled(self.box)

    @property
    def head(self) -> Mask:
        """The box of their face. Without one, as much of their top as may hold their head."""
        if self.face:
            return Mask.filled(self.face.box)
        whole = self.box.union(self.region.box)
        share = (_ALL_HEAD_ASPECT * whole.width / max(1, whole.height)) ** 2
        height = math.ceil(whole.height * min(1, max(_MIN_HEAD_SHARE, share)))
        top = whole._replace(bottom=whole.top + height)
        outlined = Mask(top, self.region.within(top))
        return outlined if outlined.area else Mask.filled(top)


@dataclass(frozen=True)
class Person:
    number: int
    """From 1: by first appearance, then from left to right."""
    sightings: Mapping[int, Sighting]
    """By frame index. Frames without the person have no entry."""


def finds_of(person: Person) -> dict[int, Sighting]:
    """Without the frames in which they are only assumed, unless there are no others."""
    shown = {at: seen for at, seen in person.sightings.items() if seen.basis != "assumed"}
    return shown or dict(person.sightings)


def sightings_in(people: Iterable[Person], index: int) -> list[Sighting]:
    """In an order that depends on the picture alone, not on how the people were listed."""
    found = (person.sightings[index] for person in people if index in person.sightings)
    return sorted(found, key=lambda sighting: sighting.box)
