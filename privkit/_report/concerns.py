"""Every way in which a file that passed its checks is still not what was chosen."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from privkit._audit.findings import stretches
from privkit._media.videos.formats import clock
from privkit._people.context import Context
from privkit._people.ownership import given_to_the_kept
from privkit._people.scene import Scene
from privkit._protect.treatment import Replacement, Treatment
from privkit._report.verdict import when
from privkit._types.geometry import Box
from privkit._types.person import Person, finds_of, sightings_in
from privkit._types.report import KEPT_FACE, CheckRecord, Concern, Spot

_MOMENT_SECONDS = 0.5
_NEAR_SHARE = 0.1


def concerns_of(treated: Treatment, lost: Sequence[CheckRecord], context: Context) -> list[Concern]:
    """`lost` are the checks that found a kept person covered."""
    scene = treated.scene
    return [
        *_kept_but_covered(lost, scene, context),
        *_kept_but_lost(scene, context),
        *_uncovered(scene),
        *_shown_as_kept(scene, context),
        *dismissals(scene, context),
        *_other_methods(treated, context),
        *(Concern(kind="warning", what=text) for text in dict.fromkeys(treated.warnings)),
    ]


def spot_of(person: Person, scene: Scene, context: Context, frame: int | None = None) -> Spot:
    """In the nearest frame that shows them, or else in the first."""
    index = min(finds_of(person), key=lambda at: abs(at - (frame or 0)))
    seconds = context.kind.seconds(scene.clip, index, index)
    box = [int(edge) for edge in person.sightings[index].box]
    return Spot(person=person.number, box=box, seconds=seconds[0] if seconds else None)


def dismissals(scene: Scene, context: Context) -> list[Concern]:
    spots = [spot_of(person, scene, context) for person in scene.dismissed]
    what = "was marked as not a person" if len(spots) == 1 else "were marked as not people"
    return [Concern(kind="dismissed", what=f"{what}, and not hidden.", spots=spots)] * bool(spots)


def _kept_but_covered(
    lost: Sequence[CheckRecord], scene: Scene, context: Context
) -> Iterator[Concern]:
    for number in sorted({check.person or 0 for check in lost}):
        own = [check for check in lost if check.person == number]
        parts = [
            f"{'up to ' * bool(c.failed_at)}{c.value:.0%} of "
            f"{'their face' if c.check == KEPT_FACE else 'them'} is covered{when(c.failed_at)}"
            for c in own
        ]
        first = min((span[0] for check in own for span in check.failed_at), default=0)
        frame = bisect_left(scene.clip.times, first - 0.001)
        spot = spot_of(scene.people[number], scene, context, frame)
        what = f"was to be kept, but {', and '.join(parts)}."
        yield Concern(kind="kept-covered", what=what, spots=[spot])


def _kept_but_lost(scene: Scene, context: Context) -> Iterator[Concern]:
    """No check measures someone whom privkit has lost, and a neighbour's cover may lie on them."""
    earlier = {n for each in scene.hidden for n in scene.might_be.get(each.number, ())}
    for person in scene.kept if len(scene.clip) > 1 else ():
        finds = finds_of(person)
        may_go_on = person.number in earlier and max(finds) < len(scene.clip) - 1
        for index, step, word in ((min(finds), -1, "before"), (max(finds), 1, "after")):
            if (may_go_on and step > 0) or _is_among_hidden(person, index, step, scene):
                what = (
                    f"was to be kept, but privkit cannot tell them from the others {word} "
                    f"{clock(scene.clip.times[index])}, so they may be hidden then."
                )
                spots = [spot_of(person, scene, context, index)]
                yield Concern(kind="kept-covered", what=what, spots=spots)


def _is_among_hidden(person: Person, end: int, step: int, scene: Scene) -> bool:
    """Whether someone hidden is where this person may be, past an end that is not at the edge."""
    last = person.sightings[end].box
    if last.grown(last.width // 4).share_inside(scene.clip.box) < 1:
        return False
    moment = math.ceil(_MOMENT_SECONDS * scene.clip.fps)
    places = dict.fromkeys(range(end + step, end + step * (moment + 1), step), last)
    places |= {at: seen.box for at, seen in person.sightings.items() if (at - end) * step > 0}
    hidden = scene.hidden
    return any(
        box.share_inside(other.box) > _NEAR_SHARE
        for at, box in places.items()
        for other in sightings_in(hidden, at)
    )


def _uncovered(scene: Scene) -> Iterator[Concern]:
    parts = sorted(scene.uncovered.items())
    if spots := [Spot(person=n, box=list(box)) for n, box in parts if scene.choices[n]]:
        what = "had part of their outline taken away in the plan, so that part may show."
        yield Concern(kind="uncovered", what=what, spots=spots)


def _shown_as_kept(scene: Scene, context: Context) -> Iterator[Concern]:
    places: dict[int, dict[int, Box]] = defaultdict(dict)
    for index in range(len(scene.clip)) if context.planned else ():
        for number, box in given_to_the_kept(scene, index).items():
            places[number][index] = box
    for number, boxes in sorted(places.items()):
        spot = spot_of(scene.people[number], scene, context, min(boxes))
        what = (
            f"may partly show{_times(boxes, scene, context)}, because the plan gives some of "
            "their outline to someone who is kept."
        )
        spots = [replace(spot, box=[int(edge) for edge in boxes[min(boxes)]])]
        yield Concern(kind="uncovered", what=what, spots=spots)


def _other_methods(treated: Treatment, context: Context) -> Iterator[Concern]:
    scene, groups = treated.scene, defaultdict(list)
    for each in treated.replaced:
        # Where someone is only assumed, there may be nobody to treat.
        if frames := each.frames & finds_of(scene.people[each.person]).keys():
            groups[each.chosen, each.got].append((each, frames))
    for (chosen, got), members in groups.items():
        firsts = {each.person: min(frames) for each, frames in reversed(members)}
        spots = [spot_of(scene.people[n], scene, context, at) for n, at in sorted(firsts.items())]
        times = _times((at for _, frames in members for at in frames), scene, context)
        what = f"got '{got}' in place of '{chosen}'{times}{_reason(e for e, _ in members)}."
        yield Concern(kind="other-method", what=what, spots=spots)
    if spots := [spot_of(person, scene, context) for person in scene.numbered(scene.in_doubt)]:
        what = "got more hiding than was chosen, as they may be someone who is to be hidden."
        yield Concern(kind="other-method", what=what, spots=spots)


def _times(frames: Iterable[int], scene: Scene, context: Context) -> str:
    spans = (context.kind.seconds(scene.clip, *each) for each in stretches(frames))
    return when(filter(None, spans))


def _reason(replacements: Iterable[Replacement]) -> str:
    """Several reasons are given beside the people."""
    first, *others = {each.reason.removesuffix(".") for each in replacements}
    return "" if others else f": {first}"
