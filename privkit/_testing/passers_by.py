"""A short video in which people come and go, with the sightings that a protector is to get."""

from dataclasses import replace

import numpy as np

from privkit._people.scene import Found, FoundBy
from privkit._testing.fakes import FakeModel, draw_face, draw_people
from privkit._types.clip import Clip, Pixels
from privkit._types.geometry import Box, Mask
from privkit._types.person import Person, Sighting

_PICTURE = Box(0, 0, 160, 120)
_FRAMES = 5
# For each person, the top left corner by frame. Later ones stand in front.
_PATHS = (
    {0: (-12, 20), 1: (14, 20), 2: (40, 20)},  # Comes in over the border, and leaves early.
    {1: (100, 8), 2: (68, 8), 3: (36, 8)},  # Enters late, and passes in front of the first.
    {0: (132, 60), 2: (126, 60), 3: (120, 60)},  # In the corner, and lost for a frame.
)
_WIDTH, _HEIGHT = 40, 90
_FACE = Box(8, 10, 32, 38)


def passers_by(*, faces: bool) -> Found:
    """The sightings are given, since a tracker would fill in the very gaps that are tested.

    Nobody is in the last frame, and a face that the border cuts is not found.
    """
    video = np.stack([draw_people([])] * _FRAMES)
    people = []
    for number, path in enumerate(_PATHS, 1):
        sightings = {at: _draw(video[at], number, corner, faces) for at, corner in path.items()}
        people.append(Person(number, sightings))
    return Found(clip=Clip.from_array(video)).with_people(people, FoundBy.SEARCH)


def _draw(scene: Pixels, number: int, corner: tuple[int, int], faces: bool) -> Sighting:
    # Each is cut from another part of a wide scene, and so has a texture of their own.
    own = Box(0, 0, _WIDTH, _HEIGHT).moved(number * _WIDTH, 0)
    figure = draw_people([own], width=4 * _WIDTH + 2)[own.slices]
    body = Mask(Box(0, 0, _WIDTH, _HEIGHT).moved(*corner), figure[..., 0] != figure[..., 1])
    box = body.box.intersection(_PICTURE)
    mask = Mask(box, body.within(box))
    shown = figure[box.moved(-corner[0], -corner[1]).slices]
    scene[box.slices][mask.pixels] = shown[mask.pixels]
    seen, place = Sighting(box, mask=mask), _FACE.moved(*corner)
    if not faces or place.share_inside(_PICTURE) < 1:
        return seen
    scene[:] = draw_face(scene, place, number)
    face = max(FakeModel().find_faces(scene), key=lambda each: each.box.iou(place))
    return replace(seen, face=face)
