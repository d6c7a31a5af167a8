"""Whose pixel is whose, where people overlap. In doubt, the one who is hidden more gets it."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from privkit._people.choices import Choices
from privkit._people.depth import Depth, depth_of
from privkit._people.grades import (
    LIKELY,
    NONE,
    PAINTED,
    POSSIBLE,
    SURE,
    Grades,
    best_guess,
    extent_of,
    grades_of,
    outline_of,
    without_crumbs,
)
from privkit._people.scene import Scene
from privkit._types.geometry import Box, Mask, Outline, PaintedMask, union_within
from privkit._types.person import Person, Sighting

# With less than this left of someone, the scraps would flicker and may be someone else's.
_SCRAPS_BELOW = 0.3
# How far an outline's edge may be off, as a share of the person's size.
_RIM = 0.03
_MUCH = 0.05

Pixelwise = NDArray[np.bool_]


@dataclass(frozen=True)
class _Claim:
    """One person in one frame."""

    number: int
    seen: Sighting
    mask: Mask

    @cached_property
    def has_shape(self) -> bool:
        return best_guess(self.mask) is not None

    @cached_property
    def reach(self) -> Box:
        whole = self.mask.box.union(self.seen.box)
        return whole.union(self.seen.face.box) if self.seen.face else whole

    def grades(self, box: Box) -> Grades:
        """A box that stands in for an outline makes the weakest claim."""
        grades = grades_of(self.mask, box)
        return grades if self.has_shape else np.minimum(grades, POSSIBLE)


def kept_pixels(scene: Scene, index: int) -> Pixelwise:
    """Where kept people show, whatever the protectors paint there."""
    hidden, shown = _claims(scene, scene.hidden, index), []
    for kept in _claims(scene, scene.kept, index):
        if kept.seen.basis == "assumed":
            continue
        own = _shown_at_most(kept, is_video=len(scene.clip) > 1)
        left = own.copy()
        for other in _meeting(kept, hidden):
            left &= ~_yielded(kept, other, scene) & ~_maybe_theirs(kept, other)
        is_steady = len(scene.clip) == 1 or isinstance(kept.mask, PaintedMask)
        if is_steady or left.sum() >= _SCRAPS_BELOW * own.sum():
            is_cut = left.sum() < own.sum() and not isinstance(kept.mask, PaintedMask)
            shown.append(Mask(kept.mask.box, without_crumbs(left) if is_cut else left))
    return union_within(shown, scene.clip.box)


def given_to_the_kept(scene: Scene, index: int) -> dict[int, Box]:
    """Where a plan's paint or "in front" shows much of what was found to be someone hidden."""
    corrected = {first for first, _ in scene.in_front}
    givers = [
        kept
        for kept in _claims(scene, scene.kept, index)
        if kept.number in corrected or isinstance(kept.mask, PaintedMask)
    ]
    hidden = _claims(scene, scene.hidden, index) if givers else []
    near = [each for each in hidden if _meeting(each, givers)]
    if not near:
        return {}
    shown, places = Mask(scene.clip.box, kept_pixels(scene, index)), {}
    for each in (each for each in near if each.seen.basis != "assumed"):
        faces = [each.seen.head] if each.seen.face else []
        for part in (best_guess(each.mask) or each.mask, *faces):
            theirs = union_within((kept.mask for kept in givers), part.box)
            lost = part.pixels & theirs & shown.within(part.box)
            if lost.sum() > _MUCH * part.area:
                places[each.number] = extent_of(lost).moved(part.box.left, part.box.top)
    return places


def visible_part(scene: Scene, number: int, index: int) -> Mask | None:
    """What the source shows of someone: their outline, less those who are clearly in front."""
    claims = _claims(scene, scene.numbered(scene.people), index)
    own = next((claim for claim in claims if claim.number == number), None)
    if own is None or own.seen.basis == "assumed":
        return None
    shape = scene.checked.get((number, index)) or best_guess(own.mask) or own.mask
    pixels, grades = shape.pixels.copy(), own.grades(shape.box)
    for other in _meeting(own, claims):
        if _depth(own, other, scene) == Depth.BEHIND:
            pixels &= other.grades(shape.box) < np.maximum(grades, LIKELY)
    return Mask(shape.box, pixels) if pixels.any() else None


def owned(scene: Scene, people: Sequence[Person], choices: Choices) -> list[Person]:
    """These hidden people, with their masks less the pixels that are someone else's.

    Boxes and painted masks stay whole.
    """
    hidden = scene.hidden
    repainted = {n for n, choice in scene.choices.items() if choices.repaints_bodies(choice)}

    def trimmed(number: int, index: int, seen: Sighting) -> Sighting:
        own = _Claim(number, seen, seen.region)
        if not seen.mask or isinstance(seen.mask, PaintedMask) or not own.has_shape:
            return seen
        box, left = own.mask.box, own.mask.pixels.copy()
        if _meeting(own, _claims(scene, scene.kept, index)):
            kept = Mask(box, kept_pixels(scene, index)[box.slices])
            left &= ~kept.pixels & ~_halo(own, kept)
        for other in _meeting(own, _claims(scene, hidden, index)):
            if other.has_shape and other.seen.basis != "assumed":
                left &= ~_lost_among_hidden(own, other, repainted, scene)
        # Protectors and checks need something to work on, and more hiding does no harm.
        if left.sum() == own.mask.area or left.sum() < _SCRAPS_BELOW * own.mask.area:
            return seen
        is_graded = isinstance(own.mask, Outline)
        mask = outline_of(own.grades(box) * left, box) if is_graded else Mask(box, left)
        return replace(seen, mask=scene.held(mask))

    return [
        Person(each.number, {at: trimmed(each.number, at, s) for at, s in each.sightings.items()})
        for each in people
    ]


