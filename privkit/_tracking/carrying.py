"""Carries the open pieces from frame to frame by optical flow, and notes edits on the way."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress, pairwise

import numpy as np

from privkit._tracking import edits
from privkit._tracking.boxes import (
    TOUCHING_FROM,
    Floats,
    as_array,
    centres,
    most_overlap,
    overlap_among,
    shifted,
    sides,
    size_of,
)
from privkit._tracking.piece import LONGEST_LINGER, Piece, linger_seconds
from privkit._tracking.views import Timeline, View

OPEN_SECONDS, _OPEN_LOOKS = 0.35, 1
_CROSSING_FROM = 0.5
_PASSING_REACH = 0.1
_SETTLED_AFTER = 3
# In their own sizes a second.
_WALKING_FROM = 0.3
_DISSOLVE_EVERY = 0.2
_MOST_HELD_VIEWS = 150


@dataclass(eq=False)
class Lead:
    """A piece, and where it is by now."""

    piece: Piece
    place: Floats
    speed: Floats = field(default_factory=lambda: np.zeros(2))
    changes: deque[float] = field(default_factory=lambda: deque(maxlen=9))
    looks_missed: int = 0
    is_open: bool = True
    """Whether it may take another find."""
    unedited_since: int = 0
    earlier: deque[Piece] = field(default_factory=lambda: deque(maxlen=9))
    """The pieces that were cut off before it in the same place."""


class Carrier:
    def __init__(self, timeline: Timeline) -> None:
        self.leads: list[Lead] = []
        self.edits: list[tuple[int, Floats]] = []
        """The frames and places at which a jump cut or a dissolve may have changed who is there."""
        self._timeline = timeline
        self._views: deque[View] = deque(maxlen=_MOST_HELD_VIEWS)
        self._dissolves_sought = 0.0

    def move_to(self, view: View, *, is_unsearched: bool) -> None:
        """`is_unsearched` is said of the frame that is left."""
        while len(self._views) > 1 and view.time - self._views[0].time > LONGEST_LINGER:
            self._views.popleft()
        self._views.append(view)
        if not self.leads:
            return
        before = self._views[-2]
        if self._timeline.is_cut(view.index):
            self.leads = [e for e in self.leads if edits.is_left_alone(e.place, before, view)]
            for lead in self.leads:
                lead.is_open = False
            return
        places = as_array(each.place for each in self.leads)
        flowed, changes = self._timeline.flow(places, before, view)
        self._seek_jolts(places, changes)
        in_doubt = is_unsearched & (overlap_among(places) >= _CROSSING_FROM)
        in_doubt |= self._timeline.is_relit(before.index, view.index)
        for lead, place, change, ends in zip(self.leads, flowed, changes, in_doubt, strict=True):
            if not np.isnan(place).any():
                lead.speed = centres(place) - centres(lead.place)
            lead.place = shifted(lead.place, lead.speed)
            lead.changes.append(change)
            lead.is_open &= not ends

    def leave(self, view: View) -> None:
        """Notes where those without a find are, and gives up those who have long had none."""
        lingering = []
        for lead in self.leads:
            piece = lead.piece
            if piece.last != view.index:
                piece.flow[view.index] = lead.place
            unseen = view.time - self._timeline.times[piece.last]
            lead.is_open &= unseen <= OPEN_SECONDS or lead.looks_missed <= _OPEN_LOOKS
            if lead.is_open or unseen < linger_seconds(piece.finds[piece.last]):
                lingering.append(lead)
        self.leads = lingering

    def cut_at_dissolves(self) -> list[Piece]:
        """The finds since a dissolve began show two people, and become a piece of their own."""
        now, blends = self._views[-1], []
        if now.time - self._dissolves_sought < 0.99 * _DISSOLVE_EVERY:
            return []
        self._dissolves_sought, shot = now.time, self._timeline.shot(now.index)
        for lead in (each for each in self.leads if each.piece.is_sure or not each.looks_missed):
            views = [v for v in self._views if v.index >= max(shot.start, lead.unedited_since)]
            # Walking into a plain place looks like fading in.
            place = None if self._is_walking(lead) else lead.place
            if (began := edits.dissolve_start(views, place, self._timeline)) is not None:
                self.edits.append((began, lead.place))
                self._note_edit(lead)
                for piece in (*lead.earlier, lead.piece):
                    if piece.first < began <= piece.last:
                        blends.append(piece.split_off(began, self._timeline.times))
                        lead.piece = blends[-1] if piece is lead.piece else lead.piece
        return blends

    def carry_back(self, newcomers: Sequence[tuple[Piece, float]]) -> None:
        """Each piece from its first find, in the latest frame, to the time given with it."""
        places = as_array(piece.finds[piece.first].box for piece, _ in newcomers)
        speeds, going = np.zeros((len(places), 2)), np.ones(len(places), bool)
        for later, earlier in pairwise(reversed(self._views)):
            going &= np.array([earlier.time >= since for _, since in newcomers], bool)
            if not going.any():
                return
            if self._timeline.is_cut(later.index):
                going &= np.array([edits.is_left_alone(p, later, earlier) for p in places], bool)
            else:
                flowed, _ = self._timeline.flow(places[going], later, earlier)
                shifts = centres(flowed) - centres(places[going])
                speeds[going] = np.where(np.isnan(shifts), speeds[going], shifts)
                places = shifted(places, speeds)
            for at in np.flatnonzero(going).tolist():
                newcomers[at][0].flow[earlier.index] = places[at].copy()

    def _seek_jolts(self, places: Floats, changes: Floats) -> None:
        """Someone who passes in front changes a box as suddenly as a jump cut does."""
        before, view = self._views[-2], self._views[-1]
        steps = zip(self.leads, changes, strict=True)
        jolted = np.array([edits.is_jolt(c, e.changes, e.place, before, view) for e, c in steps])
        if jolted.any():
            reach = places + np.tile(sides(places), 2) * _PASSING_REACH * (-1, -1, 1, 1)
            is_passed = most_overlap(reach, places[~jolted]) > 0
            is_passed |= overlap_among(places) >= TOUCHING_FROM
            # So does coming into the picture.
            is_new = np.array([len(each.changes) < _SETTLED_AFTER for each in self.leads])
            is_passed |= is_new & (np.abs(places - self._timeline.bounds) <= 2)[:, ::2].any(axis=1)
            for lead in compress(self.leads, jolted & ~is_passed):
                lead.is_open = False
                # A post that a walker passes does the same. Motion and looks can judge that.
                if not self._is_walking(lead):
                    self._note_edit(lead)

    def _is_walking(self, lead: Lead) -> bool:
        seconds = self._views[-1].time - self._views[max(0, len(self._views) - 2)].time
        return bool(np.linalg.norm(lead.speed) > _WALKING_FROM * size_of(lead.place) * seconds)

    def _note_edit(self, lead: Lead) -> None:
        lead.is_open, lead.unedited_since = False, self._views[-1].index
        self.edits.append((lead.unedited_since, lead.place))
