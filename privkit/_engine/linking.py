"""Joins sightings in consecutive frames into people, and numbers them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from privkit._media.silhouettes import body_of
from privkit._types.clip import Frame
from privkit._types.geometry import Box, Mask
from privkit._types.person import Person, Sighting

_MIN_IOU = 0.5
_MAX_LEVELS_APART = 30


@dataclass
class _Track:
    sightings: dict[int, Sighting]
    last: Sighting
    look: NDArray[np.int16]


def link(
    frames: Iterable[Frame], search: Callable[[Frame], Sequence[Sighting]], first_number: int = 1
) -> list[Person]:
    """In any doubt a sighting starts a new person, so that `keep` does not pass to a stranger."""
    tracks: list[_Track] = []
    previous: list[_Track] = []
    for frame in frames:
        sightings = _left_to_right(search(frame), frame)
        overlaps = np.array(
            [[new.box.iou(old.last.box) >= _MIN_IOU for old in previous] for new in sightings], bool
        ).reshape(len(sightings), len(previous))
        current = []
        for sighting, row in zip(sightings, overlaps, strict=True):
            look = _thumbnail(frame, sighting)
            unrivalled = row.sum() == 1 and overlaps[:, row.argmax()].sum() == 1
            track = previous[row.argmax()] if unrivalled else None
            if track is None or np.abs(track.look - look).mean() > _MAX_LEVELS_APART:
                track = _Track({}, sighting, look)
                tracks.append(track)
            track.sightings[frame.index], track.last, track.look = sighting, sighting, look
            current.append(track)
        previous = current
    return [Person(number, track.sightings) for number, track in enumerate(tracks, first_number)]


def walker(silhouettes: Iterable[Frame]) -> Person:
    """The one person of a silhouette sequence."""
    sightings = {}
    for frame in silhouettes:
        body = body_of(frame)
        if edges := Image.fromarray(body).getbbox():
            box = Box(*edges)
            sightings[frame.index] = Sighting(box, mask=Mask(box, body[box.slices].copy()))
    return Person(1, sightings)


def _left_to_right(sightings: Sequence[Sighting], frame: Frame) -> list[Sighting]:
    def inside(box: Box) -> Box:
        return Box.around(*box).intersection(frame.box)

    clipped = [
        replace(
            found,
            box=box,
            mask=found.mask and usable_mask(found.mask, box, frame.box),
            carried=tuple(thing for thing in map(inside, found.carried) if thing.area),
        )
        for found in sightings
        if (box := inside(found.box)).area
    ]
    return sorted(clipped, key=lambda found: (found.box.left + found.box.right, found.box))


def usable_mask(mask: Mask, box: Box, bounds: Box) -> Mask:
    """An empty mask would hide nothing and pass every check."""
    inside = mask.box.intersection(bounds)
    clipped = Mask(inside, mask.within(inside))
    return clipped if clipped.area else Mask.filled(box)


def _thumbnail(frame: Frame, sighting: Sighting) -> NDArray[np.int16]:
    crop = Image.fromarray(frame.pixels[sighting.box.slices])
    return np.asarray(crop.resize((4, 8), Image.Resampling.BOX), np.int16)
