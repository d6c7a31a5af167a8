"""Joins pieces into chains, with the whole clip in view. In doubt they stay apart."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from privkit._tracking.boxes import Floats, as_array, centres, iou, overlap, size_of
from privkit._tracking.odds import End, end_of, has_left, look_odds, motion_odds
from privkit._tracking.piece import Chain, Piece
from privkit._tracking.views import Timeline, moved

_LONGEST_GAP = 10.0
# How far from where they were lost someone is sought, in their sizes: at once, a second, at most.
_REACH, _REACH_GROWTH, _MOST_REACH = 0.7, 2.0, 4.0
# Of solid pieces, and as many again of the others.
_MOST_SUCCESSORS = 12
_EDITED_FROM = 0.3
_JOINED_FROM = 2.5
# The surest joins come first, since each makes the others clearer.
_LEADS = (8.0, 5.0, 3.0)
# People turn round where they meet, so motion alone cannot tell two apart who may both have come.
_MOST_MOTION_ODDS = 4.0


@dataclass(frozen=True, eq=False)
class Link:
    """That a piece of one chain is followed by a piece of another."""

    tail: Piece
    head: Piece
    before: Chain
    after: Chain
    odds: float


class Joiner:
    def __init__(
        self, pieces: Sequence[Piece], edits: Sequence[tuple[int, Floats]], timeline: Timeline
    ) -> None:
        self._timeline, self._edits = timeline, edits
        self._edit_frames = [index for index, _ in edits]
        self._chain_of = {piece: Chain([piece]) for piece in pieces}
        self.steps = list(_possible_steps(pieces, timeline))
        self._ends: dict[Chain, dict[tuple[Piece, bool], End]] = defaultdict(dict)
        self._odds: dict[tuple[Chain, Chain], float] = {}

    @property
    def chains(self) -> list[Chain]:
        return list(dict.fromkeys(self._chain_of.values()))

    def join(self) -> None:
        """Solid pieces settle who is who, before the scraps are fitted in."""
        solid = [step for step in self.steps if all(piece.is_solid for piece in step)]
        clear = [step for step in self.steps if all(p.is_solid or not p.is_crowded for p in step)]
        for steps, lead in product((solid, clear), _LEADS):
            while self._join_those_with(lead, self.links(steps)):
                pass
        loose = [step for step in self.steps if not any(self._chain_of[p].is_solid for p in step)]
        for lead in _LEADS:
            while self._join_those_with(lead, self.links(loose)):
                pass

    def end(self, piece: Piece, *, is_last: bool) -> End:
        chain = self._chain_of[piece]
        if (piece, is_last) not in self._ends[chain]:
            self._ends[chain][piece, is_last] = end_of(
                chain, piece, self._timeline, is_last=is_last
            )
        return self._ends[chain][piece, is_last]

    def step_odds(self, tail: Piece, head: Piece) -> float:
        last, first = self.end(tail, is_last=True), self.end(head, is_last=False)
        motion = min(_MOST_MOTION_ODDS, motion_odds(last, first, self._timeline))
        return motion + look_odds(last.look, first.look)

    def open_steps(
        self, steps: Sequence[tuple[Piece, Piece]]
    ) -> Iterator[tuple[Piece, Piece, Chain, Chain]]:
        for tail, head in steps:
            if (before := self._chain_of[tail]) is not (after := self._chain_of[head]):
                yield tail, head, before, after

    def _join_those_with(self, lead: float, links: list[Link]) -> bool:
        onward, back = defaultdict(list), defaultdict(list)
        for link in links:
            onward[link.tail].append(link)
            back[link.head].append(link)
        taken: set[Chain] = set()
        for link in links:
            if link.odds < _JOINED_FROM or taken & {link.before, link.after}:
                continue
            if _lead_of(link, onward, back) >= lead:
                taken |= {link.before, link.after}
                chain = Chain(link.before.pieces + link.after.pieces)
                self._chain_of |= dict.fromkeys(chain.pieces, chain)
        for chain in taken:
            self._ends.pop(chain, None)
        self._odds = {pair: odds for pair, odds in self._odds.items() if taken.isdisjoint(pair)}
        return bool(taken)

    def links(self, steps: Sequence[tuple[Piece, Piece]]) -> list[Link]:
        """The best first."""
        links = []
        for tail, head, before, after in self.open_steps(steps):
            pair = (before, after) if before.first < after.first else (after, before)
            if pair not in self._odds:
                self._odds[pair] = self._odds_of(*pair)
            if self._odds[pair] > 0 and not _lies_between(tail, head, before, after):
                links.append(Link(tail, head, before, after, self._odds[pair]))
        return sorted(links, key=lambda link: -link.odds)

    def _odds_of(self, first: Chain, second: Chain) -> float:
        """One may also fill a gap in the other, and then has to fit on both sides."""
        if first.coexists(second):
            return -np.inf
        steps = [
            (tail, head)
            for tail, head in pairwise(Chain(first.pieces + second.pieces).pieces)
            if self._chain_of[tail] is not self._chain_of[head]
        ]
        if any(self._is_barred(*step) for step in steps):
            return -np.inf
        return min(self.step_odds(*step) for step in steps)

    def _is_barred(self, tail: Piece, head: Piece) -> bool:
        """After a cut, an edit or a walk out of the picture, anyone may take a person's place."""
        timeline = self._timeline
        seconds = timeline.times[head.first] - timeline.times[tail.last]
        if (
            head.first not in timeline.shot(tail.last)
            or timeline.is_relit(tail.last, head.first)
            or has_left(self.end(tail, is_last=True), seconds, timeline.bounds)
        ):
            return True
        start, stop = (bisect_right(self._edit_frames, at) for at in (tail.last, head.first))
        places = as_array(place for _, place in self._edits[start:stop])
        ends = as_array([tail.finds[tail.last].box, head.finds[head.first].box])
        return bool((iou(places[:, None], ends) >= _EDITED_FROM).any())


