"""Whose a detector's box is. The cloak's attack and the checks share this, so they agree."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from privkit import Frame, Person

Boxes = NDArray[np.float64]
"""Rows of left, top, right and bottom, as fractions of the frame."""

_TOUCHING_IOU = 0.1
_INSIDE_SHARE = 0.7
_SAME_PERSON_IOU = 0.5


@dataclass(frozen=True)
class Targets:
    numbers: Sequence[int]
    chosen: Boxes
    others: Boxes

    @classmethod
    def in_frame(
        cls, frame: Frame, people: Sequence[Person], everyone: Sequence[Person]
    ) -> "Targets":
        boxes = {
            person.number: person.sightings[frame.index].box
            for person in everyone
            if frame.index in person.sightings
        }
        numbers = sorted(person.number for person in people if frame.index in person.sightings)
        chosen = [boxes.pop(number) for number in numbers]
        return cls(numbers, as_fractions(chosen, frame), as_fractions([*boxes.values()], frame))

    def counts(self, boxes: Boxes) -> NDArray[np.bool_]:
        """Every box has to go, except those around people with another choice."""
        our_iou, in_ours = (x.max(axis=1, initial=0) for x in _overlaps(boxes, self.chosen))
        their_iou, in_theirs = (x.max(axis=1, initial=0) for x in _overlaps(boxes, self.others))
        is_theirs = (their_iou > our_iou) & (
            (their_iou >= _SAME_PERSON_IOU) | (in_theirs >= in_ours)
        )
        counted: NDArray[np.bool_] = ~is_theirs | (our_iou >= _SAME_PERSON_IOU)
        return counted

    def hits(self, boxes: Boxes) -> NDArray[np.bool_]:
        """For each box and chosen person, whether it gives them away. Part of them is enough."""
        iou, inside = _overlaps(boxes, self.chosen)
        return ((iou >= _TOUCHING_IOU) | (inside >= _INSIDE_SHARE)) & self.counts(boxes)[:, None]


def as_fractions(boxes: Sequence[Sequence[int]], frame: Frame) -> Boxes:
    size = np.array([frame.box.width, frame.box.height] * 2, np.float64)
    return np.array(boxes, np.float64).reshape(-1, 4) / size


def _overlaps(first: Boxes, second: Boxes) -> tuple[Boxes, Boxes]:
    """For each pair: their IoU, and the share of the first that lies in the second."""
    top_left = np.maximum(first[:, None, :2], second[:, :2])
    bottom_right = np.minimum(first[:, None, 2:], second[:, 2:])
    shared = (bottom_right - top_left).clip(min=0).prod(axis=2)
    area = (first[:, 2:] - first[:, :2]).prod(axis=1).clip(min=1e-12)[:, None]
    other_area = (second[:, 2:] - second[:, :2]).prod(axis=1)
    return shared / (area + other_area - shared), shared / area
