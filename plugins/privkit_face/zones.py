"""The parts of a face, as weights from 0 to 1 over points in head coordinates."""

import numpy as np
from numpy.typing import NDArray

from privkit_face.head import CHIN, Floats, half_width

# How far from the cheeks' colour skin can be, in log brightness and in log colour ratios.
_SKIN_DARKER, _SKIN_BRIGHTER, _SKIN_HUE = 0.55, 0.7, 0.2


def ramp(value: Floats, start: float, end: float) -> Floats:
    """0 at `start` and 1 at `end`, with a smooth step between."""
    share = np.clip((value - start) / (end - start), 0, 1)
    return np.asarray(share * share * (3 - 2 * share), np.float32)


def _oval(points: Floats, x: float, y: float, across: float, down: float) -> Floats:
    """The distance from a centre and its mirror image, as a share of the oval's radius."""
    return np.hypot((np.abs(points[..., 0]) - x) / across, (points[..., 1] - y) / down)


def inner_face(points: Floats) -> NDArray[np.bool_]:
    """The part that holds brows, eyes, nose and mouth."""
    x, y = np.abs(points[..., 0]), points[..., 1]
    width = np.interp(y, [0.1, 1.35], [0.62, 0.34]).astype(np.float32)
    corner = np.hypot(np.maximum(x - width, 0), np.maximum(np.maximum(-0.2 - y, y - 1.22), 0))
    return np.asarray(corner <= 0.22)


def whole_face(points: Floats) -> Floats:
    """From the forehead to the chin, fading out before the head's edge."""
    x, y = np.abs(points[..., 0]), points[..., 1]
    sides = ramp(half_width(y) - x, 0.0, 0.28)
    return sides * ramp(y, -0.95, -0.45) * ramp(y, CHIN - 0.05, CHIN - 0.4)


def features(points: Floats) -> Floats:
    """Eyes with their brows, nostrils and mouth, which say nothing about the light."""
    ovals = ((0.5, -0.1, 0.4, 0.3), (0, 0.7, 0.3, 0.1), (0, 1.15, 0.55, 0.22))
    return ramp(np.min([_oval(points, *oval) for oval in ovals], axis=0), 1.15, 0.85)


def cheeks(points: Floats) -> Floats:
    """With the bridge of the nose: where skin shows on nearly every face."""
    return ramp(
        np.minimum(_oval(points, 0.45, 0.5, 0.25, 0.22), _oval(points, 0, 0.2, 0.15, 0.3)), 1.1, 0.9
    )


def log_colours(pixels: Floats) -> Floats:
    """Log brightness and two log colour ratios, so that a change of light is a shift."""
    red, green, blue = np.moveaxis(np.log(pixels + 12), -1, 0)
    return np.stack([(red + 2 * green + blue) / 4, red - green, blue - green], axis=-1)


def skin_colour(pixels: Floats, points: Floats) -> Floats:
    sample = pixels[cheeks(points) > 0.5]
    return np.asarray(
        np.median(sample if len(sample) else pixels.reshape(-1, 3), axis=0), np.float32
    )


def like_skin(pixels: Floats, points: Floats) -> Floats:
    """How like the cheeks each pixel is. Hair, hats and most backgrounds are not."""
    apart = log_colours(pixels) - log_colours(skin_colour(pixels, points))
    light = apart[..., 0] / np.where(apart[..., 0] < 0, _SKIN_DARKER, _SKIN_BRIGHTER)
    distance = light**2 + (apart[..., 1:] ** 2).sum(axis=-1) / _SKIN_HUE**2
    return np.asarray(np.exp(-(distance**2) / 2), np.float32)


def core(points: Floats) -> Floats:
    """Brows, eyes, nose and mouth, without the skin beside them."""
    ovals = ((0.42, -0.08, 0.45, 0.36), (0, 0.45, 0.42, 0.6), (0, 1.15, 0.6, 0.38))
    return ramp(np.min([_oval(points, *oval) for oval in ovals], axis=0), 1.25, 0.9)