def _lies_between(tail: Piece, head: Piece, *chains: Chain) -> bool:
    return any(tail.last < piece.first < head.first for each in chains for piece in each.pieces)


def _lead_of(link: Link, onward: dict[Piece, list[Link]], back: dict[Piece, list[Link]]) -> float:
    """Over the best other way to explain both ends. A rival with a better partner counts less."""
    lead = link.odds
    for rival in onward[link.tail]:
        if rival.after is not link.after and rival.after.coexists(link.after):
            own = [
                each
                for each in back[rival.head]
                if each.before is not link.before and each.before.coexists(link.before)
            ]
            gains = (each.odds - _odds_in(back[link.head], each.before) for each in own)
            lead = min(lead, link.odds - rival.odds + max(0, min(gains, default=0)))
    for rival in back[link.head]:
        if rival.before is not link.before and rival.before.coexists(link.before):
            own = [
                each
                for each in onward[rival.tail]
                if each.after is not link.after and each.after.coexists(link.after)
            ]
            gains = (each.odds - _odds_in(onward[link.tail], each.after) for each in own)
            lead = min(lead, link.odds - rival.odds + max(0, min(gains, default=0)))
    return lead


def _odds_in(links: Sequence[Link], chain: Chain) -> float:
    return max((each.odds for each in links if chain in (each.before, each.after)), default=0)


def _possible_steps(pieces: Sequence[Piece], timeline: Timeline) -> Iterator[tuple[Piece, Piece]]:
    """From each piece to the next few that begin within its reach."""
    firsts, times = np.array([piece.first for piece in pieces], int), np.array(timeline.times)
    heads = as_array(piece.finds[piece.first].box for piece in pieces)
    is_solid = np.array([piece.is_solid for piece in pieces], bool)
    for tail in pieces:
        horizon = np.searchsorted(times, times[tail.last] + _LONGEST_GAP, "right") - 1
        later = np.arange(*np.searchsorted(firsts, (tail.last, horizon), "right"))
        if not len(later):
            continue
        box = np.array(tail.finds[tail.last].box, float)
        places = moved(box, timeline.ways(tail.last, firsts[later[-1]])[firsts[later] - tail.last])
        seconds = times[firsts[later]] - times[tail.last]
        reach = np.minimum(_REACH + _REACH_GROWTH * seconds, _MOST_REACH) * size_of(box)
        is_near = np.linalg.norm(centres(heads[later]) - centres(places), axis=1) <= reach
        if tail.flow:
            flowed = as_array(tail.flow.get(at, box) for at in firsts[later].tolist())
            is_near |= overlap(flowed, heads[later]) > 0.5
        for kind in (is_solid[later], ~is_solid[later]):
            yield from ((tail, pieces[at]) for at in later[is_near & kind][:_MOST_SUCCESSORS])
