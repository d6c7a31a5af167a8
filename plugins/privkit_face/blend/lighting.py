"""Giving a new face the light, sharpness and grain of the photo that it goes into."""

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit_face import zones
from privkit_face.blend.memory import Memory
from privkit_face.head import Floats

# In distances between the eyes. Light is taken over so broadly that no feature comes with it.
_LIGHT_REACH = 0.3
_BLURS = (0.012, 0.018, 0.025, 0.034, 0.045)
_SHARPER = 1.1
_BLACK = 6
_CONTRASTS = (0.75, 1.1)
_MOST_GRAIN = 8


def blurred(image: Floats, sigma: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(image, (0, 0), sigma), np.float32)


def resized(image: Floats, size: tuple[int, int]) -> Floats:
    method = cv2.INTER_AREA if size[0] < image.shape[1] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(image, size, interpolation=method), np.float32)


def relit(
    new: Floats,
    new_skin: Floats,
    old: Floats,
    old_skin: Floats,
    points: Floats,
    unit: float,
    memory: Memory,
) -> Floats:
    """The new face's features on the old one's skin colour, without its hair and background."""
    plain = zones.whole_face(points) * (1 - zones.features(points))
    weights = plain * (old_skin + 0.03) + 1e-6
    wanted, present = (
        _light(old, weights, unit),
        _light(new, plain * (new_skin + 0.03) + 1e-6, unit),
    )
    core = zones.core(points)
    own = zones.ramp(blurred(new_skin, 0.04 * unit), 0.6, 0.95) * zones.whole_face(points)
    detail = (new - present) * np.maximum(core, own)[..., None]

    gain = (wanted + _BLACK) / (present + _BLACK)
    # Teeth and the whites of eyes would burn out under the gain that lifts dark skin.
    headroom = np.minimum(gain, (255 - wanted) / np.maximum(255 - present, 20))
    detail *= np.where(detail > 0, headroom, gain)
    contrast = _spread(old - wanted, core) / max(_spread(detail, core), 1e-3)
    # Unsettled, it would pulse with every blink and word.
    detail *= memory.settled("contrast", np.clip(contrast, *_CONTRASTS))
    # In a grey photo, lips and eyes must be grey too.
    colourful = min(1, _saturation(wanted, weights) / max(_saturation(present, weights), 1e-3))
    brightness = detail.mean(axis=2, keepdims=True)
    return np.asarray(wanted + brightness + colourful * (detail - brightness), np.float32)


def _light(image: Floats, weights: Floats, unit: float) -> Floats:
    """The skin's colour around each pixel, from further away where there is no skin near."""
    height, width = weights.shape
    weighted = np.dstack([image * weights[..., None], weights])
    small = resized(weighted, (max(1, width // 4), max(1, height // 4)))
    sigma = _LIGHT_REACH * unit / 4
    sums = blurred(small, sigma) + 0.05 * blurred(small, 3 * sigma) + 1e-3 * small.mean((0, 1))
    return resized(sums[..., :3] / sums[..., 3:], (width, height))


def _spread(detail: Floats, weights: Floats) -> float:
    return float(np.average(np.abs(detail).mean(axis=2), weights=weights + 1e-6))


def _saturation(light: Floats, weights: Floats) -> float:
    colour = np.average(light, axis=(0, 1), weights=weights)
    return float(np.ptp(colour) / (colour.mean() + _BLACK))


def as_soft_as(old: Floats, new: Floats, points: Floats, unit: float, memory: Memory) -> Floats:
    features = zones.features(points) + 1e-6
    wanted, softer, needed = _SHARPER * _sharpness(old, features, unit), new, 0.0
    for blur in _BLURS:
        if _sharpness(softer, features, unit) <= wanted:
            break
        softer, needed = blurred(new, blur * unit), blur
    settled = memory.settled("blur", needed)
    return softer if settled == needed else blurred(new, settled * unit)


def _sharpness(image: Floats, weights: Floats, unit: float) -> float:
    """Fine edges against coarse ones, which leaves contrast out of it."""
    middle = blurred(image, 0.025 * unit)
    coarse = middle - blurred(image, 0.08 * unit)
    return _spread(image - middle, weights) / max(_spread(coarse, weights), 1e-3)


def as_grainy_as(
    old: Floats, new: Floats, cheeks: NDArray[np.bool_], rng: np.random.Generator
) -> Floats:
    def noise(image: Floats) -> float:
        grey = image[..., 1]
        return float(1.5 * np.median(np.abs(grey - blurred(grey, 1))[cheeks]))

    missing = max(0, noise(old) ** 2 - noise(new) ** 2) ** 0.5 if cheeks.any() else 0
    grain = rng.standard_normal((*cheeks.shape, 1), np.float32) * min(missing, _MOST_GRAIN)
    return np.asarray(new + grain, np.float32)
