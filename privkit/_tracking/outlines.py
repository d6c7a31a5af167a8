"""Carries masks from the frames where they were made to the frames between, by optical flow."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from privkit._tracking.packed import PackedMask
from privkit._tracking.views import Grey, grey_of
from privkit._types.clip import Clip
from privkit._types.geometry import Box, Mask
from privkit._types.person import Sighting

_FLOW_SIDE = 160
_SMALLEST_FLOW_SIDE = 32
_CONTEXT = 0.1
# Of 255. Low, since each step blurs the mask a little.
_INSIDE_FROM = 80
# Under either share the flow has lost the person, and their whole box stands in.
_AGREEMENT, _AREA_LEFT = 0.3, 0.4
_MOST_HELD = 64

Sightings = dict[int, Sighting]


def carry_masks(clip: Clip, tracks: Sequence[Sightings], progress: Callable[[float], None]) -> None:
    """Gives every sighting a mask: all that the masks before and after it could have become."""
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    held: deque[Grey] = deque(maxlen=_MOST_HELD)
    carriers = [_Carrier(track, flow, clip.box) for track in tracks]
    for frame in clip:
        progress(frame.index / len(clip))
        grey, scale = grey_of(frame)
        held.append(grey)
        for carrier in carriers:
            if frame.index in carrier.track:
                carrier.reach(frame.index, held, scale)
    for carrier in carriers:
        for index in [at for at, seen in carrier.track.items() if not seen.mask]:
            carrier.fill(index)


class _Carrier:
    def __init__(self, track: Sightings, flow: cv2.DISOpticalFlow, bounds: Box) -> None:
        self.track, self._flow, self._bounds = track, flow, bounds
        self._made = {at for at, seen in track.items() if seen.mask}
        self._soft: Grey | None = None
        self._area = 0

    def reach(self, index: int, held: Sequence[Grey], scale: float) -> None:
        if index in self._made:
            self._carry_back(index, held, scale)
            self._soft, self._area = self._softened(index, held[-1])
        elif self._soft is not None and index - 1 in self.track:
            self._soft = self._step(self._soft, index - 1, index, held[-2], held[-1], scale)
            self._give(index, self._soft, self._area, scale)
        elif index - 1 in self.track and self.track[index - 1].mask:
            self.fill(index)
        if index + 1 not in self.track:
            self._soft = None

    def fill(self, index: int) -> None:
        seen = self.track[index]
        self.track[index] = replace(seen, mask=PackedMask(seen.box, Mask.filled(seen.box).pixels))

    def _carry_back(self, index: int, held: Sequence[Grey], scale: float) -> None:
        soft, area = self._softened(index, held[-1])
        for back, (later, earlier) in enumerate(pairwise(reversed(held)), 1):
            at = index - back
            if at in self._made or at not in self.track:
                return
            if soft is None:
                self.fill(at)
            else:
                soft = self._step(soft, at + 1, at, later, earlier, scale)
                self._give(at, soft, area, scale)

    def _softened(self, index: int, like: Grey) -> tuple[Grey | None, int]:
        """With the mask's area. A whole box has no shape to carry."""
        region = self.track[index].region
        if region.pixels.all():
            return None, 0
        whole = region.within(self._bounds).view(np.uint8) * np.uint8(255)
        soft = cv2.resize(whole, like.shape[::-1], interpolation=cv2.INTER_AREA)
        return np.asarray(soft, np.uint8), region.area

    def _step(self, soft: Grey, source: int, to: int, old: Grey, new: Grey, scale: float) -> Grey:
        both = self.track[source].box.union(self.track[to].box)
        both = both.grown(round(_CONTEXT * max(both.width, both.height)))
        picture = Box(0, 0, old.shape[1], old.shape[0])
        window = Box.around(*(edge * scale for edge in both)).intersection(picture)
        size = (window.width, window.height)
        small = [max(_SMALLEST_FLOW_SIDE, round(side * _FLOW_SIDE / max(size))) for side in size]
        after, before = (
            cv2.resize(each[window.slices], small, interpolation=cv2.INTER_AREA)
            for each in (new, old)
        )
        flow = self._flow.calc(after, before, np.zeros((*after.shape, 2), np.float32))
        rows, columns = np.mgrid[window.slices]
        origins = np.dstack([columns, rows]) + cv2.resize(flow, size) * np.divide(size, small)
        across, down = origins.astype(np.float32).transpose(2, 0, 1)
        moved = np.zeros_like(soft)
        moved[window.slices] = cv2.remap(
            soft, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )
        return moved

    def _give(self, index: int, soft: Grey, area: int, scale: float) -> None:
        seen = self.track[index]
        box = seen.box
        to_soft = np.array([[1, 0, box.left + 0.5], [0, 1, box.top + 0.5]]) * scale - [0, 0, 0.5]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        size = (box.width, box.height)
        inside = (
            cv2.warpAffine(soft, to_soft, size, None, flags, cv2.BORDER_REPLICATE) >= _INSIDE_FROM
        )
        is_lost = inside.sum() < _AREA_LEFT * area
        if seen.mask:
            other = seen.mask.pixels
            is_lost |= other.all() or (inside & other).sum() < _AGREEMENT * (inside | other).sum()
        if is_lost:
            self.fill(index)
        elif seen.mask:
            either, both = (PackedMask(box, each) for each in (inside | other, inside & other))
            self.track[index] = replace(seen, mask=either, agreed=both)
        else:
            self.track[index] = replace(seen, mask=PackedMask(box, inside))
