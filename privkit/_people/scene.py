"""Everyone in a clip, what each chose, and whose pixels are whose."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set

import numpy as np
from numpy.typing import NDArray

from privkit._people.choices import Choice
from privkit._people.outline import drop_odd_outlines, outline, segment
from privkit._types.backend import Backends
from privkit._types.clip import Clip, Kind
from privkit._types.dataset import Origin
from privkit._types.geometry import Mask, union_within
from privkit._types.person import Person, Sighting, finds_of, sightings_in
from privkit._types.settings import Progress

# How far a mask that optical flow carried may be off, as a share of the person's size.
_CARRIED_SLACK = 0.05
# With less than this left of a kept person, the scraps flicker and may be someone else's.
_SCRAPS_BELOW = 0.3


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
        self.key_frames: set[int] = set()
        """The frames of a video that were searched."""
        self.might_be: dict[int, set[int]] = {}
        """For each person in a video, the earlier tracks that theirs may continue."""
        self._exact: dict[int, Person] = {}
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

    def restricted(self, parts: Mapping[int, Set[int]], *, exact: bool = False) -> list[Person]:
        """These people, each in only the frames given for them."""
        is_exact = exact and self.clip.kind == Kind.VIDEO
        return [
            Person(each.number, {at: each.sightings[at] for at in sorted(parts[each.number])})
            for each in (self._outlined_exactly(parts.keys()) if is_exact else self.numbered(parts))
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
        outline(self.clip, tracks, self._backends, self._progress)
        self.people = {number: Person(number, track) for number, track in tracks.items()}

    def _outlined_exactly(self, numbers: Set[int]) -> list[Person]:
        """By the segmenter, in every frame. These masks are no cautious ones, so are held apart."""
        tracks = {n: dict(self.people[n].sightings) for n in sorted(numbers - self._exact.keys())}
        segment(self.clip, tracks, _is_shown, self._backends, self._progress, exact=True)
        for track in tracks.values():
            drop_odd_outlines(track)
        self._exact |= {number: Person(number, track) for number, track in tracks.items()}
        return [self._exact[number] for number in sorted(numbers)]

    def kept_pixels(self, index: int) -> NDArray[np.bool_]:
        """Kept people's masks, except where those meet a hidden person's mask or face."""
        shown = [*filter(_is_shown, sightings_in(self.kept, index))]
        claims = self._claims(self.hidden, index) if shown else []
        boxes = [Mask.filled(seen.box) for seen in sightings_in(self.hidden, index) if shown]
        kept = []
        for seen in shown:
            region, core = seen.region, union_within(filter(None, [seen.core]), seen.region.box)
            # Between key frames, a limb of someone hidden may be anywhere in their box.
            left = region.pixels & (core | ~union_within(boxes, region.box))
            left &= ~union_within(claims, region.box)
            if self.clip.kind != Kind.VIDEO or left.sum() >= _SCRAPS_BELOW * max(1, core.sum()):
                kept.append(Mask(region.box, left))
        return union_within(kept, self.clip.box)

    def overlaps(self, kept: Person) -> dict[int, float]:
        """The hidden people who took some of this person's pixels, each with the mean share."""
        finds, shares = finds_of(kept), defaultdict[int, float](float)
        for other in self.hidden:
            for index in finds.keys() & other.sightings.keys():
                claims = self._claims([other], index)
                shares[other.number] += _share_taken(finds[index].region, claims) / len(finds)
        return {number: share for number, share in shares.items() if share}

    def _claims(self, people: Sequence[Person], index: int) -> list[Mask]:
        claims = []
        for seen in sightings_in(people, index):
            slack = round(_CARRIED_SLACK * max(seen.box.width, seen.box.height))
            is_exact = seen.basis == "found"
            claims.append(seen.region if is_exact else seen.region.widened(slack, self.clip.box))
            claims += [Mask.filled(seen.face.box)] if seen.face else []
        return claims


def _is_shown(seen: Sighting) -> bool:
    return seen.basis != "assumed"


def _share_taken(region: Mask, claims: Sequence[Mask]) -> float:
    return float(union_within(claims, region.box)[region.pixels].mean())
