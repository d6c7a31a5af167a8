"""Boxes on people who have a track already: a head above a sign, or a guess that lies on them."""

from collections import defaultdict
from dataclasses import replace

from privkit._tracking.odds import look_odds
from privkit._tracking.piece import Chain
from privkit._tracking.routes import widened
from privkit._types.geometry import Box
from privkit._types.person import Sighting

Routes = dict[Chain, dict[int, Sighting]]

_TAKEN_SHARE, _TAKEN_AREA = 0.7, 0.4
_HOSTED_SHARE = 0.6
_HELD_FROM = 0.5
_SHARED_REACH = 0.25
# A second box on someone who is found. A small one may be somebody in the background.
_REPEAT_FROM, _REPEAT_AREA, _HEAD_SHARE = 0.7, 0.2, 0.15
# Such a find is judged by its look as well. A part of someone looks like nobody.
_PLAINLY_SEEN, _UNLIKE_BELOW = 0.8, -2.0


def trim_ends(routes: Routes) -> None:
    """A guess past a track's end stops where another track takes over, since that is the person."""
    found = defaultdict(list)
    for chain in filter(lambda each: each.is_sure, routes):
        for at, find in chain.finds.items():
            found[at].append((chain, find.box))
    for chain, route in routes.items():
        for beyond in (
            range(chain.last + 1, max(route) + 1),
            range(chain.first - 1, min(route) - 1, -1),
        ):
            is_taken, own_area = False, chain.finds[beyond.start - beyond.step].box.area
            for at in filter(route.__contains__, beyond):
                is_taken = is_taken or any(
                    (other.first > chain.last or other.last < chain.first)
                    and box.share_inside(route[at].box) >= _TAKEN_SHARE
                    and box.area >= _TAKEN_AREA * own_area
                    for other, box in found[at]
                )
                if is_taken:
                    del route[at]


def absorb_scraps(routes: Routes) -> None:
    """Their boxes widen the places of all whom they may show, and they get no number."""
    present = defaultdict[int, list[Chain]](list)
    for chain in sorted(routes, key=lambda each: (not each.is_sure, -len(each.finds))):
        if not chain.is_solid:
            hosts = {
                at: _hosts(chain, at, [(each, routes[each][at]) for each in present[at]])
                for at in chain.finds
            }
            share = sum(map(bool, hosts.values())) / len(hosts)
            if share == 1 or (share >= _HOSTED_SHARE and _can_reach(chain, hosts, routes)):
                _hand_over(chain, hosts, routes)
                continue
        for at in routes[chain]:
            present[at].append(chain)


def _hosts(scrap: Chain, at: int, present: list[tuple[Chain, Sighting]]) -> list[Chain]:
    box = scrap.finds[at].box
    unseen = [
        chain
        for chain, seen in present
        if seen.basis != "found"
        and max(box.share_inside(seen.box), seen.box.share_inside(box)) >= _HELD_FROM
        and (chain.is_sure or not scrap.is_sure)
    ]
    if scrap.finds[at].score >= _PLAINLY_SEEN:
        # One box around two people looks like neither.
        if len(unseen) > 1:
            return unseen
        # Past a track's end it would have been joined, were there no doubt.
        between = {c: seen.box for c, seen in present if c in unseen and seen.basis == "followed"}
        return [c for c, place in between.items() if _is_head(box, place) or _is_alike(scrap, c)]
    repeated = [c for c, seen in present if _is_repeat(box, seen.box) and not scrap.is_sure]
    return unseen or repeated[:1]


def _is_alike(scrap: Chain, host: Chain) -> bool:
    own = scrap.pieces[0].opening_look
    return any(look_odds(own, piece.closing_look) >= _UNLIKE_BELOW for piece in host.pieces)


def _is_repeat(box: Box, found: Box) -> bool:
    is_large = box.area >= _REPEAT_AREA * found.area
    return box.share_inside(found) >= _REPEAT_FROM and (is_large or _is_head(box, found))


def _is_head(box: Box, body: Box) -> bool:
    is_on_top = abs(box.top - body.top) <= _HEAD_SHARE * body.height
    return is_on_top and box.width >= body.width / 4 and box.height <= body.height / 2


def _main_host(hosts: dict[int, list[Chain]]) -> Chain:
    named = [chain for each in hosts.values() for chain in each]
    return max(dict.fromkeys(named), key=named.count)


def _can_reach(scrap: Chain, hosts: dict[int, list[Chain]], routes: Routes) -> bool:
    """Whether the usual host can take the finds that have none, too."""
    main = routes[_main_host(hosts)]
    return not any(
        scrap.finds[at].score >= _PLAINLY_SEEN or (at in main and main[at].basis == "found")
        for at, chains in hosts.items()
        if not chains
    )


def _hand_over(scrap: Chain, hosts: dict[int, list[Chain]], routes: Routes) -> None:
    main = _main_host(hosts)
    for at, find in scrap.finds.items():
        for host in hosts[at] or [main]:
            guess = replace(find, mask=None, basis="assumed")
            own = routes[host].get(at, guess)
            # Given all of a box around two people, one's outline could land on the other.
            reach = own.box.grown(round(_SHARED_REACH * own.box.width))
            share = find.box.intersection(reach) if len(hosts[at]) > 1 else find.box
            routes[host][at] = widened(own, replace(find, box=share))
    del routes[scrap]
