"""The audit's second search, for people whom the first one missed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from privkit._engine import faces
from privkit._engine.cast import Cast
from privkit._engine.choices import Choices
from privkit._engine.findings import Finding
from privkit._engine.linking import link
from privkit._types.backend import Backends, Role
from privkit._types.check import Measurement
from privkit._types.clip import Clip, Frame
from privkit._types.errors import blamed_on
from privkit._types.geometry import Box, Mask, union_within
from privkit._types.person import Person, Sighting, sightings_in
from privkit._types.roles import FACE_FINDER, PERSON_FINDER

_SAME_PERSON_IOU = 0.6
_ACCOUNTED_SHARE = 0.5
# Above what a lossy save does to a pixel.
_REPAINTED_LEVELS = 16

_Search = Callable[[Frame], tuple[Sequence[Sighting], Sequence[Mask]]]
"""Gives a frame's finds, and the places where known people account for any find."""


@dataclass(frozen=True)
class Sweep:
    sought: str
    finder: str
    strays: list[Person]
    """Those whom nobody in the cast accounts for, numbered on from the cast."""

    def finding(self, where: str) -> Finding:
        what = f"{self.sought} unaccounted for in a second search {where}"
        measured = Measurement(what=what, value=len(self.strays), limit=0, backend=self.finder)
        return Finding("sweep", measured, [at for each in self.strays for at in each.sightings])


def sweep(
    backends: Backends, output: Clip, cast: Cast, choices: Choices, *, is_ours: bool = True
) -> list[Sweep]:
    """For bodies, faces or both: whatever the default choice treats. For `keep`, nothing.

    Another tool may have changed every pixel, by a filter, so its repainting counts only on people.
    """
    sweeps: list[Sweep] = []
    kinds: list[tuple[str, Role[Any], Callable[..., _Search], Callable[..., bool]]] = [
        ("people", PERSON_FINDER, _for_bodies, choices.need_bodies),
        ("faces", FACE_FINDER, _for_faces, choices.need_faces),
    ]
    for sought, role, searcher, is_wanted in kinds:
        if is_wanted([choices.others]):
            name, first_number = backends.name(role), cast.next_number + len(strays_of(sweeps))
            search = searcher(backends, cast, choices)
            with blamed_on(f"Finder '{name}'"):
                strays = _unaccounted(search, output, cast, first_number, is_ours=is_ours)
            sweeps.append(Sweep(sought, name, strays))
    return sweeps


def strays_of(sweeps: Sequence[Sweep]) -> list[Person]:
    return [person for each in sweeps for person in each.strays]


def _for_bodies(backends: Backends, cast: Cast, choices: Choices) -> _Search:
    finder = backends.get(PERSON_FINDER)
    if cast.kept:
        # Their box would account for a stranger who stands right behind them.
        cast.outline()

    def search(frame: Frame) -> tuple[list[Sighting], list[Mask]]:
        known = sightings_in(cast.people.values(), frame.index)
        # A kept person whose mask is only their box might have anyone else inside it.
        kept = sightings_in(cast.kept, frame.index)
        claims = [seen.region for seen in known if not (seen in kept and seen.region.pixels.all())]
        dismissed = sightings_in(cast.dismissed, frame.index)
        return _unmatched(finder.sweep(frame.pixels), known + dismissed), claims

    return search


def _for_faces(backends: Backends, cast: Cast, choices: Choices) -> _Search:
    finder, whole_head = backends.get(FACE_FINDER), choices.need_bodies([choices.others])

    def search(frame: Frame) -> tuple[list[Sighting], list[Mask]]:
        known = sightings_in([*cast.people.values(), *cast.dismissed], frame.index)
        found = faces.inside(finder.sweep_faces(frame.pixels), frame.box)
        finds = [faces.as_sighting(face, frame.box, whole_head=whole_head) for face in found]
        return finds, [seen.head for seen in known if seen.face]

    return search


def _unaccounted(
    search: _Search, output: Clip, cast: Cast, first_number: int, *, is_ours: bool
) -> list[Person]:
    originals = iter(cast.clip)

    def strays(frame: Frame) -> list[Sighting]:
        original = next(originals)
        finds, claims = search(frame)
        hidden = sightings_in(cast.hidden, frame.index)
        painted = [Mask.filled(each.box) for each in ([frame] if is_ours else hidden)]
        return [each for each in finds if not _is_covered(each, claims, painted, original, frame)]

    return link(output, strays, first_number)


def _unmatched(finds: Sequence[Sighting], known: Sequence[Sighting]) -> list[Sighting]:
    """Each known person explains one find, so that a second in the same place is looked into."""
    left = list(finds)
    for seen in known:
        best = max(left, key=lambda find: find.box.iou(seen.box), default=None)
        if best and best.box.iou(seen.box) >= _SAME_PERSON_IOU:
            left.remove(best)
    return left


def _is_covered(
    find: Sighting, claims: Sequence[Mask], painted: Sequence[Mask], original: Frame, saved: Frame
) -> bool:
    """A filled outline still looks like a person to a finder, and a group of them like one."""
    box = Box.around(*(find.face or find).box).intersection(saved.box)
    if not box.area:
        return True
    change = np.abs(saved.pixels[box.slices].astype(np.int16) - original.pixels[box.slices])
    repainted = (change.max(axis=2) > _REPAINTED_LEVELS) & union_within(painted, box)
    return bool((union_within(claims, box) | repainted).mean() >= _ACCOUNTED_SHARE)
