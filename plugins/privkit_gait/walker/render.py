"""A camera on a walker, and the faults of cutting a person out of its picture."""

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit_gait.silhouettes.alignment import Masks
from privkit_gait.walker.body import Array, limbs
from privkit_gait.walker.traits import Scene, Traits

_STATURE = 120
_SHAPE = (152, 120)
_SUBPIXEL_BITS = 4
_AROUND = np.linspace(0, 2 * np.pi, 20, endpoint=False)
_DIRECTIONS = np.stack([np.cos(_AROUND), np.sin(_AROUND)], axis=-1)


def render(traits: Traits, scene: Scene, times: Array, rng: np.random.Generator) -> Masks:
    """A raw silhouette for each of `times`, which count frames."""
    outlines = _outlines(traits, scene, times)
    frames = np.zeros((len(times), *_SHAPE), np.uint8)
    points = np.round(outlines * 2**_SUBPIXEL_BITS).astype(np.int32)
    for frame, polygons in zip(frames, points, strict=True):
        for polygon in polygons:
            cv2.fillConvexPoly(frame, polygon, (255,), shift=_SUBPIXEL_BITS)
    if scene.faults:
        _miscut(frames, outlines.mean(axis=2), scene.faults, rng)
    return frames > 127


def _outlines(traits: Traits, scene: Scene, times: Array) -> Array:
    """Pixel corners of each limb's polygon, with shape (frames, limbs, corners, 2)."""
    parts = limbs(traits, scene, times)
    centres = np.array([[blob.centre for blob in limb] for limb in parts])
    radii = np.array([[blob.radii for blob in limb] for limb in parts])[:, :, None]
    azimuth = np.radians(scene.azimuth + scene.turn * (times - times.mean()))
    sin, cos, tilt = np.sin(azimuth), np.cos(azimuth), np.radians(scene.elevation)

    forward, up, sideways = np.moveaxis(centres, -1, 0)
    away = -forward * cos - sideways * sin
    zoom = _STATURE / (1 + (away * np.cos(tilt) - up * np.sin(tilt)) / scene.distance)
    screen = np.stack([sideways * cos - forward * sin, -up * np.cos(tilt) - away * np.sin(tilt)])
    across = np.hypot(radii[..., 0] * sin, radii[..., 2] * cos)
    # The polygon's own edge pixels are drawn too, which adds half a pixel.
    axes = np.stack([across * zoom, radii[..., 1] * zoom], axis=-1)[..., None, :] - 0.4
    middles = np.moveaxis(screen * zoom, 0, -1)[..., None, :] + np.array(_SHAPE[::-1]) / 2

    # In each direction, the hull of two ellipses reaches as far as the further of them.
    stretched = axes * _DIRECTIONS
    rims = middles + axes * stretched / np.linalg.norm(stretched, axis=-1, keepdims=True)
    reach = (rims * _DIRECTIONS).sum(axis=-1, keepdims=True)
    hulls: Array = np.where(reach[:, 0] > reach[:, 1], rims[:, 0], rims[:, 1])
    return hulls.swapaxes(0, 1)


def _miscut(
    frames: NDArray[np.uint8], anchors: Array, faults: float, rng: np.random.Generator
) -> None:
    """Ragged edges, a shadow at the feet, and holes that follow a limb."""
    holes = [
        (rng.integers(anchors.shape[1]), rng.normal(0, 3, 2), rng.uniform(1, 4, 2))
        for _ in range(rng.poisson(2.5 * faults**2))
    ]
    has_shadow, blur = rng.random() < 0.3 * faults, rng.uniform(0.8, 1.5)
    level = 127 + rng.normal(0, 14)
    noise = rng.standard_normal((len(frames), _SHAPE[0] // 3, _SHAPE[1] // 3), np.float32)
    for frame, places, grain in zip(frames, anchors, noise, strict=True):
        for limb, offset, size in holes:
            if rng.random() < 0.8:
                _ellipse(frame, places[limb] + offset, size * rng.uniform(0.6, 1.4, 2), 0)
        if has_shadow:
            foot = places[places[:, 1].argmax()]
            _ellipse(frame, foot + rng.normal((0, 1), (3, 0.5)), rng.uniform((3, 1), (10, 3)), 255)
        ragged = cv2.resize((38 * faults * grain).clip(-90, 90), _SHAPE[::-1])
        frame[:] = (cv2.GaussianBlur(frame, (5, 5), blur) + ragged > level) * np.uint8(255)


def _ellipse(frame: NDArray[np.uint8], centre: Array, radii: Array, colour: int) -> None:
    cv2.ellipse(frame, (centre.tolist(), (2 * radii).tolist(), 0), (colour,), cv2.FILLED)
