"""Between a plan's entry for a photo and the people in it."""

from dataclasses import replace

from privkit._people.choices import Choices
from privkit._people.grades import extent_of
from privkit._people.numbering import usable_mask
from privkit._people.scene import Found, FoundBy
from privkit._plans.masks import decode_mask, encode_mask
from privkit._types.clip import Clip
from privkit._types.errors import UsageError
from privkit._types.geometry import Box, Mask, PaintedMask
from privkit._types.person import Face, Person, Sighting
from privkit._types.plan import Find, PlannedInput, PlannedPerson


def to_entry(blank: PlannedInput, found: Found) -> PlannedInput:
    finds = [_as_find(number, person.sightings[0]) for number, person in found.people.items()]
    people = [PlannedPerson(number=find.number, box=find.box) for find in finds]
    return blank.model_copy(update={"people": people, "found": finds})


def from_entry(entry: PlannedInput, clip: Clip, choices: Choices) -> Found:
    found, finds = Found(clip=clip), {find.number: find for find in entry.found}
    uncovered: dict[int, Box] = {}
    for number, line in entry.numbered().items():
        find = finds.pop(number, None)
        if find and find.box == Box.around(*line.box):
            sighting, found_by = _as_sighting(find, clip.box), FoundBy.SEARCH
            sighting = replace(sighting, mask=_painted(number, line) or sighting.mask)
        else:
            carried = tuple(Box(*each) for each in find.carried) if find else ()
            choice = choices.planned[number]
            sighting = replace(drawn_box(number, line, is_kept=not choice), carried=carried)
            if choice and line.mask and not (line.outline or choices.need_bodies([choice])):
                sighting = _all_face(sighting)
            found_by = FoundBy.PLAN
        found = found.with_people([Person(number, {0: sighting})], found_by)
        if line.mask or found_by == FoundBy.PLAN:
            was = (
                _as_sighting(find, clip.box).region if find else Mask.filled(Box.around(*line.box))
            )
            if (lost := extent_of(was.without(sighting.region).pixels)).area:
                uncovered[number] = lost.moved(was.box.left, was.box.top)
    dismissed = [Person(n, {0: _as_sighting(find, clip.box)}) for n, find in finds.items()]
    return replace(found, dismissed=dismissed, uncovered=uncovered)


def drawn_box(number: int, line: PlannedPerson, *, is_kept: bool) -> Sighting:
    """Hidden whole, since a segmenter might outline a neighbour and not the one who was missed."""
    box = Box.around(*line.box)
    if (mask := _painted(number, line)) or is_kept or line.outline:
        return Sighting(box, mask=mask)
    return _all_face(Sighting(box, mask=Mask.filled(box)))


def _all_face(seen: Sighting) -> Sighting:
    """So that a face method covers all of it too."""
    box = seen.box.union(seen.region.box)
    return replace(seen, box=box, face=Face(box, is_drawn=True))


def _painted(number: int, line: PlannedPerson) -> PaintedMask | None:
    if not line.mask:
        return None
    mask = decode_mask(line.mask, Box.around(*(line.mask_box or line.box)), number)
    if not mask.area:
        raise UsageError(f"The plan's mask for person {number} is empty. Paint it, or delete it.")
    return PaintedMask(mask.box, mask.pixels)


def _as_find(number: int, sighting: Sighting) -> Find:
    return Find(
        number=number,
        box=sighting.box,
        score=round(float(sighting.score), 3),
        carried=list(sighting.carried),
        mask_box=sighting.region.box,
        mask=encode_mask(sighting.region),
    )


def _as_sighting(find: Find, bounds: Box) -> Sighting:
    box, mask = Box(*find.box), decode_mask(find.mask, Box(*find.mask_box), find.number)
    carried = tuple(Box(*each) for each in find.carried)
    return Sighting(box, find.score, usable_mask(mask, box, bounds), carried=carried)
