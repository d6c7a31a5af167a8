"""Where people are in each frame, as steady shapes that tell nothing of their limbs."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Box, Clip, Frame, Mask, Outline, Person, Sighting, steady_boxes, union_within
from privkit_removal.physical.holes import margin_share, size_of
from privkit_removal.physical.options import RemoveOptions
from privkit_removal.physical.shadow import contact_shadow
from privkit_removal.physical.video.plates import bounds_of

_MARGIN_PIXELS = 3
# A shadow is looked for in some frames, and taken to be as large for this many on each side.
_POOLED_SHADOWS = 9

Place = tuple[Box, int]
"""A box, and the margin that rounds it."""


class Places:
    """A wide place is the shape that gets erased. A narrow one still holds the whole person."""

    def __init__(
        self, everyone: Sequence[Person], clip: Clip, options: RemoveOptions, attempt: int
    ) -> None:
        self._everyone, self._bounds, self._options = everyone, clip.box, options
        self._margin = margin_share(options, attempt)
        self._wide: dict[int, dict[int, Box]] = {}
        self._narrow: dict[int, dict[int, Box]] = {}
        # By person and frame, measured from the middle of their feet.
        self._shadows: dict[tuple[int, int], list[Box]] = defaultdict(list)
        for person in everyone:
            boxes = {index: self._whole(seen) for index, seen in person.sightings.items()}
            wide, narrow = (
                steady_boxes(boxes, clip.fps),
                steady_boxes(boxes, clip.fps, least_width=0),
            )
            self._wide[person.number] = {at: Box.around(*edges) for at, edges in wide.items()}
            self._narrow[person.number] = {at: Box.around(*edges) for at, edges in narrow.items()}

    def look_for_shadows(self, frame: Frame) -> None:
        """By their colour, which also serves for someone who never leaves their place."""
        people = union_within(map(Mask.filled, self._bodies(frame.index)), frame.box)
        for number, boxes in self._narrow.items():
            if body := boxes.get(frame.index):
                shadow = contact_shadow(frame.pixels, people, body, Mask.filled(body))
                self._note(number, frame.index, bounds_of(shadow.pixels).moved(*shadow.box[:2]))

    def take_shadows(self, index: int, shadow_of: Callable[[Box, Box], Box]) -> None:
        """`shadow_of` gets each person's narrow place, and the box around all of their places."""
        for person in self._everyone:
            if boxes := [box.grown(margin) for box, margin in self.boxes(index, [person])]:
                body = self._narrow[person.number][index]
                self._note(person.number, index, shadow_of(body, reduce(Box.union, boxes)))

    def _note(self, number: int, index: int, shadow: Box) -> None:
        if shadow.area:
            x, y = _feet(self._narrow[number][index])
            self._shadows[number, index].append(shadow.moved(-x, -y))

    def bodies(self, index: int, people: Iterable[Person], *, narrow: bool = False) -> list[Place]:
        tracks = self._narrow if narrow else self._wide
        boxes = (box for person in people if (box := tracks[person.number].get(index)))
        return [(box, _MARGIN_PIXELS + round(self._margin * size_of(box))) for box in boxes]

    def shadows(self, index: int, people: Iterable[Person]) -> list[Place]:
        around, places = range(index - _POOLED_SHADOWS, index + _POOLED_SHADOWS + 1), []
        for number in (each.number for each in people if index in each.sightings):
            if seen := [box for at in around for box in self._shadows.get((number, at), ())]:
                whole = reduce(Box.union, seen).moved(*_feet(self._narrow[number][index]))
                places.append((whole, _MARGIN_PIXELS))
        return places

    def boxes(self, index: int, people: Sequence[Person], *, narrow: bool = False) -> list[Place]:
        return self.bodies(index, people, narrow=narrow) + self.shadows(index, people)

    def marked(self, index: int, *, narrow: bool = False) -> NDArray[np.bool_]:
        """Everyone's places, without the rounding."""
        boxes = self.boxes(index, self._everyone, narrow=narrow)
        return union_within((Mask.filled(box.grown(margin)) for box, margin in boxes), self._bounds)

    def closest(self, index: int) -> NDArray[np.bool_]:
        """The narrow places, less their corners where there are outlines to go by.

        Around someone who never moves away, that is real background which need not be made up.
        """
        shapes = [
            Mask.filled(box.grown(margin)) for box, margin in self.shadows(index, self._everyone)
        ]
        for person in self._everyone:
            for box, margin in self.bodies(index, [person], narrow=True):
                place, seen = Mask.filled(box.grown(margin)), person.sightings[index]
                if seen.basis == "found" and isinstance(seen.mask, Outline):
                    place = _hull(seen.mask, place.box).widened(2 * margin, place.box)
                shapes.append(place)
        return union_within(shapes, self._bounds)

    def _bodies(self, index: int) -> Iterator[Box]:
        return (boxes[index] for boxes in self._narrow.values() if index in boxes)

    def _whole(self, seen: Sighting) -> Box:
        body = seen.box.union(seen.mask.box) if seen.mask else seen.box
        return reduce(Box.union, seen.carried if self._options.carried else (), body)


def _hull(mask: Mask, box: Box) -> Mask:
    pixels = mask.within(box).astype(np.uint8)
    if not pixels.any():
        return Mask.filled(box)
    cv2.fillConvexPoly(pixels, cv2.convexHull(cv2.findNonZero(pixels)), (1,))
    return Mask(box, pixels > 0)


def _feet(body: Box) -> tuple[int, int]:
    return (body.left + body.right) // 2, body.bottom
