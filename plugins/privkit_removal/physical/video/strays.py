"""What a plate shows and the plates around it do not: a shadow, a dog, or someone not found.

Borrowed for a hole, it would be a ghost.
"""

from itertools import islice

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Box
from privkit_removal.physical.video.library import Library
from privkit_removal.physical.video.plates import bounds_of
from privkit_removal.physical.video.source import Floats, Source

# Plates are compared when halved until they are no larger.
_WORKING_SIDE = 256
# On each side, the witnesses are picked from so many plates.
_WITNESSES, _PICKED_FROM = 6, 12
_MIN_WITNESSES, _AGREEING_SHARE = 3, 0.7
_STRAY_LEVELS, _AGREEING_LEVELS = 20, 10
# Shares of the usual brightness: in the sun, and under an overcast sky.
_SHADOW, _SHADE = 0.88, 0.975
# Shares of the person's height: how far aside, and up or down, each can lie from their feet.
_SHADOW_REACH, _SHADE_REACH = (3.0, 0.8), (0.9, 0.4)
_BLACK_LEVEL = 16


class Strays:
    def __init__(self, library: Library, index: int) -> None:
        plate = library.plates[index]
        self._box, self._step = plate.box, 1
        while max(plate.box.width, plate.box.height) > _WORKING_SIDE * self._step:
            self._step *= 2
        own = Source(plate, np.eye(3)).pixels(plate.box, self._step).astype(np.float32)
        views = self._views(library, index, own)
        self._light = _light(own, views)
        self._marked = _odd_ones(own, views) | _solid(self._light < _SHADOW)

    def shadow_of(self, body: Box, blank: Box) -> Box:
        """Around the dark patches beside this person's feet. `blank` is where they cannot show."""
        feet = blank._replace(top=body.bottom - round(_SHADE_REACH[1] * body.height))
        touching, found = self._zone(feet, 4, 4), np.zeros_like(self._marked)
        for level, (aside, down) in ((_SHADOW, _SHADOW_REACH), (_SHADE, _SHADE_REACH)):
            ground = body._replace(top=body.bottom)
            reach = (round(each * body.height / self._step) for each in (aside, down))
            dark = _solid(self._light < level) & self._zone(ground, *reach)
            # Thin legs cast broken shadows.
            joined = cv2.dilate(dark.view(np.uint8), np.ones((3, 9), np.uint8))
            labels = cv2.connectedComponents(joined)[1]
            found |= dark & np.isin(labels, np.unique(labels[touching & dark]))
        self._marked |= found
        return Box(*(self._step * edge for edge in bounds_of(found)))

    @property
    def marked(self) -> NDArray[np.bool_]:
        """The strays and the shadows that were asked for, with room to spare, at full size."""
        around = cv2.dilate(self._marked.view(np.uint8), np.ones((5, 5), np.uint8))
        return np.asarray(cv2.resize(around, (self._box.width, self._box.height)) > 0)

    def _zone(self, box: Box, aside: int, down: int) -> NDArray[np.bool_]:
        left, top, right, bottom = (edge // self._step for edge in box)
        zone = np.zeros_like(self._marked)
        zone[Box(left - aside, top - down, right + aside, bottom + down).slices] = True
        return zone

    def _views(self, library: Library, index: int, own: Floats) -> Floats:
        """Other plates, laid over this one at its exposure. Infinite where either shows nothing."""
        box, step = self._box, self._step
        clear, views = library.plates[index].opacity(box)[::step, ::step] > 0, []
        for side in library.around(index):
            near = list(islice(side, _PICKED_FROM))
            for source in near[:: -1 - (len(near) > _WITNESSES)]:
                opacity = source.opacity(box, step)
                if opacity is not None and (shared := clear & (opacity > 0)).any():
                    view = source.pixels(box, step).astype(np.float32)
                    view *= np.median(((own[..., 1] + 1) / (view[..., 1] + 1))[shared][::5])
                    view[~shared] = np.inf
                    views.append(view)
        return np.stack(views or [np.full_like(own, np.inf)])


def _light(own: Floats, views: Floats) -> Floats:
    """The share of its usual brightness that each place has. Shadows only take light away."""
    brightness = (views[..., 0] + views[..., 1] + views[..., 2]) / 3
    seen = np.isfinite(brightness)
    # The darkest neighbour, so that an edge which is a pixel out of place is no shadow.
    lows = np.stack([cv2.erode(each, np.ones((3, 3), np.uint8)) for each in brightness])
    ranks = (3 * seen.sum(axis=0, keepdims=True) - 1).clip(0) // 4
    usual = np.take_along_axis(np.sort(np.where(seen, lows, np.inf), axis=0), ranks, axis=0)[0]
    ratio = (own.mean(axis=2) + _BLACK_LEVEL) / (usual + _BLACK_LEVEL)
    return np.asarray(np.where(seen.any(axis=0), ratio, 1), np.float32)


def _odd_ones(own: Floats, views: Floats) -> NDArray[np.bool_]:
    seen = np.isfinite(views[..., 0])
    counts, differing = seen.sum(axis=0), (seen & (_apart(views, own) > _STRAY_LEVELS)).sum(axis=0)
    odd = (counts >= _MIN_WITNESSES) & (differing >= _AGREEING_SHARE * counts)
    # Where leaves stir or the camera's motion does not fit, the witnesses differ among themselves.
    theirs, counts = views[:, odd], counts[odd]
    usual = np.sort(theirs, axis=0)[counts // 2, np.arange(len(counts))]
    odd[odd] = (_apart(theirs, usual) <= _AGREEING_LEVELS).sum(axis=0) >= _AGREEING_SHARE * counts
    return _solid(odd)


def _apart(first: Floats, second: Floats) -> Floats:
    red, green, blue = np.moveaxis(np.abs(first - second), -1, 0)
    return np.asarray(np.maximum(np.maximum(red, green), blue))


def _solid(marked: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Without specks."""
    return np.asarray(cv2.blur(marked.astype(np.float32), (3, 3)) > 0.3) & marked
