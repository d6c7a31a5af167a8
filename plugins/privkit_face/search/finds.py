"""A detector's finds as arrays, since a crowd gives thousands. A point is x + yj."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Box, Face, Pixels

Numbers = NDArray[np.floating]
Points = NDArray[np.complexfloating]

_REPEAT_IOU = 0.3
_PART_SHARE = 0.7
_MIRRORED_POINTS = [1, 0, 2, 4, 3]


@dataclass(frozen=True, eq=False)
class Finds:
    centres: Points
    sides: Numbers
    """The width and height of each box."""
    points: Points
    """Five for each find: eyes, nose, corners of the mouth."""
    scores: Numbers

    @classmethod
    def of(cls, faces: Sequence[Face]) -> Finds:
        edges = np.array([face.box for face in faces], float).reshape(-1, 4)
        return cls(
            centres=(edges[:, :2] + edges[:, 2:]) @ (0.5, 0.5j),
            sides=edges[:, 2:] - edges[:, :2],
            points=np.array([face.landmarks for face in faces]).reshape(-1, 5, 2) @ (1, 1j),
            scores=np.array([face.score for face in faces], float),
        )

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, which: Any) -> Finds:
        return Finds(self.centres[which], self.sides[which], self.points[which], self.scores[which])

    @property
    def sizes(self) -> Numbers:
        return np.asarray(self.sides.max(axis=1))

    @property
    def edges(self) -> Numbers:
        """Left, top, right and bottom."""
        middles = np.c_[self.centres.real, self.centres.imag]
        return np.hstack([middles - self.sides / 2, middles + self.sides / 2])

    @property
    def tilts(self) -> Numbers:
        """In degrees clockwise from upright. A profile's eyes coincide, so the mouth counts too."""
        left_eye, right_eye, _, left, right = self.points.T
        down, across = left + right - left_eye - right_eye, right_eye + right - left_eye - left
        return np.asarray(np.angle(across - 1j * down, deg=True))

    def scored(self, scores: Numbers) -> Finds:
        return replace(self, scores=scores)

    def mapped(self, turn: complex | Points = 1, shift: complex | Points = 0) -> Finds:
        """Every point times `turn`, which also zooms, plus `shift`; one of each or one a find."""
        turns, shifts = (np.asarray(each, complex).reshape(-1, 1) for each in (turn, shift))
        # The box around the oval of a face. One around its corners would grow with the tilt.
        sides = np.hypot(self.sides * turns.real, self.sides[:, ::-1] * turns.imag)
        centres = self.centres * turns[:, 0] + shifts[:, 0]
        return Finds(centres, sides, self.points * turns + shifts, self.scores)

    def mirrored(self, width: float) -> Finds:
        points = width - self.points[:, _MIRRORED_POINTS].conj()
        return replace(self, centres=width - self.centres.conj(), points=points)

    def shared_areas(self, others: Finds) -> Numbers:
        """A row for each of these, and a column for each of the others."""
        own, theirs = self.edges[:, None], others.edges
        spans = np.minimum(own[..., 2:], theirs[:, 2:]) - np.maximum(own[..., :2], theirs[:, :2])
        return np.asarray(spans.clip(0).prod(axis=2))

    def unrepeated(self) -> Finds:
        """Best first, without those that lie much as a better one does."""
        boxes = np.hstack([self.edges[:, :2], self.sides])
        kept = cv2.dnn.NMSBoxes(boxes, self.scores, 0, _REPEAT_IOU)  # type: ignore[arg-type]
        return self[np.array(kept, np.intp)]

    def distinct(self) -> Finds:
        """Also without those that lie inside a better one, as an eye or an ear does."""
        finds = self.unrepeated()
        edges, limits = finds.edges, _PART_SHARE * finds.sides.prod(axis=1)
        is_kept = np.ones(len(finds), bool)
        for place, box in enumerate(edges):
            if is_kept[place]:
                rest = edges[place + 1 :]
                spans = np.minimum(rest[:, 2:], box[2:]) - np.maximum(rest[:, :2], box[:2])
                is_kept[place + 1 :] &= spans.clip(0).prod(axis=1) < limits[place + 1 :]
        return finds[is_kept]

    def faces(self) -> list[Face]:
        rows = zip(self.edges.tolist(), self.points.tolist(), self.scores.tolist(), strict=True)
        return [
            Face(Box.around(*edges), tuple((z.real, z.imag) for z in points), score)
            for edges, points, score in rows
        ]


Look = Callable[[Pixels, float], Finds]
"""One pass of a detector over a picture at its own size, with a score threshold."""

NOTHING = Finds.of([])


def joined(parts: Iterable[Finds]) -> Finds:
    columns = ((f.centres, f.sides, f.points, f.scores) for f in (NOTHING, *parts))
    return Finds(*map(np.concatenate, zip(*columns, strict=True)))
