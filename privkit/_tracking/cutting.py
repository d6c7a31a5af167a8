"""Strings finds into pieces of track, which are cut wherever they might pass to someone else."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from privkit._tracking.boxes import (
    TOUCHING_FROM,
    Floats,
    as_array,
    iou,
    most_overlap,
    overlap_among,
    sides,
)
from privkit._tracking.carrying import OPEN_SECONDS, Carrier, Lead
from privkit._tracking.looks import Look
from privkit._tracking.piece import Piece, linger_seconds
from privkit._tracking.views import Timeline, View
from privkit._types.clip import Frame
from privkit._types.errors import PrivkitError
from privkit._types.person import Sighting

MOST_PEOPLE = 250

_PAIRED_FROM = 0.25
# By how much a pair must fit better than any other that either could make.
_LEAD = 0.25
# The most that someone's look or height may change within a piece: alone, and beside another.
_LOOK_CHANGE, _LOOK_CHANGE_BESIDE = 0.65, 0.5
_GROWTH_BESIDE = 1.25
_CROWDED_WEIGHT = 0.1


class Cutter:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._carrier = timeline, Carrier(timeline)
        self._pieces: list[Piece] = []
        self._last_look = 0

    @property
    def pieces(self) -> list[Piece]:
        """By first find, then in the order in which the search gave them."""
        return sorted(self._pieces, key=lambda piece: piece.first)

    @property
    def edits(self) -> list[tuple[int, Floats]]:
        return sorted(self._carrier.edits, key=lambda edit: edit[0])

    def add(self, frame: Frame, view: View, finds: Sequence[Sighting] | None) -> None:
        """`finds` is None for a frame that was not searched."""
        if finds and len(finds) > MOST_PEOPLE:
            raise PrivkitError(
                f"{len(finds)} people were found in frame {view.index + 1}, and privkit follows "
                f"at most {MOST_PEOPLE} at once. Crop the video, or cut that part out."
            )
        self._carrier.move_to(view, is_unsearched=self._last_look != view.index - 1)
        if finds is not None:
            self._pieces += self._carrier.cut_at_dissolves()
            self._take(frame, finds)
            self._last_look = view.index
        self._carrier.leave(view)

    def _take(self, frame: Frame, finds: Sequence[Sighting]) -> None:
        boxes = as_array(each.box for each in finds)
        olds, clear = _paired(self._carrier.leads, boxes)
        unseen = [each for each in self._carrier.leads if each not in olds.values()]
        places = as_array(each.place for each in unseen)
        # Where someone vanishes into a box or comes out of one, it may change hands.
        gone = places[[not each.looks_missed for each in unseen]]
        come = boxes[[at not in olds for at in range(len(boxes))]]
        is_met = most_overlap(boxes, np.vstack([gone, come])) >= TOUCHING_FROM
        hidden = iou(boxes[:, None], places[[each.piece.is_sure for each in unseen]])
        crowded = np.maximum(overlap_among(boxes), hidden.max(axis=1, initial=0)) >= TOUCHING_FROM
        for lead, touch in zip(unseen, most_overlap(places, boxes), strict=True):
            lead.looks_missed += 1
            lead.is_open &= bool(touch < TOUCHING_FROM)

        self._carrier.leads, newcomers = unseen, []
        for at, find in enumerate(finds):
            old, is_crowded = olds.get(at), bool(crowded[at])
            weight = find.score * (_CROWDED_WEIGHT if is_crowded else 1)
            look = Look.of(frame.pixels, find.box).weighted(weight)
            if old and at in clear and not is_met[at] and _goes_on(old, look, find, is_crowded):
                piece = old.piece
                if piece.last < frame.index - 1:
                    piece.flow[frame.index] = old.place
                piece.add(frame.index, frame.time, find, look)
            else:
                self._pieces.append(piece := Piece(frame.index, frame.time, find, look))
                newcomers.append((piece, self._traced_to(piece, is_new=not old)))
                if old:
                    old.piece.flow[frame.index] = old.place
                    old.earlier.append(old.piece)
            piece.is_crowded |= is_crowded
            lead = old or Lead(piece, boxes[at])
            lead = replace(lead, piece=piece, place=boxes[at], looks_missed=0, is_open=True)
            self._carrier.leads.append(lead)
        self._carrier.carry_back(newcomers)

    def _traced_to(self, piece: Piece, *, is_new: bool) -> float:
        """The time back to which optical flow should carry it."""
        times = self._timeline.times
        seconds = linger_seconds(piece.finds[piece.first]) if piece.is_sure else OPEN_SECONDS
        return min(times[self._last_look], times[piece.first] - seconds * is_new)


def _paired(all_leads: Sequence[Lead], boxes: Floats) -> tuple[dict[int, Lead], set[int]]:
    """By its place in `boxes`, the lead that fits each find, and the finds where no other does."""
    leads = [each for each in all_leads if each.is_open or not each.looks_missed]
    fits = iou(as_array(each.place for each in leads)[:, None], boxes)
    olds, clear = {}, set()
    for row, column in zip(
        *linear_sum_assignment(fits * (fits >= _PAIRED_FROM), maximize=True), strict=True
    ):
        if (fit := fits[row, column]) >= _PAIRED_FROM:
            olds[int(column)] = leads[row]
            if (fits[row] > fit - _LEAD).sum() == (fits[:, column] > fit - _LEAD).sum() == 1:
                clear.add(int(column))
    return olds, clear


def _goes_on(lead: Lead, look: Look, find: Sighting, is_crowded: bool) -> bool:
    lower, higher = sorted((sides(lead.place)[1], find.box.height))
    most_change = _LOOK_CHANGE_BESIDE if is_crowded else _LOOK_CHANGE
    return (
        lead.is_open
        and lead.piece.closing_look.distance(look) <= most_change
        and not (is_crowded and higher > _GROWTH_BESIDE * lower)
    )
