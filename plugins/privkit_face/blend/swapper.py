"""Lays a synthetic face on the generic head, turns it as the original is turned, and blends."""

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Face, Pixels
from privkit_face import zones
from privkit_face.blend.lighting import as_grainy_as, as_soft_as, blurred, relit, resized
from privkit_face.blend.memory import Memory
from privkit_face.head import Floats, colours_at, pose_of, seen_points
from privkit_face.roles import Identity

# Synthetic faces are no sharper than this, in pixels between the eyes.
_WORKING_UNIT = 72
# In distances between the eyes.
_FEATHER = 0.14
_AROUND_LANDMARKS = 0.17


class Blend:
    needs_restoring = False

    def __init__(self, memory: Memory | None = None) -> None:
        """With a memory it serves one face of a video, frame after frame."""
        self._memory = memory

    def swap(
        self, pixels: Pixels, face: Face, identity: Identity, rng: np.random.Generator
    ) -> Pixels:
        original, full_size = pixels.astype(np.float32), (pixels.shape[1], pixels.shape[0])
        memory, stepless = self._memory or Memory(), self._memory is not None
        zoom = _WORKING_UNIT / pose_of(face, stepless=stepless).unit
        size = (max(1, round(full_size[0] * zoom)), max(1, round(full_size[1] * zoom)))
        landmarks = (np.array(face.landmarks) + 0.5) * size / full_size - 0.5
        pose = pose_of(Face(face.box, tuple(map(tuple, landmarks))), stepless=stepless)
        old = resized(original, size)

        points, on_head = seen_points(pose, size[1], size[0])
        new = colours_at(identity.pixels, pose_of(identity.face), points)
        old_skin, new_skin = (
            zones.like_skin(blurred(each, 0.025 * pose.unit), points) * on_head
            for each in (old, new)
        )
        new = relit(new, new_skin, old, old_skin, points, pose.unit, memory)
        new = resized(as_soft_as(old, new, points, pose.unit, memory), full_size)
        new = as_grainy_as(original, new, resized(zones.cheeks(points), full_size) > 0.5, rng)

        cover = resized(_cover(points, on_head, old_skin, landmarks, pose.unit), full_size)
        blended = original + cover[..., None] * (new - original)
        return np.asarray(blended.round().clip(0, 255), np.uint8)


def _cover(
    points: Floats, on_head: Floats, skin: Floats, landmarks: NDArray[np.float64], unit: float
) -> Floats:
    """1 on the inner face. Around that, skin is replaced, and hair and background stay."""
    inner = (zones.inner_face(points) & (on_head > 0.85)).astype(np.uint8)
    # The generic head fits no real one exactly, so the real landmarks are taken in as well.
    hull = cv2.convexHull(landmarks.round().astype(np.int32))
    cv2.fillConvexPoly(inner, hull, (1,))
    cv2.polylines(inner, [hull], True, (1,), round(2 * _AROUND_LANDMARKS * unit))
    outside = cv2.distanceTransform(1 - inner, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) / unit
    near = zones.ramp(np.asarray(outside, np.float32), _FEATHER, 0.01)
    outer = zones.whole_face(points) * zones.ramp(blurred(skin, 0.08 * unit), 0.3, 0.85)
    return np.asarray(1 - (1 - near) * (1 - outer), np.float32)
