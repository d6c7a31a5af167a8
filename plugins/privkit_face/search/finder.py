"""The face finder: a scan of the whole picture, then closer looks at what it hints at."""

from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Box, Face, Pixels
from privkit_face.search import closer, scan
from privkit_face.search.finds import Finds, Look, Numbers, joined
from privkit_face.search.seam import with_seam


@dataclass(frozen=True)
class _Effort:
    hint: float
    """The faintest answer that is looked into, as a share of the doubtful score."""
    hints: int
    """How many of those get a closer look, in a picture of 640x480. Larger ones get more."""
    is_sure_only: bool = False
    turns: tuple[int, ...] = ()
    """The quarter turns at which the whole picture is scanned too."""
    enlarges_all: bool = False
    first_turn: float = 0


_PHOTO = _Effort(hint=0.1, hints=60, turns=(1, 2, 3), enlarges_all=True)
_VIDEO = _Effort(hint=0.2, hints=12)
_SWEEP = _Effort(hint=0.2, hints=12, is_sure_only=True, first_turn=30)
_SWEEP_ZOOM = 0.8
_ENLARGED_UP_TO = 2.4e6

_SMALLEST_TURNED = 14
_UPRIGHT_WITHIN = 35
_CONVINCING = 0.65
_TURNED_MARGIN = 0.02
_ECHO_SHARE = 0.15
_BEYOND_DOUBT = 0.9
_CONFIRMED_SHARE = 0.4

# Among many small faces that are hard to see, a far weaker find is likely to be one more.
_FAINT_SHARE = 0.5
_CROWD_FROM, _CLEAR_IN_CROWD = 5, 4
_CROWD_SIZE_RATIO = 2


