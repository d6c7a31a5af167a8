"""What to keep clear of for each person: the hull of all their poses in about one stride.

It hardly changes as they walk, so no seam can give their gait away, and it holds a limb that one
frame's mask missed.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Box, Frame, Mask, Person, Sighting, union_within
from privkit_removal.physical.holes import joined, size_of
from privkit_removal.physical.options import RemoveOptions
from privkit_removal.physical.shadow import contact_shadow

# On each side of a frame.
_POOLED_BODIES, _POOLED_SHADOWS = 8, 2
_MARGIN_PIXELS = 4
# A share of the person's size. It is the same on key frames, or the margin would pulse.
_TRACKING_MARGIN = 0.02

Points = NDArray[np.int32]


@dataclass(frozen=True)
class _Pose:
    centre: Points
    body: Points
    shadow: Points
    """Like the body, the corners of a hull, measured from the centre."""


class Envelopes:
    def __init__(self, everyone: Sequence[Person], options: RemoveOptions, margin: float) -> None:
        self._everyone, self._options, self._margin = everyone, options, margin
        self._poses: dict[tuple[int, int], _Pose] = {}

    def study(self, frame: Frame) -> NDArray[np.bool_]:
        """Note everyone's pose and shadow, and give their pixels. Call it for every frame first."""
        present = {
            person.number: (seen, self._body(seen))
            for person in self._everyone
            if (seen := person.sightings.get(frame.index))
        }
        bodies = [body.widened(_MARGIN_PIXELS, frame.box) for _, body in present.values()]
        people = union_within(bodies, frame.box)
        for (number, (seen, body)), own in zip(present.items(), bodies, strict=True):
            centre = np.array([seen.box.left + seen.box.right, seen.box.top + seen.box.bottom]) // 2
            shadow = np.empty((0, 2), np.int32)
            if self._options.shadow:
                shadow = _hull(contact_shadow(frame.pixels, people, seen.box, own))
            self._poses[number, frame.index] = _Pose(centre, _hull(body) - centre, shadow - centre)
        return people

    def of(self, people: Iterable[Person], frame: Frame) -> NDArray[np.bool_]:
        drawn = np.zeros(frame.pixels.shape[:2], np.uint8)
        for person in people:
            if frame.index in person.sightings:
                self._draw(drawn, person, frame.index)
        return drawn.view(bool)

    def _body(self, seen: Sighting) -> Mask:
        carried = map(Mask.filled, seen.carried) if self._options.carried else ()
        return joined([seen.region, *carried])

    def _draw(self, canvas: NDArray[np.uint8], person: Person, index: int) -> None:
        def poses(reach: int) -> list[_Pose]:
            around = range(index - reach, index + reach + 1)
            return [pose for at in around if (pose := self._poses.get((person.number, at)))]

        bodies = [pose.body for pose in poses(_POOLED_BODIES)]
        shadows = [pose.shadow for pose in poses(_POOLED_SHADOWS)]
        size = size_of(person.sightings[index])
        margin = _MARGIN_PIXELS + round((self._margin + _TRACKING_MARGIN) * size)
        for parts in (bodies, shadows):
            points = np.concatenate(parts) + self._poses[person.number, index].centre
            if len(points):
                hull = cv2.convexHull(points.astype(np.int32))
                cv2.fillConvexPoly(canvas, hull, (1,))
                cv2.polylines(canvas, [hull], True, (1,), 2 * margin + 1)


def bounds_of(marked: NDArray[np.bool_]) -> Box:
    left, top, width, height = cv2.boundingRect(marked.view(np.uint8))
    return Box(left, top, left + width, top + height)


def _hull(mask: Mask) -> Points:
    if not mask.area:
        return np.empty((0, 2), np.int32)
    outlines, _ = cv2.findContours(
        mask.pixels.astype(np.uint8),
        cv2.RETR_EXTERNAL,
        cv2.CHAIN_APPROX_SIMPLE,
        offset=(mask.box.left, mask.box.top),
    )
    return np.asarray(cv2.convexHull(np.concatenate(outlines)), np.int32).reshape(-1, 2)
