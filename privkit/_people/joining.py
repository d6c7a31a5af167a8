"""Makes one person of several numbers, where the user says that they are one."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from functools import partial, reduce

from privkit._people.context import Context
from privkit._people.grades import united
from privkit._people.scene import Scene
from privkit._types.clip import Clip
from privkit._types.errors import UsageError
from privkit._types.geometry import Box
from privkit._types.person import BASES, Face, Person, Sighting

# A stray find or two at a track's end is no reason to refuse.
_APART_FRAMES = 3
_SAME_FACE_FROM = 0.8


def joined(scene: Scene, context: Context) -> Scene:
    """Each group goes on under its lowest number."""
    if not (groups := context.choices.same):
        return scene
    # The parts of one person are outlined apart, or the smaller might be left out.
    scene = context.kind.with_lasting_masks(scene, context)
    heads = {number: min(group) for group in groups for number in group}
    gone = {number for number, head in heads.items() if number != head}

    def renumbered(links: Mapping[int, Set[int]]) -> dict[int, set[int]]:
        merged: dict[int, set[int]] = {}
        for number, others in links.items():
            own = merged.setdefault(head := heads.get(number, number), set())
            own |= {heads.get(other, other) for other in others} - {head}
        return merged

    people = {number: person for number, person in scene.people.items() if number not in gone}
    people |= {min(group): _as_one(scene.numbered(group), scene.clip) for group in groups}
    pairs = {(heads.get(first, first), heads.get(last, last)) for first, last in scene.in_front}
    notes = {min(group): [f"Also numbered {_listed(sorted(group)[1:])}."] for group in groups}
    return replace(
        scene,
        people=people,
        choices={number: scene.choices[number] for number in people},
        lone_faces=scene.lone_faces - heads.keys(),
        might_be=renumbered(scene.might_be),
        likely=renumbered(scene.likely),
        uncovered={heads.get(number, number): box for number, box in scene.uncovered.items()},
        in_front={(first, last) for first, last in pairs if first != last},
        notes={**scene.notes, **notes},
    )


def _as_one(parts: Sequence[Person], clip: Clip) -> Person:
    sightings, apart = {}, 0
    for index in sorted({at for part in parts for at in part.sightings}):
        present = [part.sightings[index] for part in parts if index in part.sightings]
        basis = min((seen.basis for seen in present), key=BASES.index)
        # Where they are seen, a guess at where else they might be is needless.
        present = [seen for seen in present if seen.basis != "assumed" or basis == "assumed"]
        apart += not _hang_together([seen.box for seen in present if seen.basis == "found"])
        sightings[index] = replace(reduce(partial(_merged, clip.box), present), basis=basis)
    if apart >= min(len(clip), _APART_FRAMES):
        raise UsageError(
            f"The numbers {_listed([part.number for part in parts])} cannot be one person: they "
            "are seen in different places at once. Give them the same choice instead."
        )
    return Person(parts[0].number, sightings)


def _hang_together(boxes: Sequence[Box]) -> bool:
    """A sign or a table can lie between the parts of one person."""
    reach = [box.grown(max(box.width, box.height) // 2) for box in boxes]
    return len(boxes) < 2 or all(
        sum(bool(own.intersection(other).area) for other in reach) > 1 for own in reach
    )


def _merged(bounds: Box, first: Sighting, second: Sighting) -> Sighting:
    face = _one_face(first.face, second.face, bounds)
    box = first.box.union(second.box)
    larger = max(first, second, key=lambda seen: seen.box.area)
    return Sighting(
        box.union(face.box) if face and face.is_drawn else box,
        max(first.score, second.score),
        united([first.region, second.region]) if first.mask or second.mask else None,
        face,
        first.carried + second.carried,
        landmarks=larger.landmarks,
    )


def _one_face(first: Face | None, second: Face | None, bounds: Box) -> Face | None:
    """Two faces, as with a reflection, become a box around both, which face methods cover whole."""
    if not (first and second):
        return first or second
    smaller, larger = sorted((first, second), key=lambda face: face.box.area)
    if smaller.box.share_inside(larger.box) >= _SAME_FACE_FROM:
        return larger
    one, other = (f.box.grown(0 if f.is_drawn else f.box.width // 4) for f in (first, second))
    return Face(one.union(other).intersection(bounds), is_drawn=True)


def _listed(numbers: Sequence[int]) -> str:
    *others, last = map(str, numbers)
    return f"{', '.join(others)} and {last}" if others else last
