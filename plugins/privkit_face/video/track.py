"""Which frames of a person get the new face, and which a cover."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby

from privkit import Face, Person

# In seconds. Anything shorter is seen as a flash.
_SHORTEST_COVER = 0.25
_SHORTEST_SWAP = 0.5


@dataclass(eq=False)
class Track:
    person: Person
    frame_seconds: float
    faces: dict[int, Face] = field(default_factory=dict)
    """By frame, where the new face goes."""
    bridged: set[int] = field(default_factory=set)
    """Those of them that are swapped in spite of an obstacle, because it soon passes."""
    covered: dict[int, str | None] = field(default_factory=dict)
    """By frame, the obstacle. None where only a flash is avoided."""

    @property
    def main_reason(self) -> str:
        reasons = Counter(reason for reason in self.covered.values() if reason)
        return reasons.most_common(1)[0][0] if reasons else "the face shows too briefly to swap"

    def cover(self, frames: Iterable[int], reason: str | None = None) -> None:
        for index in list(frames):
            self.faces.pop(index, None)
            self.covered.setdefault(index, reason)

    def is_brief(self, run: range) -> bool:
        return len(run) * self.frame_seconds < _SHORTEST_COVER

    def calm_cover(self) -> None:
        """Widens the cover until neither it nor the new face flashes up between the other."""
        for run in runs(self.covered):
            wider = run
            while self.is_brief(wider) and self._is_swapped_around(wider):
                wider = range(wider.start - 1, wider.stop + 1)
            self.cover(wider)
        for run in runs(self.faces):
            meets_cover = run.start - 1 in self.covered or run.stop in self.covered
            is_short = len(run) * self.frame_seconds < _SHORTEST_SWAP
            # The audit does not judge assumed places.
            is_unjudged = all(self.person.sightings[index].basis == "assumed" for index in run)
            if (meets_cover and is_short) or is_unjudged:
                self.cover(run)

    def _is_swapped_around(self, run: range) -> bool:
        return run.start - 1 in self.faces and run.stop in self.faces


def runs(frames: Iterable[int]) -> list[range]:
    """The stretches of consecutive frames."""
    groups = groupby(enumerate(sorted(frames)), key=lambda pair: pair[1] - pair[0])
    stretches = ([index for _, index in group] for _, group in groups)
    return [range(each[0], each[-1] + 1) for each in stretches]
