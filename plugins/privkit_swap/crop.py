"""One group's crop: what the annotators and the generator may see of it, and putting it back."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Box, Mask, Pixels, union_within
from privkit_swap.layout import CropPlan, Figure, box_around, plan_crop
from privkit_swap.roles import Area, EdgeFinder, PoseFinder
from privkit_swap.skeletons import draw_skeletons

_GREY = 128
# At the model's size: how far to either side of an outline its soft edge reaches.
_EDGE_SPREAD = 1 / 80
# Of a face's size, so as to take in the profile of the nose and the chin.
_AROUND_FACE = 0.25


def not_theirs(own: Iterable[Figure], others: Sequence[Figure], window: Box) -> Area:
    """Everyone else's pixels, with the margins around them."""
    bodies = union_within((figure.body for figure in own), window)
    margins = union_within((figure.reach for figure in others), window)
    return union_within((figure.body for figure in others), window) | (margins & ~bodies)


class Crop:
    def __init__(
        self,
        pixels: Pixels,
        group: Sequence[Figure],
        others: Sequence[Figure],
        side: int,
        plan: CropPlan | None = None,
    ) -> None:
        bounds = Box(0, 0, pixels.shape[1], pixels.shape[0])
        self._group, self._others = group, others
        self._window, self._size = plan or plan_crop(
            box_around(f.reach for f in group), bounds, side
        )
        self._pixels = pixels[self._window.slices]
        self._bodies = self._union(figure.body for figure in group)
        self._reach = self._union(figure.reach for figure in group)
        self._foreign = not_theirs(group, others, self._window)
        self._spread = max(1, round(_EDGE_SPREAD * side))

    def erased(self) -> tuple[Pixels, Area]:
        """The scene without anyone, at the model's size, and where it is blank."""
        unknown = self._reach | self._foreign
        # Erased before it is resized, or people's colours would bleed out of the hole.
        scene, hole = self._scaled(self._painted(unknown, 0)), self._scaled_area(unknown)
        return scene * ~hole[..., None], hole

    def place_of(self, figure: Figure) -> Area:
        return self._scaled_area(figure.reach.within(self._window))

    def pose(self, finder: PoseFinder, *, face_points: bool) -> Pixels:
        alone = self._scaled(self._painted(self._foreign, _GREY))
        return finder.draw_poses(alone, self._scaled_area(self._reach), face_points=face_points)

    def skeletons(self) -> Pixels:
        bodies = (figure.seen.landmarks for figure in self._group)
        return draw_skeletons(filter(None, bodies), self._window, self._size)

    def as_drawn(self) -> Pixels:
        """Only for a group that was erased and drawn as avatars, so that it shows nobody."""
        return self._scaled(self._painted(self._foreign, _GREY))

    def drawn_edges(self) -> Pixels:
        lines = cv2.Canny(self.as_drawn(), 60, 140) * ~self._grown(self._scaled_area(self._foreign))
        soft = cv2.GaussianBlur(cv2.dilate(lines, np.ones((2, 2), np.uint8)), (0, 0), 1)
        return np.asarray(cv2.cvtColor(soft, cv2.COLOR_GRAY2RGB))

    def edges(self, finder: EdgeFinder, *, inner: bool) -> Pixels:
        source = self._painted(self._foreign, _GREY)
        unwanted = self._grown(self._scaled_area(self._foreign))
        if not inner:
            # Blanking their edges afterwards is not enough, since a network sees far around each.
            source[self._bodies] = self._contrasting_level()
            unwanted |= ~self._grown(self._scaled_area(~self._bodies))
            unwanted |= self._scaled_area(self._union(self._without_outline()))
        return finder.draw_edges(self._scaled(source)) * ~unwanted[..., None]

    def paste(self, painted: Pixels, canvas: Pixels) -> None:
        """Into the group's masks alone. Other people's outlines are spared, but for the overlap."""
        # A whole box is no outline, and may hold the hair of someone who is swapped.
        spared = self._union(f.body for f in self._others if f.is_outlined)
        depth = cv2.distanceTransform(self._reach.view(np.uint8), cv2.DIST_L2, 0)
        weight = np.minimum(depth / min(figure.seam for figure in self._group), 1) * ~spared
        weight[self._bodies] = 1
        size = (self._window.width, self._window.height)
        shrinks = self._window.width < self._size[0]
        new = cv2.resize(
            painted, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC
        )
        # Onto the canvas, or the seam would bring back what a neighbour's new body replaced.
        blend = cv2.blendLinear(new, canvas[self._window.slices], weight, 1 - weight)
        np.copyto(canvas[self._window.slices], blend, where=(weight > 0)[..., None])

    def _union(self, masks: Iterable[Mask]) -> Area:
        return union_within(masks, self._window)

    def _painted(self, area: Area, level: int) -> Pixels:
        return np.where(area[..., None], np.uint8(level), self._pixels)

    def _without_outline(self) -> Iterator[Mask]:
        """A face's profile tells whose it is, and the sides of a box would be painted as one."""
        for figure in self._group:
            if not figure.is_outlined:
                yield figure.reach
            if face := figure.seen.face:
                margin = round(_AROUND_FACE * max(face.box.width, face.box.height))
                yield Mask.filled(face.box.grown(margin))

    def _contrasting_level(self) -> int:
        margin = self._pixels[self._reach & ~self._bodies & ~self._foreign]
        return 0 if margin.size and margin.mean() > _GREY else 255

    def _scaled(self, picture: NDArray[Any]) -> NDArray[Any]:
        shrinks = self._window.width > self._size[0]
        method = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
        return np.asarray(cv2.resize(picture, self._size, interpolation=method))

    def _scaled_area(self, area: Area) -> Area:
        """Every pixel that has any part of it."""
        return self._scaled(area.astype(np.float32)) > 0

    def _grown(self, area: Area) -> Area:
        square = np.ones((2 * self._spread + 1,) * 2, np.uint8)
        return cv2.dilate(area.view(np.uint8), square) > 0