class FaceSearch:
    def __init__(self, look: Look, *, doubtful: float, sure: float, video_threads: int = 1) -> None:
        """Scores count from `doubtful`."""
        self._look = look
        self._doubtful = doubtful
        self.sure_score = sure
        self.video_threads = video_threads

    def find_faces(self, pixels: Pixels) -> list[Face]:
        return _inside(self._search(pixels, _PHOTO), pixels)

    def find_faces_in_video(self, pixels: Pixels) -> list[Face]:
        """Quicker: it looks into fewer hints, since the next frames give other chances."""
        return _inside(self._search(pixels, _VIDEO), pixels)

    def glance_at_faces(self, pixels: Pixels) -> list[Face]:
        """Quick enough for every frame: one look, for sure and upright faces."""
        return _inside(scan.at_a_glance(self._look, pixels, self.sure_score), pixels)

    def sweep_faces(self, pixels: Pixels) -> list[Face]:
        """Mirrored and smaller, with closer looks at the turns between those of the others."""
        view = np.asarray(cv2.flip(scan.zoomed(pixels, _SWEEP_ZOOM), 1), np.uint8)
        finds = self._search(view, _SWEEP).mirrored(view.shape[1]).mapped(1 / _SWEEP_ZOOM)
        return _inside(finds, pixels)

    def _search(self, pixels: Pixels, effort: _Effort) -> Finds:
        finds = with_seam(partial(self._any_way_up, effort=effort), pixels)
        return finds[finds.scores >= self.sure_score] if effort.is_sure_only else finds

    def _any_way_up(self, pixels: Pixels, effort: _Effort) -> Finds:
        """If most faces lie another way up, so does the picture, and small ones need it turned."""
        finds = self._upright(pixels, effort)
        clear = finds[finds.scores >= _CONVINCING]
        quarters = np.round(clear.tilts / 90).astype(int) % 4
        turns = int(np.bincount(quarters, clear.scores, 4).argmax())
        if not turns or effort.is_sure_only:
            return finds
        turned = self._upright(_turned(pixels, turns), replace(effort, turns=()))
        return joined([finds, _turned_back(turned, turns, pixels)]).distinct()

    def _upright(self, pixels: Pixels, effort: _Effort) -> Finds:
        look, faint, sure = self._look, _FAINT_SHARE * self._doubtful, self.sure_score
        hints = scan.at_every_size(look, pixels, effort.hint * self._doubtful, sure)
        seen = hints[hints.scores >= (sure if effort.is_sure_only else faint)]
        if not effort.is_sure_only:
            near = None if effort.enlarges_all and pixels[..., 0].size <= _ENLARGED_UP_TO else hints
            seen = joined([seen, scan.enlarged(look, pixels, near, faint)])
        faces = self._believed(pixels, seen.distinct())
        turned = joined(
            _turned_back(scan.at_every_size(look, _turned(pixels, by), faint, sure), by, pixels)
            for by in effort.turns
        )
        closer_seen = self._from_hints(pixels, joined([hints, turned]), faces, effort)
        others = joined([turned[turned.scores >= sure], closer_seen])
        return joined([faces, _without_echoes(others, faces)]).distinct()

    def _believed(self, pixels: Pixels, seen: Finds) -> Finds:
        """A doubtful find has to be in a crowd, or to hold up under a closer look."""
        is_kept = (seen.scores >= self.sure_score) | self._is_in_crowd(seen)
        (asked,) = np.nonzero(~is_kept & (seen.scores >= self._doubtful))
        again = closer.confirmed(self._look, pixels, seen[asked], np.zeros(len(asked)))
        is_kept[asked] = again.scores >= _CONFIRMED_SHARE * self._doubtful
        return seen[is_kept]

    def _is_in_crowd(self, seen: Finds) -> NDArray[np.bool_]:
        """Fallen petals also give many doubtful finds, but no clear ones."""
        is_hard = (self._doubtful <= seen.scores) & (seen.scores < self.sure_score)
        hard = _count_alike(seen.sizes, seen.sizes[is_hard])
        clear = _count_alike(seen.sizes, seen.sizes[seen.scores >= _CONVINCING])
        return (seen.sizes <= scan.SMALL) & (hard >= _CROWD_FROM) & (clear >= _CLEAR_IN_CROWD)

    def _from_hints(self, pixels: Pixels, hints: Finds, known: Finds, effort: _Effort) -> Finds:
        """The faces that the scan missed or saw wrongly, for their turn or their light."""
        hints = hints.unrepeated()
        hints = hints[(hints.sizes >= _SMALLEST_TURNED) & (hints.scores < _BEYOND_DOUBT)]
        count = round(effort.hints * max(1, pixels[..., 0].size / (640 * 480)) ** 0.5)
        hints = hints[np.argsort(-hints.scores * np.sqrt(hints.sizes.clip(0, 100)))[:count]]
        finds = closer.at_best_turn(self._look, pixels, hints, effort.first_turn)
        finds = finds[finds.scores >= self._doubtful].unrepeated()

        shares = finds.shared_areas(known) / finds.sides.prod(axis=1)[:, None]
        is_upright = np.abs(finds.tilts) <= _UPRIGHT_WITHIN
        finds = finds[~is_upright | (shares.max(axis=1, initial=0) < 0.5)]
        finds = closer.confirmed(self._look, pixels, finds, finds.tilts)
        return finds[finds.scores >= _CONVINCING]


def _without_echoes(finds: Finds, known: Finds) -> Finds:
    """Seen upside down, a chin and a collar pass for a face."""
    is_echo = finds.shared_areas(known) >= _ECHO_SHARE * known.sides.prod(axis=1)
    is_echo &= known.scores >= np.maximum(finds.scores[:, None] - _TURNED_MARGIN, 0)
    return finds[~is_echo.any(axis=1)]


def _turned(pixels: Pixels, turns: int) -> Pixels:
    return np.ascontiguousarray(np.rot90(pixels, turns))


def _count_alike(sizes: Numbers, others: Numbers) -> NDArray[np.intp]:
    others = np.sort(others)
    largest = np.searchsorted(others, sizes * _CROWD_SIZE_RATIO, "right")
    return largest - np.searchsorted(others, sizes / _CROWD_SIZE_RATIO)


def _turned_back(finds: Finds, turns: int, upright: Pixels) -> Finds:
    height, width = upright.shape[:2]
    return finds.mapped(1j**turns, (0, width, complex(width, height), 1j * height)[turns])


def _inside(finds: Finds, pixels: Pixels) -> list[Face]:
    bounds = Box(0, 0, pixels.shape[1], pixels.shape[0])
    return [face for face in finds.faces() if face.box.intersection(bounds).area]
