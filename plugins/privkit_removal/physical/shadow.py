"""The shadow at a person's feet, from pixels that belong to nobody."""

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Box, Mask, Pixels

# Shares of the person's height.
_ASIDE, _ABOVE, _BELOW = 0.5, 0.15, 0.15
_CONTACT = 0.04
_SOFT_EDGE = 0.02

_DARKER = 0.8
_SAME_HUE = 0.08
# A dark patch that fills this much of the window's rim is a wall or a lawn, not their shadow.
_MAX_SHARE_OF_RIM = 0.15


def contact_shadow(pixels: Pixels, people: NDArray[np.bool_], person: Box, own: Mask) -> Mask:
    """`people` marks everyone's pixels, which are not read. `own` is this person's share."""
    bounds, height = Box(0, 0, pixels.shape[1], pixels.shape[0]), person.height
    window = Box.around(
        person.left - _ASIDE * height,
        person.bottom - _ABOVE * height,
        person.right + _ASIDE * height,
        person.bottom + _BELOW * height,
    ).intersection(bounds)
    ground, shadow = ~people[window.slices], np.zeros((window.height, window.width), bool)
    if not ground.any() or person.bottom >= bounds.bottom - _CONTACT * height:
        return Mask(window, shadow)

    dark = _is_shaded(pixels[window.slices], ground)
    labels = np.asarray(cv2.connectedComponents(dark.view(np.uint8), connectivity=4)[1], np.int32)
    feet = Mask(window, own.within(window)).widened(1 + round(_CONTACT * height), window)
    rim = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
    on_rim = np.bincount(rim, minlength=labels.max() + 1) / len(rim)
    touching = np.unique(labels[feet.pixels & dark])
    shadow = np.isin(labels, touching[on_rim[touching] <= _MAX_SHARE_OF_RIM])
    return Mask(window, shadow).widened(1 + round(_SOFT_EDGE * height), bounds)


def _is_shaded(crop: Pixels, ground: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Darker than most of the ground but of its hue, in patches thicker than a crack."""
    colours = crop.astype(np.float32) + 1
    usual = np.median(colours[ground], axis=0)
    brightness = colours.sum(axis=2)
    hue_apart = np.abs(colours / brightness[..., None] - usual / usual.sum()).max(axis=2)
    dark = ground & (brightness < _DARKER * usual.sum()) & (hue_apart < _SAME_HUE)
    crack = np.ones((max(2, len(crop) // 25),) * 2, np.uint8)
    return np.asarray(cv2.morphologyEx(dark.view(np.uint8), cv2.MORPH_OPEN, crack) > 0)
