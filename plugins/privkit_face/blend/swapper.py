"""Turns a synthetic face as the original is turned, gives it that expression, and blends it in.

Without meshes, the face lies on a generic head and keeps its own expression.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Face, FaceMesh, Pixels
from privkit_face import zones
from privkit_face.blend.acting import acted
from privkit_face.blend.features import INNER_FACE
from privkit_face.blend.lighting import as_grainy_as, as_soft_as, blurred, relit, resized
from privkit_face.blend.memory import Memory
from privkit_face.blend.mouth import teeth_of, with_lip_colour, with_mouth
from privkit_face.blend.warping import warped
from privkit_face.head import Floats, colours_at, pose_of, seen_points
from privkit_face.roles import Identity

# Synthetic faces are no sharper than this, in pixels between the eyes.
_WORKING_UNIT, _GRAINY_FROM = 72, 30
# In distances between the eyes.
_FEATHER = 0.14
_AROUND_LANDMARKS, _AROUND_MESH = 0.17, 0.04
# The newest frame's say in what counts as the face's build and not its expression.
_SHAPE_SETTLES = 0.02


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
        inner = _generic_inner_face(points, on_head, landmarks, pose.unit)
        mesh = face.mesh and FaceMesh(face.mesh.points * np.float32(zoom) - np.float32(0.5))
        if mesh and identity.face.mesh:
            new, places = _acting(
                identity.pixels, identity.face.mesh, mesh, new, old, points, memory
            )
            features = np.vstack([places[INNER_FACE], mesh.points[INNER_FACE]])
            inner = _hull(features, _AROUND_MESH * pose.unit, inner.shape)
            on_head = blurred(
                _hull(mesh.points, 0, inner.shape).astype(np.float32), 0.03 * pose.unit
            )
        old_skin, new_skin = (
            zones.like_skin(blurred(each, 0.025 * pose.unit), points) * on_head
            for each in (old, new)
        )
        new = relit(new, new_skin, old, old_skin, points, pose.unit, memory)
        if mesh and identity.face.mesh:
            new = with_lip_colour(new, places, old, mesh.points)
        new = resized(as_soft_as(old, new, points, pose.unit, memory), full_size)
        # On a small face, what looks like grain is the face's own shape.
        if _WORKING_UNIT / zoom >= _GRAINY_FROM:
            new = as_grainy_as(original, new, resized(zones.cheeks(points), full_size) > 0.5, rng)

        cover = resized(_cover(points, on_head, old_skin, inner, pose.unit), full_size)
        blended = original + cover[..., None] * (new - original)
        return np.asarray(blended.round().clip(0, 255), np.uint8)


def _acting(
    pixels: Pixels,
    own: FaceMesh,
    mesh: FaceMesh,
    new: Floats,
    old: Floats,
    points: Floats,
    memory: Memory,
) -> tuple[Floats, Floats]:
    """The new face with the old one's expression, and where its mesh's points now are."""
    now = memory.followed("expression", mesh.frontal)
    shape = acted(own.frontal, now, memory.settled("usual shape", now, _SHAPE_SETTLES))
    matrix = mesh.to_picture
    places = shape @ matrix[:3, :3].T + matrix[:3, 3]
    new = warped(pixels, own, places, new)
    teeth = memory.settled("teeth", teeth_of(old, mesh.points, zones.skin_colour(old, points)), 0.5)
    new = with_mouth(new, own.frontal, shape, places, zones.skin_colour(new, points), teeth)
    return new, places


def _generic_inner_face(
    points: Floats, on_head: Floats, landmarks: Floats, unit: float
) -> NDArray[np.bool_]:
    # The generic head fits no real one exactly, so the real landmarks are taken in as well.
    own = _hull(landmarks, _AROUND_LANDMARKS * unit, on_head.shape)
    return (zones.inner_face(points) & (on_head > 0.85)) | own


def _hull(points: Floats, margin: float, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    inside, hull = np.zeros(shape, np.uint8), cv2.convexHull(points[:, :2].round().astype(np.int32))
    cv2.fillConvexPoly(inside, hull, (1,))
    cv2.polylines(inside, [hull], True, (1,), max(1, round(2 * margin)))
    return inside > 0


def _cover(
    points: Floats, on_head: Floats, skin: Floats, inner: NDArray[np.bool_], unit: float
) -> Floats:
    """1 on the inner face. Around that, skin is replaced, and hair and background stay."""
    outside = cv2.distanceTransform((~inner).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    near = zones.ramp(np.asarray(outside / unit, np.float32), _FEATHER, 0.01)
    near = np.maximum(near * zones.ramp(on_head, 0.2, 0.8), inner * zones.ramp(on_head, 0, 0.4))
    outer = zones.whole_face(points) * zones.ramp(blurred(skin, 0.08 * unit), 0.3, 0.85)
    return np.asarray(1 - (1 - near) * (1 - outer), np.float32)
