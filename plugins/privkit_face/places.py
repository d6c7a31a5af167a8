"""Where in a frame a person's new face goes, or why it cannot."""

from functools import cached_property

import cv2
import numpy as np

from privkit import FACE_FINDER, Box, Face, Frame, Mask, Pixels, Sighting, Task, union_within
from privkit_face import zones
from privkit_face.head import colours_at, on_surface, pose_of

PARTLY_COVERED = "the face is partly covered by another method"
UNCLEAR = "the face is too covered or unclear to swap"

_MOST_YAW = 62
_MOST_PITCH = 36
_MOST_OVERLAP = 0.25
# In log colour ratios, between the upper face and the cheeks. A mask or a scarf is further off.
_MOST_HUE_GAP = 0.3
_REPAINTED_FROM = 0.95
_UNTOUCHED_BELOW = 0.1
_MIN_SHARE_ON_HEAD = 0.3


class Places:
    def __init__(self, task: Task, frame: Frame, original: Frame, smallest: int) -> None:
        self._pixels, self._original, self._smallest = frame.pixels, original.pixels, smallest
        self._finder = task.backends.get(FACE_FINDER)
        everyone = (person.sightings.get(frame.index) for person in task.everyone)
        self._faces = [seen.face for seen in everyone if seen and seen.face]

    def to_swap(self, seen: Sighting, closer: Face | None = None) -> tuple[Face | None, str | None]:
        """The face to swap, or why the person must be redacted. Neither if nothing is to do.

        `closer` is their face as a closer look found it.
        """
        face = closer or seen.face
        repainted = self._changed(_inner_face(face) if face and face.landmarks else seen.head)
        if repainted >= _REPAINTED_FROM:
            return self._painted_face(seen), None
        if face and repainted > _UNTOUCHED_BELOW:
            return None, PARTLY_COVERED
        score = seen.face.score if seen.face else 0
        reason = self._obstacle(face, [other for other in self._faces if other.score > score])
        return (None, reason) if reason else (face, None)

    def _changed(self, mask: Mask) -> float:
        crop = mask.box.slices
        return float((self._pixels[crop] != self._original[crop]).any(axis=2)[mask.pixels].mean())

    def _painted_face(self, seen: Sighting) -> Face | None:
        """A generated body has a face of its own, near where the old one was, or none."""
        near = seen.head.box.grown(seen.head.box.width // 2)
        faces = [
            face
            for face in self._faces_now
            if face.box.share_inside(near) >= _MIN_SHARE_ON_HEAD
            and not self._obstacle(face, [])
            and self._changed(_inner_face(face)) >= _REPAINTED_FROM
        ]
        return max(faces, key=lambda face: face.box.iou(seen.head.box), default=None)

    @cached_property
    def _faces_now(self) -> list[Face]:
        bounds = Box(0, 0, self._pixels.shape[1], self._pixels.shape[0])
        found = self._finder.find_faces(self._pixels)
        return [Face(each.box.intersection(bounds), each.landmarks, each.score) for each in found]

    def _obstacle(self, face: Face | None, nearer: list[Face]) -> str | None:
        return _obstacle(self._pixels, face, nearer, self._smallest, self._finder.sure_score)


def _obstacle(
    pixels: Pixels, face: Face | None, nearer: list[Face], smallest: int, sure_score: float
) -> str | None:
    if face is None or not face.landmarks:
        return "no face shows"
    if max(face.box.width, face.box.height) < smallest:
        return "the face is too small to swap"
    pose = pose_of(face)
    if abs(pose.yaw) > _MOST_YAW or abs(pose.pitch) > _MOST_PITCH:
        return "the face is turned too far to swap"
    if face.score < sure_score:
        return UNCLEAR
    bounds = Box(0, 0, pixels.shape[1], pixels.shape[0])
    if not all(0 <= x < bounds.right and 0 <= y < bounds.bottom for x, y in face.landmarks):
        return "the face is cut off by the picture's edge"
    if union_within((Mask.filled(other.box) for other in nearer), face.box).mean() > _MOST_OVERLAP:
        return "the face is behind another"
    if _hue_gap(pixels, face) > _MOST_HUE_GAP:
        return "the face is too covered to swap"
    return None


def _hue_gap(pixels: Pixels, face: Face) -> float:
    """Between the upper face and the skin around the nose, where no beard grows."""
    pose = pose_of(face)

    def hue(across: float, top: float, bottom: float) -> np.ndarray:
        points = on_surface(
            *np.meshgrid(np.linspace(-across, across, 12), np.linspace(top, bottom, 8))
        )
        colours = zones.log_colours(colours_at(pixels, pose, points))
        return np.asarray(np.median(colours, axis=(0, 1))[1:])

    # A cap hides the forehead and sunglasses the bridge of the nose, but seldom both.
    above = (hue(0.3, -0.6, -0.35), hue(0.15, -0.2, 0.1))
    return min(float(np.linalg.norm(each - hue(0.55, 0.45, 0.7))) for each in above)


def _inner_face(face: Face) -> Mask:
    """The pixels between the eyes and the mouth."""
    shape = np.zeros((face.box.height, face.box.width), np.uint8)
    corners = (np.array(face.landmarks) - face.box[:2]).round().astype(np.int32)
    cv2.fillConvexPoly(shape, cv2.convexHull(corners), (1,))
    return Mask(face.box, shape > 0) if shape.any() else Mask.filled(face.box)
