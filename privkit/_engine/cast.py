"""Everyone in a clip, what each chose, and whose pixels are whose."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from privkit._engine.choices import Choice
from privkit._engine.linking import usable_mask
from privkit._types.backend import Backends
from privkit._types.clip import Clip
from privkit._types.dataset import Origin
from privkit._types.errors import blamed_on
from privkit._types.geometry import Mask, union_within
from privkit._types.person import Person, sightings_in
from privkit._types.roles import PERSON_SEGMENTER
from privkit._types.settings import Progress


class Cast:
    def __init__(self, clip: Clip, origin: Origin, backends: Backends, progress: Progress) -> None:
        self.clip = clip
        self.origin = origin
        self.people: dict[int, Person] = {}
        self.choices: dict[int, Choice] = {}
        self.found_by: dict[int, str] = {}
        self.chosen: set[int] = set()
        """Those whose choice was given by number, or in a plan."""
        self.notes: dict[int, list[str]] = defaultdict(list)
        self.notices: list[str] = []
        self.dismissed: list[Person] = []
        """Finds that the user deleted from a plan, as not being people."""
        self._backends = backends
        self._progress = progress

    def add(self, person: Person, choice: Choice, found_by: str) -> None:
        self.people[person.number] = person
        self.choices[person.number] = choice
        self.found_by[person.number] = found_by

    @property
    def next_number(self) -> int:
        return 1 + max([0, *self.people, *(each.number for each in self.dismissed)])

    def numbered(self, numbers: Iterable[int]) -> list[Person]:
        return [self.people[number] for number in sorted(numbers)]

    def restricted(self, parts: Mapping[int, Set[int]]) -> list[Person]:
        """These people, each in only the frames given for them."""
        return [
            Person(each.number, {at: each.sightings[at] for at in sorted(parts[each.number])})
            for each in self.numbered(parts)
        ]

    @property
    def kept(self) -> list[Person]:
        return self.numbered(number for number, choice in self.choices.items() if not choice)

    @property
    def hidden(self) -> list[Person]:
        return self.numbered(number for number, choice in self.choices.items() if choice)

    def outline(self) -> None:
        """Give everyone masks. They are costly, so this waits until something needs them."""
        tracks = {number: dict(person.sightings) for number, person in self.people.items()}
        if all(seen.mask for track in tracks.values() for seen in track.values()):
            return
        segmenter = self._backends.get(PERSON_SEGMENTER)
        for frame in self.clip:
            index = frame.index
            self._progress("Outlining people", index / len(self.clip))
            bare = [track for track in tracks.values() if index in track and not track[index].mask]
            boxes = [track[index].box for track in bare]
            with blamed_on("The segmenter"):
                masks = segmenter.segment(frame.pixels, boxes) if boxes else []
                for track, box, mask in zip(bare, boxes, masks, strict=True):
                    track[index] = replace(track[index], mask=usable_mask(mask, box, frame.box))
        self.people = {number: Person(number, track) for number, track in tracks.items()}

    def outline_exactly(self, parts: Mapping[int, Set[int]]) -> None:
        self.outline()

    def kept_pixels(self, index: int) -> NDArray[np.bool_]:
        """Kept people's masks, except where those meet a hidden person's mask or face."""
        kept = union_within(_claims(self.kept, index, faces=False), self.clip.box)
        if kept.any():
            kept &= ~union_within(_claims(self.hidden, index), self.clip.box)
        return kept

    def overlaps(self, kept: Person) -> dict[int, float]:
        """The hidden people who took some of this person's pixels, each with the share."""
        shares = {
            other.number: max(
                _share_taken(seen.region, _claims([other], index))
                for index, seen in kept.sightings.items()
            )
            for other in self.hidden
        }
        return {number: share for number, share in shares.items() if share}


def _share_taken(region: Mask, claims: Sequence[Mask]) -> float:
    return float(union_within(claims, region.box)[region.pixels].mean())


def _claims(people: Sequence[Person], index: int, *, faces: bool = True) -> list[Mask]:
    sightings = sightings_in(people, index)
    face_masks = [Mask.filled(seen.face.box) for seen in sightings if seen.face and faces]
    return [seen.region for seen in sightings] + face_masks
