"""Chooses, for overlapping patches on a grid over the hole, where in the photo each comes from."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from privkit_removal.inpainters.patchwork.lines import Floats, Sketch

Places = NDArray[np.intp]
"""Rows and columns, along the last axis."""

_AROUND = np.array([(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1) if y or x])
# Along each side, a pixel lies in this many patches.
_OVERLAP = 3
_MAX_SOURCES, _COMPONENTS = 12_000, 24
# A pixel that the photo shows counts this much more than one that is made up.
_KNOWN_WEIGHT = 3.0
# A patch that is only lighter or darker is half forgiven, since stitching evens that out.
_FORGIVEN = 0.5
# Squared levels, for coming from the far side of the picture, and from one patch beside a line.
_DISTANCE_COST, _OFF_LINE_COST = 600.0, 150.0
# The discount for each neighbour that comes from the same way, which leaves no seam.
_COHERENCE = 0.075
# Scenes lie in level bands, so a step up or down costs this much more.
_UPRIGHT = 5
# Squared levels, for each further time that a place is used.
_REUSE_COST = 36.0


class Patches:
    """Patches of one size, over the picture at one scale."""

    def __init__(self, sketch: Sketch, hole: NDArray[np.bool_], side: int) -> None:
        self.side, self.hole, self._sketch = side, hole, sketch.planes
        self.planes = sketch.planes.copy()
        touching = cv2.dilate(hole.view(np.uint8), np.ones((side, side), np.uint8), anchor=(0, 0))
        self.is_source = touching[: 1 - side, : 1 - side] == 0
        stride = round(side / _OVERLAP)
        grid = [np.unique([*range(0, n, stride), n - 1]) for n in self.is_source.shape]
        cells = np.argwhere(~self.is_source[np.ix_(*grid)])
        self.corners: Places = np.c_[grid[0][cells[:, 0]], grid[1][cells[:, 1]]]
        self.shifts: Places = np.zeros_like(self.corners)
        # A patch stands in for the neighbours that it lacks.
        numbers = np.full((len(grid[0]) + 2, len(grid[1]) + 2), -1)
        numbers[*(cells + 1).T] = own = np.arange(len(cells))
        beside = numbers[*(cells[:, None] + 1 + _AROUND).T].T
        self._neighbours = np.where(beside < 0, own[:, None], beside)

        across = cv2.blur(sketch.across, (side // 2, side // 2))
        self._across = across[*(self.corners + side // 2).T] * _OFF_LINE_COST / side**2
        self._across[:, ::2] += np.multiply([1, _UPRIGHT], _DISTANCE_COST / max(hole.shape) ** 2)
        on_line = sketch.across[..., :1] + sketch.across[..., 2:]
        self._sketch_share = on_line**2 / 2

    def inherit(self, coarser: "Patches") -> None:
        """Start from the choices that were made at a smaller scale."""
        from scipy.spatial import KDTree

        scale = np.divide(self.hole.shape, coarser.hole.shape)
        theirs = KDTree((coarser.corners + coarser.side / 2) * scale)
        shifts = coarser.shifts[theirs.query(self.corners + self.side / 2)[1]] * scale
        sources = (self.corners + shifts.round().astype(int)).clip(0, self._last)
        if (astray := ~self.is_source[*sources.T]).any():
            inner = cv2.erode(self.is_source.view(np.uint8), np.ones((3, 3)), borderValue=(0,))
            offered = np.argwhere(inner < self.is_source)
            sources[astray] = offered[KDTree(offered).query(sources[astray])[1]]
        self.shifts = sources - self.corners
        self.blend()

    def improve(self, rng: np.random.Generator, *, search: bool) -> None:
        """Each patch tries its neighbours' shifts, a small step, and perhaps the whole photo."""
        wanted = self._cut(self.planes, self.corners)
        theirs = self.shifts[self._neighbours]
        steps = rng.permutation(_AROUND)[:4]
        tried = [self.shifts, *theirs.swapaxes(0, 1), *(self.shifts + step for step in steps)]
        reuse = self._reuse()
        if search:
            tried.append(self._search(wanted, reuse, rng) - self.corners)
        weights = np.where(self._cut(self.hole[..., None], self.corners), 1, _KNOWN_WEIGHT)
        weights = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32).swapaxes(1, 2)
        best = np.full(len(wanted), np.inf)
        chosen = self.shifts.copy()
        for number, shifts in enumerate(tried):
            sources = (self.corners + shifts).clip(0, self._last)
            shifts = sources - self.corners
            is_new = (shifts != self.shifts).any(axis=1) | (number == 0)
            some = np.flatnonzero(self.is_source[*sources.T] & is_new)
            apart = self._cut(self.planes, sources[some]) - wanted[some]
            offset = (weights[some] @ apart)[:, 0, :3]
            costs = (weights[some] @ (apart * apart)).sum((1, 2)) - _FORGIVEN * (offset**2).sum(1)
            down, right = shifts[some].T
            costs += (self._across[some] * np.c_[right**2, 2 * right * down, down**2]).sum(axis=1)
            costs += reuse[*sources[some].T]
            costs *= 1 - _COHERENCE * (theirs[some] == shifts[some, None]).all(2).sum(1)
            better = some[costs < best[some]]
            best[some] = np.minimum(best[some], costs)
            chosen[better] = shifts[better]
        self.shifts = chosen
        self.blend()

    def blend(self) -> None:
        """The hole becomes the mean of the patches, and keeps a share of the sketch."""
        side, total = self.side, np.zeros((*self.hole.shape, self.planes.shape[2] + 1), np.float32)
        taper = np.outer(*[np.hanning(side + 2)[1:-1]] * 2).astype(np.float32)[..., None]
        patches = self._cut(self.planes, self.corners + self.shifts)
        patches = np.dstack([patches, np.ones_like(patches[..., 0])])
        tapered = patches.reshape(len(patches), side, side, -1) * taper
        for (top, left), patch in zip(self.corners.tolist(), tapered, strict=True):
            total[top : top + side, left : left + side] += patch
        inside, share = total[self.hole], self._sketch_share[self.hole]
        mean = inside[:, :-1] / inside[:, -1:]
        self.planes[self.hole] = mean + share * (self._sketch[self.hole] - mean)

    def _reuse(self) -> Floats:
        """What it costs to take a patch from each place, since a repeat catches the eye."""
        uses = np.zeros(self.is_source.shape, np.float32)
        np.add.at(uses, tuple((self.corners + self.shifts).T), 1)
        nearby = cv2.boxFilter(uses, -1, (self.side, self.side), normalize=False)
        return np.asarray(_REUSE_COST * (nearby / _OVERLAP**2 - 1).clip(0), np.float32)

    @property
    def _last(self) -> Places:
        return np.asarray(np.subtract(self.is_source.shape, 1))

    def _cut(self, planes: NDArray[np.generic], corners: Places) -> Floats:
        """Shape (patches, pixels, planes)."""
        windows = sliding_window_view(planes, (self.side, self.side, planes.shape[2]))[:, :, 0]
        return np.asarray(windows[*corners.T]).reshape(-1, self.side**2, planes.shape[2])

    def _search(self, wanted: Floats, reuse: Floats, rng: np.random.Generator) -> Places:
        """The best of many sources for each patch, by one product of matrices."""
        sources = np.argwhere(self.is_source)
        sources = rng.permutation(sources)[:_MAX_SOURCES]
        flat = wanted.reshape(len(wanted), -1) / self.side
        centre = flat.mean(axis=0)
        flat = flat - centre
        # The directions in which the wanted patches differ, near enough.
        mixed = rng.standard_normal((len(flat), _COMPONENTS), np.float32)
        basis = np.linalg.qr(flat.T @ (flat @ np.linalg.qr(flat.T @ mixed)[0]))[0]
        offered = self._cut(self.planes, sources).reshape(len(sources), -1)
        offered -= centre * self.side
        norms = np.einsum("sp,sp->s", offered, offered) / self.side**2 + reuse[*sources.T]
        y, x = sources.T
        down, right = self.corners.T
        xx, xy, yy = self._across.T
        # The cost of the shift, multiplied out into terms of the source's place.
        by_x, by_y = -2 * (xx * right + xy * down), -2 * (yy * down + xy * right)
        ours = np.c_[-2 * flat @ basis, np.ones(len(flat)), xx, 2 * xy, yy, by_x, by_y]
        theirs = np.c_[offered @ basis / self.side, norms, x * x, x * y, y * y, x, y]
        costs = ours.astype(np.float32) @ theirs.astype(np.float32).T
        return np.asarray(sources[costs.argmin(axis=1)])
