"""The shadow at a person's feet, from pixels that belong to nobody."""

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Box, Mask, Pixels

# Shares of the person's height: how far a shadow is looked for, and what counts as their feet.
_ASIDE, _ABOVE, _BELOW = 0.9, 0.22, 0.22
_FEET, _CONTACT = 0.1, 0.025
_SOFT_EDGE, _CRACK = 0.012, 0.008
# Even an overcast sky leaves the ground a little darker this far around the feet.
_DIMMED_ASIDE, _DIMMED_BELOW = 0.05, 0.015
# The search is made with the person at most this high, whatever the photo's size.
_WORKING_HEIGHT = 240

# A patch that runs on into other shade may come apart from it at a darker level.
_DARKER = (0.82, 0.68, 0.5)
_SAME_HUE = 0.1
# A larger dark patch is a wall's shade or a lawn. As a share of the square of their height.
_MAX_AREA = 0.13
_MAX_SHARE_OF_RIM = 0.05
# A dark patch with more going on in it is a bench or a bicycle.
_MAX_ROUGHNESS, _NOISE_FLOOR = 0.25, 100


def contact_shadow(pixels: Pixels, people: NDArray[np.bool_], person: Box, own: Mask) -> Mask:
    """`people` marks everyone's pixels, which are not read. `own` is this person's share."""
    bounds, height = Box(0, 0, pixels.shape[1], pixels.shape[0]), person.height
    window = Box.around(
        person.left - _ASIDE * height,
        person.bottom - _ABOVE * height,
        person.right + _ASIDE * height,
        person.bottom + _BELOW * height,
    ).intersection(bounds)
    if people[window.slices].all() or person.bottom >= bounds.bottom - 1:
        return Mask.filled(Box(*window[:2], *window[:2]))

    step = -(-height // _WORKING_HEIGHT)
    feet = own.within(window)
    feet[: max(0, round(person.bottom - _FEET * height) - window.top)] = False
    feet, size = feet[::step, ::step], height / step
    crop, ground = pixels[window.slices][::step, ::step], ~people[window.slices][::step, ::step]
    cast = _cast(crop, ground, _grown(feet, _CONTACT * size, _CONTACT * size), size)
    shadow = _grown(cast, 1 + _SOFT_EDGE * size, 1 + _SOFT_EDGE * size)
    shadow |= _grown(feet, _DIMMED_ASIDE * size, _DIMMED_BELOW * size)
    return Mask(window, shadow.repeat(step, 0).repeat(step, 1)[: window.height, : window.width])


def _cast(
    crop: Pixels, ground: NDArray[np.bool_], feet: NDArray[np.bool_], size: float
) -> NDArray[np.bool_]:
    """Patches that touch the feet, and are darker than the ground around those but of its hue."""
    around = ground & _grown(feet, _ABOVE * size, _FEET * size)
    if not around.any():
        return around
    colours = crop.astype(np.float32) + 8
    brightness = colours.sum(axis=2)
    lit = np.median(colours[around & (brightness >= np.median(brightness[around]))], axis=0)
    hue_apart = np.abs(colours / brightness[..., None] - lit / lit.sum()).max(axis=2)
    crack = np.ones((max(2, round(_CRACK * size)),) * 2, np.uint8)
    roughness = np.abs(cv2.Laplacian(np.log(brightness + _NOISE_FLOOR) * ground, -1))
    shadow = np.zeros_like(ground)
    for level in _DARKER:
        dark = ground & (brightness < level * lit.sum()) & (hue_apart < _SAME_HUE)
        solid = cv2.morphologyEx(dark.view(np.uint8), cv2.MORPH_OPEN, crack)
        labels = np.asarray(cv2.connectedComponents(solid, connectivity=4)[1], np.int32)
        rim = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
        areas = np.bincount(labels.ravel())
        is_theirs = np.bincount(labels[feet], minlength=len(areas)) > 0
        is_theirs &= np.bincount(rim, minlength=len(areas)) <= _MAX_SHARE_OF_RIM * len(rim)
        is_theirs &= areas <= _MAX_AREA * size**2
        inner = labels * cv2.erode(solid, np.ones((3, 3), np.uint8))
        rough = np.bincount(inner.ravel(), roughness.ravel(), len(areas))
        is_theirs &= rough <= _MAX_ROUGHNESS * np.bincount(inner.ravel(), minlength=len(areas))
        is_theirs[0] = False
        shadow |= is_theirs[labels]
    return shadow


def _grown(marked: NDArray[np.bool_], aside: float, down: float) -> NDArray[np.bool_]:
    size = (2 * round(aside) + 1, 2 * round(down) + 1)
    oval = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, size)
    return np.asarray(cv2.dilate(marked.astype(np.uint8), oval) > 0)
