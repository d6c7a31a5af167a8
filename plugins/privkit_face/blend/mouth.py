"""The inside of a new mouth, and the colour of its lips. Neither takes a pixel from the old one."""

import cv2
import numpy as np

from privkit_face.blend import features as f
from privkit_face.blend.acting import mouth_of
from privkit_face.blend.warping import SUBPIXEL, fixed
from privkit_face.head import Floats
from privkit_face.zones import ramp

# In distances between the eyes' outer corners.
_TEETH_HEIGHT, _TOOTH_WIDTH = 0.085, 0.085
# Shares of the skin's red, green and blue, and the teeth's tint.
_THROAT, _ENAMEL = np.array([0.27, 0.14, 0.16]), np.array([1.03, 1, 0.93])
_LIP_COLOUR_KEPT = 0.85


def with_mouth(
    picture: Floats, own: Floats, shape: Floats, places: Floats, skin: Floats, teeth: float
) -> Floats:
    """Paints the inside of a mouth that is open further than the synthetic face's own, or less.

    `teeth` is how bright they are against the skin.
    """
    gap, own_gap = mouth_of(shape)[0], mouth_of(own)[0]
    share = ramp(np.array(abs(gap - own_gap) / (own_gap + 0.03)), 0.35, 0.7)
    inside = np.zeros(picture.shape[:2], np.uint8)
    cv2.fillPoly(inside, [fixed(places[f.LIPS[0], :2])], (255,), cv2.LINE_AA, SUBPIXEL)
    soft = cv2.GaussianBlur(inside, (0, 0), 0.8)
    rows, columns = np.nonzero(soft)

    upper = places[f.UPPER_LIP[0], :2] @ (1, 1j)
    half = (upper[-1] - upper[0]) / 2 + 1e-6
    lip, pixels = ((each - upper[0]) / half - 1 for each in (upper, columns + 1j * rows))
    scale = np.ptp(shape[f.UPPER_LIP[0], 0]) / 2
    below = (pixels.imag - np.interp(pixels.real, np.sort(lip.real), lip.imag)) * scale
    row = ramp(below, _TEETH_HEIGHT + 0.012, _TEETH_HEIGHT - 0.012) * ramp(
        np.array(gap), 0.02, 0.05
    )
    between = np.cos(np.pi * np.arcsin(pixels.real.clip(-1, 1)) * scale / _TOOTH_WIDTH) ** 16
    lit = row * ramp(np.abs(pixels.real), 1.05, 0.45) * (1 - 0.14 * between)
    lit *= 0.7 + 0.3 * ramp(below, 0, 0.03)
    throat = _THROAT * skin * (1 + 0.6 * ramp(below, 0.5 * gap, gap + 0.01))[:, None]
    enamel = np.maximum(throat, teeth * _ENAMEL * (0.75 * skin.mean() + 0.25 * skin))
    weight = (share * soft[rows, columns] / 255)[:, None]
    result = picture.copy()
    result[rows, columns] += weight * (
        throat + lit[:, None] * (enamel - throat) - picture[rows, columns]
    )
    return result


def teeth_of(picture: Floats, places: Floats, skin: Floats) -> float:
    """How bright the old face's teeth are against its skin."""
    inside = np.zeros(picture.shape[:2], np.uint8)
    cv2.fillPoly(inside, [fixed(places[f.LIPS[0], :2])], (1,), shift=SUBPIXEL)
    levels = picture[inside > 0].mean(axis=1)
    return (
        float(np.clip(1.15 * np.percentile(levels, 95) / (skin.mean() + 1), 0, 1.6))
        if len(levels)
        else 0
    )


def with_lip_colour(new: Floats, places: Floats, old: Floats, old_places: Floats) -> Floats:
    """Otherwise lips turn grey under another skin's light, and lipstick comes and goes."""
    own, theirs = (_lips(each, new.shape[:2]) for each in (places, old_places))
    if not ((own > 0.7).any() and (theirs > 0.7).any()):
        return new
    present, wanted = new[own > 0.7].mean(axis=0), old[theirs > 0.7].mean(axis=0)
    gain = ((wanted + 8) / (present + 8)).clip(0.6, 1.5) ** _LIP_COLOUR_KEPT
    return np.asarray(new * (1 + own[..., None] * (gain - 1)), np.float32)


def _lips(places: Floats, shape: tuple[int, ...]) -> Floats:
    lips = np.zeros(shape, np.uint8)
    cv2.fillPoly(lips, list(fixed(places[f.LIPS[[0, -1]], :2])), (255,), shift=SUBPIXEL)
    return cv2.GaussianBlur(lips, (0, 0), 1.2) / np.float32(255)
