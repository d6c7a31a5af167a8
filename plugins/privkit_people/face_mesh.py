"""MediaPipe's face mesh: 468 points on a face that a finder has found."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from privkit import Face, FaceMesh, Pixels
from privkit_people.litert import LiteNetwork
from privkit_people.turned_squares import as_complex, direction, in_picture, upright_crop

_SIDE = 192
# The network was trained on upright faces with a quarter of their size free on each side.
_ROOM = 1.5
_OUTER_EYE_CORNERS = [33, 263]
_PRESENT_FROM = 0.5
_SAME_FACE_IOU = 0.3


class FaceMeshNetwork:
    def __init__(self, weights: Path) -> None:
        self._network = LiteNetwork(weights, ("conv2d_21", "conv2d_31"), "MediaPipe's face mesh")

    def find_meshes(self, pixels: Pixels, faces: Sequence[Face]) -> list[FaceMesh | None]:
        return [self._mesh_of(pixels, face) for face in faces]

    def _mesh_of(self, pixels: Pixels, face: Face) -> FaceMesh | None:
        """It looks twice, since its own points frame the face better than a finder's box."""
        box = face.box
        eyes = np.diff(as_complex(face.landmarks[:2])).item() if face.landmarks else 1
        centre = complex(box.left + box.right, box.top + box.bottom) / 2
        rough = self._read(pixels, centre, _ROOM * max(box.width, box.height, 1) * direction(eyes))

        places = as_complex(rough.points[:, :2])
        along = direction(np.diff(places[_OUTER_EYE_CORNERS]).item())
        upright = places / along
        low, high = (complex(end(upright.real), end(upright.imag)) for end in (np.min, np.max))
        side = _ROOM * max((high - low).real, (high - low).imag, 1)
        mesh = self._read(pixels, (low + high) / 2 * along, side * along)
        is_there = mesh.score >= _PRESENT_FROM and mesh.box.iou(box) >= _SAME_FACE_IOU
        return mesh if is_there else None

    def _read(self, pixels: Pixels, centre: complex, top_edge: complex) -> FaceMesh:
        values, presence = self._network.run(upright_crop(pixels, centre, top_edge, _SIDE))
        points = in_picture(values.reshape(-1, 3) / np.float32(_SIDE), centre, top_edge)
        return FaceMesh(points, (1 + math.tanh(presence.item() / 2)) / 2)
