"""How to search a picture with a face detector, for faces of any size and any way up."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Box, Face, Pixels

Look = Callable[[Pixels, float], Sequence[Face]]
"""One pass of a detector over a picture at its own size, with a score threshold."""

# Detectors know faces of about 10 to 300 pixels, and are best well inside that.
_ZOOM_STEP = 3
_SMALLEST_WELL_SEEN, _LARGEST_WELL_SEEN = 24, 240
_MOST_ZOOM = 1.6
_LEAST_USEFUL_ZOOM = 1.3
_MOST_ZOOMED_PIXELS = 6e6
_SMALL = 48
_CLOSE_UP_SIDE = 160
_GLANCE_SIDE, _VIDEO_GLANCE_SIDE = 640, 320
_SWEEP_ZOOM = 0.8

# Among many small faces that are hard to see, a far weaker find is likely to be one more.
_FAINT_SHARE = 0.5
_CROWD_FROM = 5
_CROWD_SIZE_RATIO = 2

_TILE = 2048
_TILE_OVERLAP = 320

_DUPLICATE_IOU = 0.3
_PART_SHARE = 0.7
# A detector also answers to a face on its side, less surely and with wrong landmarks.
_TURNED_MARGIN = 0.02
_ECHO_SHARE = 0.15


class FaceSearch:
    def __init__(self, look: Look, *, doubtful: float, sure: float) -> None:
        """Scores count from `doubtful`."""
        self._look = look
        self._doubtful = doubtful
        self.sure_score = sure

    def find_faces(self, pixels: Pixels) -> list[Face]:
        small = _zoomed(pixels, min(1, _GLANCE_SIDE / max(pixels.shape)))
        glances = [self._glance(small, turns) for turns in range(4)]
        upright = int(np.argmax([sum(face.score for face in glance) for glance in glances]))
        faces = self._at_every_size(pixels, upright)
        others = self._at_every_size(pixels, 0) if upright else []
        for turns in sorted({1, 2, 3} - {upright}):
            others += [_resized(face, small, pixels) for face in glances[turns]]
        ranked = [(face.score, face) for face in faces]
        ranked += [(new.score - _TURNED_MARGIN, new) for new in others if not _is_echo(new, faces)]
        return _distinct(face for _, face in sorted(ranked, key=lambda pair: -pair[0]))

    def find_faces_in_video(self, pixels: Pixels) -> list[Face]:
        """Quicker: upright only, unless a small glance shows a face another way up."""
        small = _zoomed(pixels, min(1, _VIDEO_GLANCE_SIDE / max(pixels.shape)))
        faces = self._at_every_size(pixels, 0)
        for turns in (1, 2, 3):
            for face in self._look(_turned(small, turns), self.sure_score):
                box = _resized(_turned_back(face, turns, small), small, pixels).box
                if not any(_is_repeat(box, known.box) for known in faces):
                    return self.find_faces(pixels)
        return faces

    def sweep_faces(self, pixels: Pixels) -> list[Face]:
        mirrored = _zoomed(np.ascontiguousarray(pixels[:, ::-1]), _SWEEP_ZOOM)
        finds = _distinct(_by_score(self._shrinking(mirrored, self.sure_score)))
        flip = np.array([[-1, 0, pixels.shape[1]], [0, 1, 0]])
        back = [_mapped(_resized(face, mirrored, pixels), flip) for face in finds]
        return [Face(face.box, _sides_swapped(face.landmarks), face.score) for face in back]

    def _at_every_size(self, picture: Pixels, turns: int) -> list[Face]:
        pixels, faint = _turned(picture, turns), self._doubtful * _FAINT_SHARE
        faces = list(self._shrinking(pixels, faint))
        zoom = min(_MOST_ZOOM, math.sqrt(_MOST_ZOOMED_PIXELS / pixels[..., 0].size))
        if zoom >= _LEAST_USEFUL_ZOOM:
            large = _zoomed(pixels, zoom)
            finds = (_resized(face, large, pixels) for face in self._tiled(large, faint))
            faces += [face for face in finds if _size(face) <= _SMALL]
        faces = _distinct(_by_score(faces))
        hard = [face for face in faces if self._doubtful <= face.score < self.sure_score]
        sizes = np.array([_size(face) for face in hard])
        faces = [face for face in faces if face.score >= self._doubtful or _in_crowd(face, sizes)]
        return [_turned_back(face, turns, picture) for face in faces]

    def _shrinking(self, pixels: Pixels, threshold: float) -> Iterator[Face]:
        """At full size, then ever smaller, down to where a face that fills the frame is seen."""
        view = pixels
        yield from self._tiled(view, threshold)
        while min(view.shape[:2]) > _LARGEST_WELL_SEEN * 2:
            view = _zoomed(view, 1 / _ZOOM_STEP)
            for face in self._tiled(view, threshold):
                # The pass before saw anything this small far better.
                if _size(face) >= _SMALLEST_WELL_SEEN or face.score >= self.sure_score:
                    yield _resized(face, view, pixels)
        yield from (_resized(face, view, pixels) for face in self._close_up(view))

    def _close_up(self, pixels: Pixels) -> list[Face]:
        """A detector wants some room around a face."""
        small = _zoomed(pixels, min(1, _CLOSE_UP_SIDE / min(pixels.shape[:2])))
        room = min(small.shape[:2]) // 2
        framed = np.pad(small, [(room, room), (room, room), (0, 0)], constant_values=128)
        finds = self._tiled(framed, self.sure_score)
        return [_resized(_moved(face, -room, -room), small, pixels) for face in finds]

    def _glance(self, small: Pixels, turns: int) -> list[Face]:
        finds = _distinct(_by_score(self._shrinking(_turned(small, turns), self.sure_score)))
        return [_turned_back(face, turns, small) for face in finds]

    def _tiled(self, pixels: Pixels, threshold: float) -> Iterator[Face]:
        """A detector's memory grows with the picture."""
        for (top, bottom), (left, right) in product(*map(_spans, pixels.shape[:2])):
            tile = np.ascontiguousarray(pixels[top:bottom, left:right])
            yield from (_moved(face, left, top) for face in self._look(tile, threshold))


