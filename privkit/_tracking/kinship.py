"""Which tracks may be one person, although they were not joined."""

from collections import defaultdict
from collections.abc import Collection
from itertools import pairwise

from privkit._tracking.joining import Joiner
from privkit._tracking.piece import Chain

Kin = dict[Chain, set[Chain]]

_POSSIBLE_FROM = -1.0
# A join that led another by less may be the wrong one.
_CLOSE_CALL = 1.5
_LIKELY_FROM, _LIKELY_LEAD = 2.0, 2.0
# Distances between looks, for someone who comes back after any time.
_SAME_LOOK, _LOOK_LEAD, _CLEAR_VIEWS = 0.3, 0.1, 3
_MOST_REMEMBERED = 100


def kin_of(chains: Collection[Chain], joiner: Joiner) -> tuple[Kin, Kin]:
    """For each chain, the earlier ones that it might continue, and the likely one."""
    place = {chain: at for at, chain in enumerate(chains)}
    joined = {step: joiner.step_odds(*step) for chain in chains for step in pairwise(chain.pieces)}
    onward = {tail: odds for (tail, _), odds in joined.items()}
    back = {head: odds for (_, head), odds in joined.items()}
    possible: Kin = defaultdict(set)
    candidates = defaultdict(list)
    for tail, head, before, after in joiner.open_steps(joiner.steps):
        is_loose = tail not in onward or head not in back
        if (
            before not in place
            or after not in place
            or not (is_loose or (tail.is_solid and head.is_solid))
        ):
            continue
        odds = joiner.step_odds(tail, head)
        held = [
            each[piece] - _CLOSE_CALL
            for each, piece in ((onward, tail), (back, head))
            if piece in each
        ]
        if odds >= max(_POSSIBLE_FROM, min(held) if len(held) == 2 else _POSSIBLE_FROM):
            earlier, later = sorted((before, after), key=place.__getitem__)
            possible[later].add(earlier)
        if not held:
            candidates[after].append((odds, before))
            candidates[before].append((odds, after))
    likely: Kin = defaultdict(set)
    for at, chain in enumerate(ordered := list(chains)):
        ended = [each for each in candidates[chain] if each[1].last < chain.first]
        best = _clearly_best(ended, _LIKELY_FROM, _LIKELY_LEAD)
        if best:
            begun = [each for each in candidates[best] if each[1].first > best.last]
            best = best if _clearly_best(begun, _LIKELY_FROM, _LIKELY_LEAD) is chain else None
        if best := best or _by_looks(chain, ordered[max(0, at - _MOST_REMEMBERED) : at], joiner):
            likely[chain].add(best)
            possible[chain].add(best)
    return possible, likely


def _clearly_best(rated: list[tuple[float, Chain]], least: float, lead: float) -> Chain | None:
    if not rated:
        return None
    top, best = max(rated, key=lambda each: each[0])
    # Two that never show together may both be the person.
    rivals = [value for value, chain in rated if chain is not best and chain.coexists(best)]
    return best if top >= max(least, max(rivals, default=least - lead) + lead) else None


def _by_looks(chain: Chain, earlier: list[Chain], joiner: Joiner) -> Chain | None:
    own = joiner.end(chain.pieces[0], is_last=False).look
    looks = {each: joiner.end(each.pieces[-1], is_last=True).look for each in earlier}
    if own.weight < _CLEAR_VIEWS:
        return None
    rated = [
        (-own.distance(look), each) for each, look in looks.items() if look.weight >= _CLEAR_VIEWS
    ]
    best = _clearly_best(rated, -_SAME_LOOK, _LOOK_LEAD)
    return best if best and best.last < chain.first else None