def sparing_the_kept(scene: Scene, people: Sequence[Person]) -> list[Person]:
    """These people as a check gets them: told where someone kept shows in front."""

    @cache
    def spared(index: int) -> Mask | None:
        pixels = kept_pixels(scene, index)
        box = extent_of(pixels)
        return scene.held(Mask(box, pixels[box.slices])) if box.area else None

    def told(person: Person) -> Person:
        sightings = person.sightings.items()
        return Person(person.number, {at: replace(s, spared=spared(at)) for at, s in sightings})

    return [told(person) if scene.kept else person for person in people]


def _claims(scene: Scene, people: Sequence[Person], index: int) -> list[_Claim]:
    """A kept person's outline counts as it was checked at a crossing."""
    return [
        _Claim(number, seen, checked if checked and not scene.choices[number] else seen.region)
        for person in people
        if (seen := person.sightings.get(index))
        for number, checked in [(person.number, scene.checked.get((person.number, index)))]
    ]


def _meeting(own: _Claim, others: Sequence[_Claim]) -> list[_Claim]:
    return [o for o in others if o.number != own.number and o.reach.intersection(own.reach).area]


def _depth(one: _Claim, other: _Claim, scene: Scene) -> Depth:
    is_said_front = (one.number, other.number) in scene.in_front
    is_said_behind = (other.number, one.number) in scene.in_front
    return Depth(is_said_front - is_said_behind or depth_of(one.seen, other.seen, scene.clip.box))


def _yielded(shown: _Claim, hidden: _Claim, scene: Scene, box: Box | None = None) -> Pixelwise:
    """The pixels of `box` that someone who is hidden more takes from someone who shows more."""
    box = box or shown.mask.box
    ours, theirs, depth = shown.grades(box), hidden.grades(box), _depth(shown, hidden, scene)
    is_found = hidden.seen.basis == "found"
    if (shown.number, hidden.number) in scene.in_front:
        holds = (ours >= LIKELY) & ((theirs < PAINTED) | (ours == PAINTED))
    elif depth == Depth.IN_FRONT:
        # Asked about someone who is out of sight, a model outlines whoever stands before them.
        rival = theirs if is_found else np.where(theirs == PAINTED, PAINTED, POSSIBLE)
        holds = (ours > np.maximum(rival, POSSIBLE)) | ((ours == SURE) & (theirs == SURE))
    elif not hidden.has_shape:
        holds = ours >= (PAINTED if depth == Depth.BEHIND and is_found else SURE)
    elif depth == Depth.UNCLEAR:
        holds = ours > np.maximum(theirs, POSSIBLE)
    else:
        holds = (ours > theirs) & (ours >= LIKELY) & ((theirs < LIKELY) | (ours == PAINTED))
    taken: Pixelwise = (theirs > NONE) & ~holds
    return taken | _guarded_face(hidden, ours >= SURE, depth, box)


def _shown_at_most(kept: _Claim, *, is_video: bool) -> Pixelwise:
    """In a photo, also the doubtful rim, such as hair. In a video that would flicker."""
    box = kept.mask.box
    likely = Mask(box, grades_of(kept.mask, box) >= LIKELY)
    if is_video or not isinstance(kept.mask, Outline):
        return likely.pixels
    return kept.mask.pixels & likely.widened(_rim_of(kept), box).within(box)


def _rim_of(claim: _Claim) -> int:
    return 2 + round(_RIM * max(claim.seen.box.width, claim.seen.box.height))


def _maybe_theirs(kept: _Claim, hidden: _Claim) -> Pixelwise:
    """A plain mask from a guessed box may lie on the neighbour, so only its core is trusted."""
    box, core = kept.mask.box, kept.seen.core
    if kept.seen.basis == "found" or isinstance(kept.mask, Outline | PaintedMask):
        return np.zeros_like(kept.mask.pixels)
    return Mask.filled(hidden.seen.box).within(box) & ~union_within(filter(None, [core]), box)


def _halo(hidden: _Claim, kept: Mask) -> Pixelwise:
    """A model's wider guess often takes in a neighbour, and would leave a ring around them."""
    box, shape = kept.box, best_guess(hidden.mask)
    assert shape
    reach = _rim_of(hidden)
    return kept.widened(reach, box).within(box) & ~shape.widened(reach, box).within(box)


def _guarded_face(hidden: _Claim, is_sure: Pixelwise, depth: Depth, box: Box) -> Pixelwise:
    """A face's box holds some of the neighbour in its corners. A guessed place holds more."""
    seen = hidden.seen
    if not (seen.face or (seen.basis == "found" and not hidden.has_shape)):
        return np.zeros_like(is_sure)
    guarded = seen.head.within(box) & ~is_sure
    if seen.face and (seen.basis == "found" or depth != Depth.IN_FRONT):
        guarded |= oval(seen.face.box).within(box)
    return guarded


def _lost_among_hidden(own: _Claim, other: _Claim, repainted: Set[int], scene: Scene) -> Pixelwise:
    box = own.mask.box
    ours, theirs = own.grades(box), other.grades(box)
    if other.number in repainted and own.number not in repainted:
        return _yielded(own, other, scene) & (theirs > NONE)
    if own.number in repainted and other.number not in repainted:
        return ~_yielded(other, own, scene, box) & (theirs > NONE)
    wins_ties = (_depth(own, other, scene) or other.number - own.number) > 0
    return theirs > ours if wins_ties else theirs >= ours


def oval(box: Box) -> Mask:
    down, across = np.ogrid[-1 : 1 : 1j * box.height, -1 : 1 : 1j * box.width]
    return Mask(box, across**2 + down**2 <= 1.1)
