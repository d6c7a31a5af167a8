"""Drawn people, and one fake model that really looks for them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit._types.backend import Backend
from privkit._types.clip import Pixels
from privkit._types.geometry import Box, Mask
from privkit._types.person import Face, FaceMesh, Hand, Sighting
from privkit._types.roles import (
    AGE_JUDGE,
    BODY_EMBEDDER,
    CLOAK_JUDGE,
    DETECTOR,
    FACE_EMBEDDER,
    FACE_FINDER,
    FACE_MESHER,
    HAND_FINDER,
    PERSON_FINDER,
    PERSON_SEGMENTER,
)

if TYPE_CHECKING:
    from torch import Tensor

# A drawn person has more red than green by this much, which a cloak can just take away.
_REDNESS = 12
_PERSON_FROM = 8
_MIN_AREA = 40
_CELL = 8
# A drawn face has more blue than green, and a texture that tells whose it is.
_BLUENESS = 40
_FACE_CELLS = 12
_LANDMARKS = ((0.28, 0.38), (0.72, 0.38), (0.5, 0.58), (0.32, 0.78), (0.68, 0.78))


def draw_people(
    boxes: Sequence[tuple[int, int, int, int]], *, width: int = 160, height: int = 120
) -> Pixels:
    """A textured scene with a reddish, textured ellipse in each box."""
    grain = np.random.default_rng(0).integers(60, 200, (height // 2 + 1, width // 2 + 1, 1))
    scene = grain.repeat(2, 0).repeat(2, 1)[:height, :width] * np.ones(3, int)
    rows, columns = np.mgrid[:height, :width] + 0.5
    inside = np.zeros((height, width), bool)
    for left, top, right, bottom in boxes:
        across = (2 * columns - left - right) / (right - left)
        down = (2 * rows - top - bottom) / (bottom - top)
        inside |= across**2 + down**2 <= 1
    scene[inside, 0] += _REDNESS
    return np.asarray(scene, np.uint8)


def draw_face(scene: Pixels, box: tuple[int, int, int, int], identity: int) -> Pixels:
    """A copy of a scene with a bluish face in the box. An identity looks the same anywhere."""
    place, drawn = Box(*box), scene.copy()
    texture = np.random.default_rng(identity).integers(60, 200, (_FACE_CELLS,) * 2, np.uint8)
    grey = cv2.resize(texture, (place.width, place.height), interpolation=cv2.INTER_NEAREST)
    redness = scene[place.slices][..., 0] - scene[place.slices][..., 1]
    drawn[place.slices] = np.dstack([grey + redness, grey, grey + _BLUENESS])
    return drawn


def draw_walk(frames: int = 26) -> NDArray[np.uint8]:
    """The silhouettes of a plain figure that walks to the left, with shape (frames, 64, 44)."""
    walk = np.zeros((frames, 64, 44), np.uint8)
    for index, frame in enumerate(walk):
        swing = np.sin(2 * np.pi * index / 26)
        cv2.circle(frame, (21, 4), 4, (255,), cv2.FILLED)
        cv2.ellipse(frame, (22, 23), (6, 15), 0, 0, 360, (255,), cv2.FILLED)
        for side in (-swing, swing):
            cv2.line(frame, (22, 14), (round(22 + 9 * side), 35), (255,), 2)
            cv2.line(frame, (22, 33), (round(22 + 13 * side), 62), (255,), 4)
    return walk


def _reddish(pixels: Pixels) -> NDArray[np.uint8]:
    redness = pixels[..., 0].astype(np.float32) - pixels[..., 1]
    return np.asarray(cv2.medianBlur(redness, 5) >= _PERSON_FROM, np.uint8)


def _boxes(where: NDArray[np.uint8]) -> list[Box]:
    stats = cv2.connectedComponentsWithStats(where)[2][1:].tolist()
    return [
        Box(left, top, left + width, top + height)
        for left, top, width, height, area in stats
        if area >= _MIN_AREA
    ]


def _unit(texture: NDArray[np.generic]) -> NDArray[np.float32]:
    centred = texture.astype(np.float32).ravel() - texture.astype(np.float32).mean()
    return np.asarray(centred / max(float(np.linalg.norm(centred)), 1e-6), np.float32)


class FakeModel:
    """Finds, outlines, detects and embeds drawn people and faces. Subclass it to add faults."""

    threshold = 0.5
    sure_threshold = 0.8
    sure_score = 0.8

    def find(self, pixels: Pixels) -> Sequence[Sighting]:
        return self._blobs(pixels)

    def sweep(self, pixels: Pixels) -> Sequence[Sighting]:
        return self._blobs(pixels)

    def segment(self, pixels: Pixels, boxes: Sequence[Box]) -> Sequence[Mask]:
        reddish = _reddish(pixels).astype(bool)
        return [Mask(box, reddish[box.slices]) for box in boxes]

    def detect(self, pixels: Pixels, threshold: float) -> Sequence[Sighting]:
        import torch

        logits, boxes = self.candidates(torch.tensor(pixels).permute(2, 0, 1)[None] / 255, 1)
        corners = boxes * torch.tensor([pixels.shape[1], pixels.shape[0]] * 2)
        return [
            Sighting(Box.around(*box), score)
            for score, box in zip(logits.sigmoid().tolist(), corners.tolist(), strict=True)
            if score >= threshold
        ]

    def candidates(self, image: Tensor, zoom: float) -> tuple[Tensor, Tensor]:
        """One for each cell of a grid, scored by how reddish the cell is."""
        import torch

        rows, columns = (max(1, side // _CELL) for side in image.shape[2:])
        redness = torch.nn.functional.adaptive_avg_pool2d(
            image[:, 0] - image[:, 1], (rows, columns)
        )
        cells = torch.cartesian_prod(torch.arange(rows), torch.arange(columns)).flip(1)
        boxes = torch.cat([cells, cells + 1], dim=1) / torch.tensor([columns, rows] * 2)
        return redness.flatten() * 255 - _PERSON_FROM, boxes

    def embed(self, pixels: Pixels, inside: NDArray[np.bool_]) -> NDArray[np.float32]:
        """The texture itself, which is different at every place of a scene."""
        return _unit(pixels[inside, 1])

    def find_faces(self, pixels: Pixels) -> Sequence[Face]:
        return self._faces(pixels)

    def sweep_faces(self, pixels: Pixels) -> Sequence[Face]:
        return self._faces(pixels)

    def embed_face(self, pixels: Pixels, face: Face) -> NDArray[np.float32]:
        green = pixels[face.box.slices][..., 1]
        return _unit(cv2.resize(green, (_FACE_CELLS,) * 2, interpolation=cv2.INTER_AREA))

    def find_meshes(self, pixels: Pixels, faces: Sequence[Face]) -> Sequence[FaceMesh | None]:
        """A drawn face has no expression, and a drawn person no hands and no age."""
        return [None] * len(faces)

    def find_hands(self, pixels: Pixels, places: Sequence[Box]) -> Sequence[Hand]:
        return []

    def childlike(self, pixels: Pixels, face: Face) -> float:
        return 0

    def _blobs(self, pixels: Pixels) -> list[Sighting]:
        return [Sighting(box) for box in _boxes(_reddish(pixels))]

    def _faces(self, pixels: Pixels) -> list[Face]:
        blueness = pixels[..., 2].astype(np.int16) - pixels[..., 1]
        return [
            Face(
                box,
                tuple((box.left + x * box.width, box.top + y * box.height) for x, y in _LANDMARKS),
            )
            for box in _boxes(np.asarray(np.abs(blueness - _BLUENESS) <= _BLUENESS / 4, np.uint8))
        ]


_ROLES = (
    *(PERSON_FINDER, PERSON_SEGMENTER, DETECTOR, CLOAK_JUDGE),
    *(BODY_EMBEDDER, FACE_FINDER, FACE_EMBEDDER, FACE_MESHER, HAND_FINDER, AGE_JUDGE),
)

FAKE_BACKEND = Backend(
    "fake", roles=_ROLES, load=lambda setup: FakeModel(), summary="Finds drawn people, for tests"
)
USE_FAKES = {role.name: FAKE_BACKEND.name for role in _ROLES}
