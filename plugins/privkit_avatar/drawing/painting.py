"""One stand-in, laid into the picture with its shadow."""

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from privkit import Box, Pixels
from privkit_avatar.drawing.light import Light
from privkit_avatar.drawing.mesh import mesh_of
from privkit_avatar.drawing.raster import FAR, rasterize
from privkit_avatar.figure.looks import Look
from privkit_avatar.figure.styles import STYLES
from privkit_avatar.motion import rig
from privkit_avatar.motion.hiding import places_on
from privkit_avatar.vectors import Floats, ramp

# Each pixel is drawn as several, which smooths the edges, but never more than this many in all.
_MOST_SAMPLES = 4e6
# In metres: how far a crease's shade spreads, and the step in depth at which it is darkest.
_CREASE_REACH, _CREASE_DEPTH = 0.014, 0.06
_CREASE_SHADE, _GROUND_SHADE = 0.45, 0.45
_SOLE = 0.07

Plane = NDArray[np.float32]


def paint(
    canvas: Pixels, pose: rig.Pose, hidden: NDArray[np.bool_], look: Look, light: Light, style: str
) -> None:
    mesh = mesh_of(list(STYLES[style](pose, look)), int(np.clip(1.4 * pose.size**0.5, 10, 56)))
    places = pose.in_picture(mesh.points)
    box = Box.around(*places.min(axis=0), *places.max(axis=0)).grown(2)
    box = box.intersection(Box(0, 0, canvas.shape[1], canvas.shape[0]))
    if not box.area:
        return
    zoom = min(3 if pose.size < 150 else 2, (_MOST_SAMPLES / box.area) ** 0.5)
    samples = [max(1, round(side * zoom)) for side in (box.width, box.height)]
    inside = (places - box[:2]) * np.divide(samples, (box.width, box.height))
    is_flat = style == "silhouette"
    colours = light.graded(look.top + 0 * mesh.colours) if is_flat else light.on(mesh)
    picture, depth = rasterize(np.c_[inside, mesh.points[:, 2]], colours, mesh.triangles, *samples)

    def in_box(layer: NDArray[np.uint8]) -> Plane:
        method = cv2.INTER_AREA if zoom >= 1 else cv2.INTER_LINEAR
        resized = cv2.resize(layer, (box.width, box.height), interpolation=method)
        # No lens is as sharp as a drawing.
        return np.asarray(cv2.GaussianBlur(resized.astype(np.float32), (3, 3), 0.45), np.float32)

    opacity = in_box((depth < FAR) * np.uint8(255)) / 255
    showing = _showing(box, pose, hidden) if hidden.any() else np.ones_like(opacity)
    shade = showing if is_flat else showing * _creases(depth, zoom * pose.size, box)
    _shade_the_ground(canvas, pose, hidden)
    behind = canvas[box.slices] * (1 - opacity * showing)[..., None]
    canvas[box.slices] = (behind + in_box(picture) * shade[..., None] + 0.5).clip(0, 255)


def _creases(depth: Plane, samples_per_metre: float, box: Box) -> Plane:
    """Darkens what lies just behind something else, which parts an arm from the chest."""
    step = max(1, int(_CREASE_REACH * samples_per_metre / 4))
    depth = depth[step // 2 :: step, step // 2 :: step] if min(depth.shape) > step else depth
    drawn = (depth < FAR).astype(np.float32)
    sigma = _CREASE_REACH * samples_per_metre / step
    near, weight = (cv2.GaussianBlur(each, (0, 0), sigma) for each in (depth * drawn, drawn))
    behind = (depth - near / np.maximum(weight, 1e-6)) * drawn
    shade = (1 - _CREASE_SHADE * ramp(behind, 0.006, _CREASE_DEPTH)).astype(np.float32)
    soft = cv2.GaussianBlur(shade, (0, 0), 0.7)
    return np.asarray(cv2.resize(soft, (box.width, box.height)), np.float32)


def _showing(box: Box, pose: rig.Pose, hidden: NDArray[np.bool_]) -> Plane:
    """A pixel is left out if the nearest place on the skeleton is a hidden one."""
    places = places_on(pose)
    arms = pose.in_picture(pose.joints[rig.SHOULDERS : rig.WRISTS + 1])
    arms = np.linspace(arms[:-1], arms[1:], 8).reshape(-1, 2)
    is_free = _nearest(cdist(arms, places[hidden])) > _nearest(cdist(arms, places[~hidden]))
    x, y = (np.linspace(box[k], box[k + 2], 65)[:-1] + (box[k + 2] - box[k]) / 128 for k in (0, 1))
    grid = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
    shown = np.vstack([places[~hidden], arms[is_free]])
    lead = _nearest(cdist(grid, places[hidden])) - _nearest(cdist(grid, shown))
    return ramp(cv2.resize(lead.reshape(64, 64), (box.width, box.height)), -1.5, 1.5).astype(
        np.float32
    )


def _nearest(distances: Floats) -> Floats:
    return np.asarray(distances.min(axis=1, initial=1e6))


def _shade_the_ground(canvas: Pixels, pose: rig.Pose, hidden: NDArray[np.bool_]) -> None:
    """Under each foot that shows and is about as low as the other."""
    feet = pose.joints[rig.ANKLES : rig.TOES + 1].mean(axis=0)
    lowest, bounds = pose.joints[..., 1].max(), Box(0, 0, canvas.shape[1], canvas.shape[0])
    for foot in feet[~hidden[:, -1]]:
        x, y = pose.in_picture(foot + np.array([0, _SOLE / 2, 0]))
        across, down = 0.17 * pose.size, 0.045 * pose.size
        box = Box.around(x - 3 * across, y - 3 * down, x + 3 * across, y + 3 * down)
        box = box.intersection(bounds)
        if box.area:
            rows, columns = np.ogrid[box.slices]
            spread = np.exp(-(((columns - x) / across) ** 2 + ((rows - y) / down) ** 2))
            shade = 1 - _GROUND_SHADE * ramp(lowest - foot[1], 0.3, 0.08) * spread
            canvas[box.slices] = (canvas[box.slices] * shade[..., None]).round()
