"""A generic head in three dimensions, and its pose from five landmarks.

Head coordinates have their origin between the eyes and the distance between the eyes as their
unit, with x to the right, y down and z towards the camera.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation
from scipy.special import softmax

from privkit import Face
from privkit_face.alignment import similarity

Floats = NDArray[np.floating[Any]]

# Across and down they follow the ArcFace template.
LANDMARKS = np.array(
    [(-0.5, 0, 0), (0.5, 0, 0), (0, 0.57, 0.5), (-0.42, 1.13, 0.08), (0.42, 1.13, 0.08)]
)
CHIN = 1.85
_CROWN = -1.5
_HALF_WIDTH = 1.12
_DEPTH = 1.1

# What a degree of pitch or a unit of stretch costs, against squared landmark error.
# Without them a long nose would be read as a bowed head.
_PITCH_COST = 8e-6
_STRETCH_COST = 0.25
_MISFIT_OF_A_STEP = 1e-3
_SPREAD = float(LANDMARKS[:, :2].var(axis=0).sum()) * len(LANDMARKS)
_SURFACE_SAMPLES = 160
_DEPTH_MAP_UNIT = 14


@dataclass(frozen=True, eq=False)
class Pose:
    yaw: float
    """In degrees. Positive if the nose points to the picture's right."""
    pitch: float
    to_camera: NDArray[np.float64]
    """3x3, from head coordinates to pixels, with depth in pixels as the third."""
    origin: NDArray[np.float64]
    unit: float
    """The distance between the eyes in pixels, were the head not turned."""

    def project(self, points: NDArray[np.floating]) -> Floats:
        return np.asarray(points @ self.to_camera[:2].T + self.origin, np.float32)


def pose_of(face: Face, *, stepless: bool = False) -> Pose:
    """The best of a grid of poses. In a video its steps would show, so `stepless` averages."""
    shapes, matrices, centred, costs = _candidates()
    seen = np.array(face.landmarks) @ (1, 1j)
    seen -= seen.mean()
    # What is left of the landmarks' spread after the best turn and zoom of each candidate.
    explained = np.abs(centred.conj() @ seen) ** 2 / (np.abs(centred) ** 2).sum(axis=1)
    misfits = _SPREAD * (1 - explained / max(np.vdot(seen, seen).real, 1e-9)) + costs
    shape, matrix = shapes[misfits.argmin()], matrices[misfits.argmin()]
    if stepless:
        shape = softmax(-misfits / _MISFIT_OF_A_STEP) @ shapes
        (matrix,) = _matrices(shape[None])
    placing = similarity(LANDMARKS @ matrix[:2].T, face.landmarks)
    unit = max(float(np.hypot(*placing[:, 0])), 1e-3)
    to_camera = np.vstack([placing[:, :2] @ matrix[:2], unit * matrix[2]])
    yaw, pitch, _ = shape.tolist()
    return Pose(yaw, pitch, to_camera, placing[:, 2], unit)


@cache
def _candidates() -> tuple[NDArray[np.float64], ...]:
    grid = np.meshgrid(np.arange(-80, 81, 2), np.arange(-40, 41, 4), np.linspace(0.85, 1.24, 14))
    shapes = np.column_stack([axis.ravel() for axis in grid]).astype(float)
    _, pitch, stretch = shapes.T
    matrices = _matrices(shapes)
    flat = (matrices[:, 0] + 1j * matrices[:, 1]) @ LANDMARKS.T
    costs = _PITCH_COST * pitch**2 + _STRETCH_COST * (stretch - 1) ** 2
    return shapes, matrices, flat - flat.mean(axis=1, keepdims=True), costs


def _matrices(shapes: NDArray[np.float64]) -> NDArray[np.float64]:
    """From rows of yaw, pitch and stretch."""
    matrices = Rotation.from_euler("yx", shapes[:, :2], degrees=True).as_matrix()
    matrices[:, :, 1] *= shapes[:, 2:]
    return np.asarray(matrices)


def half_width(y: NDArray[np.floating]) -> Floats:
    """The head is widest at the cheekbones, and narrows to the chin and the crown."""
    along = np.where(y > 0.2, (y - 0.2) / (CHIN + 0.05 - 0.2), (y - 0.2) / (_CROWN - 0.2))
    return np.asarray(_HALF_WIDTH * np.clip(1 - along**2.6, 1e-3, 1) ** 0.5, np.float32)


def on_surface(x: NDArray[np.floating], y: NDArray[np.floating]) -> Floats:
    """The points of the front of the head that lie at these x and y."""
    width = half_width(y)
    roundness = np.sqrt(np.clip(1 - (x / width) ** 2, 0, 1))
    skull = (
        0.14 - _DEPTH * width / _HALF_WIDTH * (1 - roundness) - 0.25 * np.minimum(y + 0.4, 0) ** 2
    )
    nose = np.interp(y, [-0.15, 0.57, 0.8], [0, 0.36, 0]) * np.exp(-((x / 0.22) ** 2))
    return np.stack([x, y, skull + nose], axis=-1, dtype=np.float32)


def colours_at(pixels: NDArray[Any], pose: Pose, points: Floats) -> Floats:
    """What a picture shows at a grid of points on its head."""
    across, down = np.moveaxis(pose.project(points), 2, 0)
    colours = cv2.remap(pixels, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    return np.asarray(colours, np.float32)


def seen_points(pose: Pose, height: int, width: int) -> tuple[Floats, Floats]:
    """For each pixel, the point of the head that it shows, and from 0 to 1 if it shows one."""
    around, y = np.meshgrid(
        np.linspace(-np.pi / 2, np.pi / 2, _SURFACE_SAMPLES),
        np.linspace(_CROWN, CHIN, _SURFACE_SAMPLES),
    )
    surface = on_surface(np.sin(around) * half_width(y), y).reshape(-1, 3)
    depths = surface @ pose.to_camera[2]
    zoom = _DEPTH_MAP_UNIT / pose.unit
    size = np.array([max(1, round(width * zoom)), max(1, round(height * zoom))])
    cells = np.floor((pose.project(surface) + 0.5) * size / (width, height)).astype(int)
    is_inside = ((cells >= 0) & (cells < size)).all(axis=1)
    nearest = np.full(size[::-1], -np.inf, np.float32)
    np.maximum.at(nearest, tuple(cells[is_inside].T[::-1]), depths[is_inside])

    is_hit = np.isfinite(nearest)
    hits = cv2.GaussianBlur(is_hit.astype(np.float32), (0, 0), 1.2)
    smooth = cv2.GaussianBlur(np.where(is_hit, nearest, 0), (0, 0), 1.2)
    far = -_DEPTH * pose.unit
    depth = cv2.resize((smooth + 1e-3 * far) / (hits + 1e-3), (width, height))
    rows, columns = np.mgrid[:height, :width].astype(np.float32)
    camera = np.dstack([columns - pose.origin[0], rows - pose.origin[1], depth])
    points = camera @ np.linalg.pinv(pose.to_camera).T
    return points.astype(np.float32), np.asarray(cv2.resize(hits, (width, height)), np.float32)
