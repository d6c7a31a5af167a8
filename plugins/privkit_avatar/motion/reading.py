"""What the models read of one person in one frame: body, hands and face."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from privkit import (
    FACE_MESHER,
    HAND_FINDER,
    Backends,
    Box,
    Face,
    FaceMesh,
    Hand,
    Landmarks,
    Pixels,
    Sighting,
)
from privkit_avatar.joints import (
    ANKLES,
    EARS,
    ELBOWS,
    EYES,
    HIPS,
    KNEES,
    LEGS,
    MOUTH,
    NOSE,
    SHOULDERS,
    WRISTS,
)
from privkit_avatar.vectors import length

# In pixels. Smaller hands and faces give the models nothing to read.
_SMALLEST_HAND, _SMALLEST_FACE = 20, 28
# In lengths of the trunk.
_HAND, _FACE, _HAND_SEARCH, _HAND_AT_WRIST = 0.36, 0.36, 1.2, 0.35
_SHORTEST_LEG = 1.15
_MOUTH_IN_VIEW = 0.5


@dataclass(frozen=True, eq=False)
class Reading:
    body: Landmarks
    hands: tuple[Hand | None, ...] = (None, None)
    mesh: FaceMesh | None = None


def reading_of(
    pixels: Pixels, seen: Sighting, backends: Backends, *, faces: bool = True
) -> Reading | None:
    if not (body := seen.landmarks):
        return None
    return Reading(
        _without_made_up_legs(body, seen.box, len(pixels)),
        _hands(pixels, body, backends),
        _mesh(pixels, seen, body, backends) if faces else None,
    )


def trunk_length(body: Landmarks) -> float:
    """In pixels. The shoulders' width stands in where the trunk points at the camera."""
    shoulders, hips = body.points[[SHOULDERS, HIPS]].astype(float)
    trunk, across = shoulders.mean(axis=0) - hips.mean(axis=0), shoulders[0] - shoulders[1]
    return max(length(trunk[:2]).item(), 1.3 * length(across).item())


def _without_made_up_legs(body: Landmarks, box: Box, height: int) -> Landmarks:
    """The model folds whole legs into the picture when its lower edge cuts someone off."""
    legs = length(np.diff(body.points[[HIPS, KNEES, ANKLES], :2].astype(float), axis=0)).sum(axis=0)
    if box.bottom < 0.98 * height or legs.max() > _SHORTEST_LEG * trunk_length(body):
        return body
    visibility = body.visibility.copy()
    visibility[LEGS] = 0
    return replace(body, visibility=visibility)


def _hands(pixels: Pixels, body: Landmarks, backends: Backends) -> tuple[Hand | None, ...]:
    trunk, bounds = trunk_length(body), Box(0, 0, pixels.shape[1], pixels.shape[0])
    if _HAND * trunk < _SMALLEST_HAND or not (finder := backends.optional(HAND_FINDER)):
        return None, None
    wrists, elbows = body.points[[WRISTS, ELBOWS], :2].astype(float)
    palms = [Box.around(*each, *each) for each in wrists + 0.3 * (wrists - elbows)]
    places = [
        palm.grown(round(_HAND_SEARCH * trunk / 2))
        for palm in palms
        if palm.grown(1).intersection(bounds).area
    ]
    hands: list[Hand | None] = [None, None]
    if found := finder.find_hands(pixels, places):
        apart = length(wrists[:, None] - np.array([hand.points[0, :2] for hand in found]))[..., 0]
        for side, at in zip(*linear_sum_assignment(apart), strict=True):
            hands[side] = found[at] if apart[side, at] <= _HAND_AT_WRIST * trunk else None
    return tuple(hands)


def _mesh(pixels: Pixels, seen: Sighting, body: Landmarks, backends: Backends) -> FaceMesh | None:
    size = _FACE * trunk_length(body)
    if size < _SMALLEST_FACE or not (mesher := backends.optional(FACE_MESHER)):
        return None
    right_first = [*EYES[::-1], NOSE, *MOUTH[::-1]]
    middle = body.points[[NOSE, *EYES, *EARS], :2].mean(axis=0)
    guess = Face(
        Box.around(*middle, *middle).grown(round(size / 2)),
        tuple((x, y) for x, y in body.points[right_first, :2].tolist()),
    )
    # The pose's own points lie on the back of a head too.
    looks_away = body.points[NOSE, 2] > body.points[EARS, 2].mean()
    if not seen.face and (looks_away or body.visibility[MOUTH].max() < _MOUTH_IN_VIEW):
        return None
    return mesher.find_meshes(pixels, [seen.face or guess])[0]