def _spans(length: int) -> list[tuple[int, int]]:
    count = max(1, math.ceil((length - _TILE_OVERLAP) / (_TILE - _TILE_OVERLAP)))
    stride = (length - _TILE_OVERLAP) / count
    return [(round(i * stride), round((i + 1) * stride) + _TILE_OVERLAP) for i in range(count)]


def _size(face: Face) -> int:
    return max(face.box.width, face.box.height)


def _in_crowd(face: Face, sizes: NDArray[np.integer]) -> bool:
    size = _size(face)
    alike = (sizes <= size * _CROWD_SIZE_RATIO) & (size <= sizes * _CROWD_SIZE_RATIO)
    return size <= _SMALL and int(alike.sum()) >= _CROWD_FROM


def _is_echo(turned: Face, upright: Iterable[Face]) -> bool:
    """Seen upside down, a chin and a collar pass for a face."""
    return any(
        face.score > turned.score and face.box.share_inside(turned.box) >= _ECHO_SHARE
        for face in upright
    )


def _by_score(faces: Iterable[Face]) -> list[Face]:
    return sorted(faces, key=lambda face: -face.score)


def _distinct(best_first: Iterable[Face]) -> list[Face]:
    faces: list[Face] = []
    for face in best_first:
        if face.box.area and not any(_is_repeat(face.box, known.box) for known in faces):
            faces.append(face)
    return faces


def _is_repeat(box: Box, known: Box) -> bool:
    return box.iou(known) >= _DUPLICATE_IOU or box.share_inside(known) >= _PART_SHARE


def _zoomed(pixels: Pixels, zoom: float) -> Pixels:
    if zoom == 1:
        return pixels
    size = [max(1, round(side * zoom)) for side in pixels.shape[1::-1]]
    method = cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, size, interpolation=method), np.uint8)


def _turned(pixels: Pixels, turns: int) -> Pixels:
    return np.ascontiguousarray(np.rot90(pixels, turns))


def _mapped(face: Face, matrix: NDArray[np.floating]) -> Face:
    points = np.array([face.box[:2], face.box[2:], *face.landmarks], float)
    points = points @ matrix[:, :2].T + matrix[:, 2]
    box = Box.around(*points[:2].min(axis=0), *points[:2].max(axis=0))
    return Face(box, tuple(map(tuple, points[2:].tolist())), face.score)


def _moved(face: Face, right: int, down: int) -> Face:
    return _mapped(face, np.array([[1, 0, right], [0, 1, down]]))


def _resized(face: Face, seen_in: Pixels, to: Pixels) -> Face:
    down, across = np.divide(to.shape[:2], seen_in.shape[:2])
    return _mapped(face, np.array([[across, 0, 0], [0, down, 0]]))


def _turned_back(face: Face, turns: int, upright: Pixels) -> Face:
    for turn in reversed(range(turns)):
        width = upright.shape[0] if turn % 2 else upright.shape[1]
        face = _mapped(face, np.array([[0, -1, width], [1, 0, 0]]))
    return face


def _sides_swapped(points: Sequence[tuple[float, float]]) -> tuple[tuple[float, float], ...]:
    return tuple(points[index] for index in (1, 0, 2, 4, 3)) if points else ()
