"""Closer looks at single places, each cut out, well lit and turned every way.

A detector answers faintly to a face at any turn. So only those places need turning, not the whole
picture, and their cut-outs fit on one small sheet.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from privkit import Box, Pixels
from privkit_face.search.finds import NOTHING, Finds, Look, Numbers, joined
from privkit_face.search.light import correction
from privkit_face.search.scan import zoomed

# A detector is as good as ever up to 30 degrees either way.
_TURNS = np.arange(0, 360, 60)
_FAINTEST = 0.1
_OFF_CENTRE = 0.5
_MOST_SIZE_RATIO = 2


@dataclass(frozen=True)
class _Cell:
    side: int
    face: int


_SMALL, _LARGE = _Cell(side=48, face=26), _Cell(side=80, face=40)
_SHEET = 1024


def at_best_turn(look: Look, pixels: Pixels, hints: Finds, first_turn: float = 0) -> Finds:
    """For each hint, the best find there at any turn. Its score is 0 where there is none."""
    turns = np.tile(_TURNS + first_turn, (len(hints), 1))
    finds = _in_cells(look, pixels, hints, turns, _SMALL)
    best = finds.scores.reshape(turns.shape).argmax(axis=1)
    return finds[np.arange(len(hints)) * len(_TURNS) + best]


def confirmed(look: Look, pixels: Pixels, finds: Finds, tilts: Numbers) -> Finds:
    """Each as a larger look shows it, once its tilt is undone.

    The score is the mean with that of its mirror image. A face is still one in a mirror, while
    texture that happens to pass for one seldom does so twice.
    """

    def in_a_mirror(sheet: Pixels, threshold: float) -> Finds:
        return look(np.asarray(cv2.flip(sheet, 1)), threshold).mirrored(sheet.shape[1])

    plain, mirrored = (
        _in_cells(each, pixels, finds, tilts[:, None], _LARGE) for each in (look, in_a_mirror)
    )
    better = np.arange(len(finds)) + len(finds) * (mirrored.scores > plain.scores)
    return joined([plain, mirrored])[better].scored((plain.scores + mirrored.scores) / 2)


def _in_cells(look: Look, pixels: Pixels, places: Finds, tilts: Numbers, cell: _Cell) -> Finds:
    """One find for each tilt of each place: the best in the middle of its cell."""
    if not len(places):
        return NOTHING
    cuts = [
        cut
        for centre, size, own in zip(places.centres, places.sizes, tilts, strict=True)
        for cut in _cut_out(pixels, centre, size, own, cell)
    ]
    batch = (_SHEET // cell.side) ** 2
    seen = joined(_on_sheet(look, cuts[at : at + batch], cell) for at in range(0, len(cuts), batch))
    turns = places.sizes[:, None] / cell.face * np.exp(1j * np.radians(tilts))
    return seen.mapped(np.asarray(turns, complex).ravel(), places.centres.repeat(tilts.shape[1]))


def _on_sheet(look: Look, cuts: Sequence[Pixels], cell: _Cell) -> Finds:
    """One find for each cut, measured from its middle."""
    count, side = len(cuts), cell.side
    columns = math.ceil(math.sqrt(count))
    rows = math.ceil(count / columns)
    cells = np.zeros((rows * columns, side, side, 3), np.uint8)
    cells[:count] = cuts
    sheet = cells.reshape(rows, columns, side, side, 3).swapaxes(1, 2).reshape(rows * side, -1, 3)

    seen = look(sheet, _FAINTEST)
    seen = seen[np.argsort(seen.scores)]
    column, row = (np.floor(each / side) for each in (seen.centres.real, seen.centres.imag))
    seen = seen.mapped(shift=-(column + 0.5 + 1j * (row + 0.5)) * side)
    owners = (row * columns + column).astype(int)
    fits = (np.abs(seen.centres) <= _OFF_CENTRE * cell.face) & (owners >= 0) & (owners < count)
    fits &= np.abs(np.log(seen.sizes / cell.face)) <= math.log(_MOST_SIZE_RATIO)

    nobody = Finds(
        np.zeros(1, complex), np.full((1, 2), cell.face), np.zeros((1, 5), complex), np.zeros(1)
    )
    best = np.zeros(count, int)
    np.maximum.at(best, owners[fits], np.flatnonzero(fits) + 1)
    return joined([nobody, seen])[best]


def _cut_out(
    pixels: Pixels, centre: complex, size: float, tilts: Numbers, cell: _Cell
) -> list[Pixels]:
    zoom = cell.face / size
    bounds = Box(0, 0, pixels.shape[1], pixels.shape[0])
    x, y = min(max(centre.real, 0), bounds.right - 1), min(max(centre.imag, 0), bounds.bottom - 1)
    spot = Box.around(x, y, x + 1, y + 1)
    window = spot.grown(math.ceil(cell.side / zoom / math.sqrt(2)) + 1).intersection(bounds)
    # Of a huge face, every few pixels are plenty to average.
    step = max(1, int(1 / zoom / 3))
    shrink = min(1, zoom * step)
    crop = zoomed(np.ascontiguousarray(pixels[window.slices][::step, ::step]), shrink)
    middle = (centre - complex(*window[:2])) * shrink / step - (0.5 + 0.5j)
    crop = _well_lit(crop, middle, size * shrink / step)

    cuts = []
    for turn in (np.exp(-1j * np.radians(tilts)) * zoom * step / shrink).tolist():
        shift = (cell.side - 1) / 2 * (1 + 1j) - turn * middle
        matrix = np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])
        cut = cv2.warpAffine(crop, matrix, (cell.side, cell.side), borderMode=cv2.BORDER_REPLICATE)
        cuts.append(np.asarray(cut, np.uint8))
    return cuts


def _well_lit(crop: Pixels, middle: complex, size: float) -> Pixels:
    """By the light on the face alone, which may stand dark against a window."""
    side = max(2, round(size / 2))
    inner = cv2.getRectSubPix(crop, (side, side), (middle.real, middle.imag))
    means, spreads = cv2.meanStdDev(inner)
    black, gain = map(float, correction(means.max(), spreads.max()))
    return crop if gain == 1 else np.asarray(cv2.addWeighted(crop, gain, crop, 0, -black * gain))
