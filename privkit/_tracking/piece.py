"""A run of finds that surely show one person, and a chain of such pieces."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

from privkit._tracking.boxes import Floats
from privkit._tracking.looks import Look
from privkit._types.person import Sighting

SURE = 0.7
# How long someone is taken to be there before their first find and after their last.
# Finders miss small people for longer, and their covers hide little else.
_LINGER_SECONDS, LONGEST_LINGER = 1.0, 2.5
_SMALL = 48
_LOOK_SECONDS = 2.0
_SOLID_SECONDS = 0.35


class Piece:
    """It holds two looks however long it is, so that memory grows only by its boxes."""

    def __init__(self, index: int, time: float, find: Sighting, look: Look) -> None:
        self.finds = {index: find}
        self.flow: dict[int, Floats] = {}
        """Where optical flow takes it in frames without a find, and in the next with one."""
        self.first = self.last = index
        self.opening_look = self.closing_look = look
        self.is_sure = find.score >= SURE
        self.is_crowded = False
        """Whether any of its finds touches another person."""
        self._began = self._ended = time

    def add(self, index: int, time: float, find: Sighting, look: Look) -> None:
        if time - self._began <= _LOOK_SECONDS:
            self.opening_look += look
        fading = math.exp((self._ended - time) / _LOOK_SECONDS)
        self.closing_look = self.closing_look.weighted(fading) + look
        self.finds[index], self.last, self._ended = find, index, time
        self.is_sure |= find.score >= SURE

    def split_off(self, index: int, times: Sequence[float]) -> "Piece":
        """The finds from this frame on leave it, as a piece of their own."""
        first, *others = (at for at in self.finds if at >= index)
        look = self.closing_look.weighted(1 / len(self.finds))
        later = Piece(first, times[first], self.finds.pop(first), look)
        for at in others:
            later.add(at, times[at], self.finds.pop(at), look)
        later.flow = {at: self.flow.pop(at) for at in [*self.flow] if at > first}
        self.last = max(self.finds)
        self._ended = times[self.last]
        return later

    @property
    def is_solid(self) -> bool:
        """The others are often boxes on a part of someone, or around two people."""
        return self.is_sure and self._ended - self._began >= _SOLID_SECONDS


class Chain:
    """Pieces of one person, in the order of time."""

    def __init__(self, pieces: Iterable[Piece]) -> None:
        self.pieces = sorted(pieces, key=lambda piece: piece.first)
        self.first, self.last = self.pieces[0].first, self.pieces[-1].last
        self.is_solid = any(piece.is_solid for piece in self.pieces)
        self.is_sure = any(piece.is_sure for piece in self.pieces)

    @cached_property
    def finds(self) -> dict[int, Sighting]:
        return {at: find for piece in self.pieces for at, find in piece.finds.items()}

    def coexists(self, other: "Chain") -> bool:
        """Nobody is in two places at once."""
        if self.last < other.first or other.last < self.first:
            return False
        both = sorted(self.pieces + other.pieces, key=lambda piece: piece.first)
        return any(a.last >= b.first for a, b in pairwise(both))


def linger_seconds(find: Sighting) -> float:
    is_small_body = not find.face and max(find.box.width, find.box.height) < _SMALL
    return LONGEST_LINGER if is_small_body else _LINGER_SECONDS
