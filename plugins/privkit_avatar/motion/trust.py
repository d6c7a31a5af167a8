"""Whether a pose can be believed, and which parts of it something hides.

This is all that the person's outline is used for. It shapes no pixel.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from privkit import (
    LANDMARKER,
    Box,
    Face,
    Frame,
    Landmarker,
    Landmarks,
    Mask,
    Outline,
    Pixels,
    Sighting,
    Task,
    union_within,
)
from privkit_avatar.joints import (
    ANKLES,
    EARS,
    ELBOWS,
    HIPS,
    KNEES,
    LIMBS,
    NOSE,
    SHOULDERS,
    TOES,
    WRISTS,
)
from privkit_avatar.motion.reading import trunk_length
from privkit_avatar.vectors import Floats

UNREAD = "no pose could be read"
_TOO_SMALL = "too small to read a pose"
_ASTRAY = "the pose that was read does not fit the person"

_CELLS = 48
# In lengths of the trunk: how far a joint may lie off the person, and the person off a bone.
_OFF_PERSON, _OFF_HEAD, _OFF_BONE = 0.15, 0.03, 0.55
_LARGEST_FACE = 0.95
_MIRROR_APART = 0.25
_HANDS_ASTRAY = 0.1
_FITS_FROM, _FITS_WELL, _CROWDED_FROM = 0.7, 1.0, 0.1
_CHAINS = (
    np.array([EARS, SHOULDERS, HIPS, KNEES, ANKLES, TOES]).T,
    np.array([SHOULDERS, ELBOWS, WRISTS]).T,
)
_CHANGED_LEVELS = 10


@dataclass(frozen=True, eq=False)
class CoarseMask:
    """Small enough to keep for each frame of a long video."""

    box: Box
    cells: NDArray[np.bool_]

    @classmethod
    def of(cls, mask: Mask) -> "CoarseMask":
        zoom = min(1, _CELLS / max(mask.box.width, mask.box.height))
        size = [max(1, round(side * zoom)) for side in (mask.box.width, mask.box.height)]
        share = cv2.resize(mask.pixels * np.uint8(255), size, interpolation=cv2.INTER_AREA)
        return cls(mask.box, share > 64)

    @property
    def points(self) -> Floats:
        step = np.divide((self.box.width, self.box.height), self.cells.shape[::-1])
        return np.asarray((np.argwhere(self.cells)[:, ::-1] + 0.5) * step + self.box[:2])

    def distances(self, points: Floats) -> Floats:
        """From each point to the mask, in pixels."""
        cell = self.box.height / len(self.cells)
        return np.maximum(0, _nearest(points, self.points) - 0.7 * cell)


def doubt_about(seen: Sighting, smallest: int) -> str | None:
    if max(seen.box.width, seen.box.height) < smallest:
        return _TOO_SMALL
    if not seen.landmarks:
        return UNREAD
    return None if _fit(seen) >= _FITS_FROM else _ASTRAY


def judged(
    seen: Sighting, others: list[Sighting], frames: tuple[Frame, Frame], task: Task, smallest: int
) -> tuple[Sighting, str | None]:
    """With the best pose that can be read, and any doubt about it.

    `frames` are the original and the one from which people were erased.
    """
    landmarker, (original, erased) = task.backends.get(LANDMARKER), frames
    seen, pixels = _with_own_pose(seen, others, original, erased, landmarker)
    doubt = doubt_about(seen, smallest)
    # In a video, the frames around it outvote a made-up pose.
    if not doubt and len(task.clip) == 1 and _is_imagined(seen, pixels, landmarker):
        return seen, _ASTRAY
    return seen, doubt


def _with_own_pose(
    seen: Sighting, others: list[Sighting], original: Frame, erased: Frame, landmarker: Landmarker
) -> tuple[Sighting, Pixels]:
    """Where people overlap, the model mixes their limbs. It is then shown this one alone."""
    is_crowded = any(seen.box.share_inside(other.box) > _CROWDED_FROM for other in others)
    if not is_crowded or (fit := _fit(seen)) >= _FITS_WELL:
        return seen, original.pixels
    alone, own = erased.pixels.copy(), _likely(seen)
    np.copyto(alone[own.box.slices], original.pixels[own.box.slices], where=own.pixels[..., None])
    again = replace(seen, landmarks=landmarker.find_landmarks(alone, [seen.box])[0])
    return (again, alone) if _fit(again) > fit else (seen, original.pixels)


def _is_imagined(seen: Sighting, pixels: Pixels, landmarker: Landmarker) -> bool:
    """A pose that the model made up, as for half of someone, comes out otherwise in a mirror."""
    box, width = seen.box, pixels.shape[1]
    mirrored = box._replace(left=width - box.right, right=width - box.left)
    (other,) = landmarker.find_landmarks(np.asarray(cv2.flip(pixels, 1)), [mirrored])
    if not (other and (body := seen.landmarks)):
        return True
    rows = [EARS, SHOULDERS, HIPS, ELBOWS, KNEES]
    own, theirs = body.points[rows, :2], other.points[rows, :2] * (-1, 1) + (width, 0)
    apart = np.linalg.norm((own - theirs).mean(axis=1), axis=1)
    weights = body.visibility[rows].max(axis=1) + 1e-3
    return bool(np.average(apart, weights=weights) > _MIRROR_APART * trunk_length(body))


def _fit(seen: Sighting) -> float:
    """The share of the joints that lie on the person, or if less, of the person on the bones."""
    if not (body := seen.landmarks):
        return 0
    person, trunk = CoarseMask.of(_likely(seen)), trunk_length(body)
    joints = [joint for joint in (*EARS, *LIMBS) if body.visibility[joint] > 0.5]
    is_on = person.distances(body.points[joints, :2].astype(float)) <= _OFF_PERSON * trunk
    is_explained = _nearest(person.points, _along_bones(body)) <= _OFF_BONE * trunk
    fit = min(_HANDS_ASTRAY + is_on.sum() / max(4, len(joints)), is_explained.mean())
    # A head that lies elsewhere is a neighbour's, and so is probably the rest.
    head = body.points[[NOSE, *EARS], :2].astype(float).mean(axis=0, keepdims=True)
    has_other_head = body.visibility[NOSE] > 0.5 and person.distances(head) > _OFF_HEAD * trunk
    is_theirs = not has_other_head and (not seen.face or _suits(seen.face, head[0], trunk))
    return float(fit if is_theirs else fit / 2)


def _suits(face: Face, head: Floats, trunk: float) -> bool:
    """The model can squeeze a whole small body into someone who shows only in part."""
    box = face.box
    middle = np.add(box[:2], box[2:]) / 2
    return bool(
        np.hypot(*head - middle) <= 0.7 * box.height and box.height <= _LARGEST_FACE * trunk
    )


def where_people_show(
    seen: Sighting,
    everyone: list[Sighting],
    original: Frame,
    erased: Frame,
    kept: NDArray[np.bool_],
) -> CoarseMask:
    """Around one person. What the erasing left as it was, such as a sign, stood in front."""
    box = seen.box.grown(max(seen.box.width, seen.box.height) // 8).intersection(original.box)
    apart = cv2.absdiff(original.pixels[box.slices], erased.pixels[box.slices])
    has_changed = cv2.cvtColor(apart, cv2.COLOR_RGB2GRAY) > _CHANGED_LEVELS
    people = union_within((each.region for each in everyone), box)
    return CoarseMask.of(Mask(box, (people & has_changed) | kept[box.slices]))


def _likely(seen: Sighting) -> Mask:
    mask = seen.region
    return Mask(mask.box, mask.likely) if isinstance(mask, Outline) and mask.likely.any() else mask


def _along_bones(body: Landmarks) -> Floats:
    chains = (body.points[each, :2].astype(float) for each in _CHAINS)
    return np.concatenate([np.linspace(c[:, :-1], c[:, 1:], 5).reshape(-1, 2) for c in chains])


def _nearest(points: Floats, others: Floats) -> Floats:
    return np.asarray(cdist(points, others).min(axis=1, initial=1e9))
