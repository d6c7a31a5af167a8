"""MediaPipe's face mesh: 468 points on a face that a finder has found."""

import math
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Box, Face, FaceMesh, Pixels
from privkit_people.litert import LiteNetwork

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
        eyes = np.diff(_complex(face.landmarks[:2])).item() if face.landmarks else 1
        centre = complex(box.left + box.right, box.top + box.bottom) / 2
        rough = self._read(pixels, centre, _ROOM * max(box.width, box.height, 1) * _along(eyes))

        places = _complex(rough.points[:, :2])
        along = _along(np.diff(places[_OUTER_EYE_CORNERS]).item())
        upright = places / along
        low, high = (complex(end(upright.real), end(upright.imag)) for end in (np.min, np.max))
        side = _ROOM * max((high - low).real, (high - low).imag, 1)
        mesh = self._read(pixels, (low + high) / 2 * along, side * along)
        is_there = mesh.score >= _PRESENT_FROM and mesh.box.iou(box) >= _SAME_FACE_IOU
        return mesh if is_there else None

    def _read(self, pixels: Pixels, centre: complex, top_edge: complex) -> FaceMesh:
        values, presence = self._network.run(_crop(pixels, centre, top_edge))
        x, y, depth = values.reshape(-1, 3).T / _SIDE
        places = centre + top_edge * (x - 0.5 + 1j * (y - 0.5))
        points = np.column_stack([places.real, places.imag, depth * abs(top_edge)])
        return FaceMesh(points.astype(np.float32), (1 + math.tanh(presence.item() / 2)) / 2)


def _complex(points: Sequence[Sequence[float]] | NDArray[np.float32]) -> NDArray[np.complex128]:
    return np.asarray(np.asarray(points, float) @ (1, 1j))


def _along(line: complex) -> complex:
    return line / abs(line) if line else 1


def _crop(pixels: Pixels, centre: complex, top_edge: complex) -> Pixels:
    window = Box.around(centre.real, centre.imag, centre.real, centre.imag)
    window = window.grown(math.ceil(0.71 * abs(top_edge)) + 2)
    window = window.intersection(Box(0, 0, pixels.shape[1], pixels.shape[0]))
    if not window.area:
        return np.zeros((_SIDE, _SIDE, 3), np.uint8)
    # Sampling a large face without averaging first would alias.
    step = max(1, int(abs(top_edge) / _SIDE))
    size = (max(1, window.width // step), max(1, window.height // step))
    source = cv2.resize(pixels[window.slices], size, interpolation=cv2.INTER_AREA)
    across = top_edge / _SIDE
    first = centre - across * (_SIDE - 1) / 2 * (1 + 1j) - complex(window.left, window.top)
    matrix = np.array(
        [[across.real, -across.imag, first.real], [across.imag, across.real, first.imag]]
    )
    matrix *= np.divide(size, (window.width, window.height))[:, None]
    matrix[:, 2] -= 0.5
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    crop = cv2.warpAffine(source, matrix, (_SIDE, _SIDE), None, flags, cv2.BORDER_REPLICATE)
    return np.asarray(crop, np.uint8)
