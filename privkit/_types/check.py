"""Checks: what the audit measures on a saved file."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import KW_ONLY, dataclass
from typing import Any

from privkit._types.backend import Backends
from privkit._types.clip import Clip
from privkit._types.dataset import Dataset
from privkit._types.geometry import Mask
from privkit._types.person import Person, Sighting
from privkit._types.protector import Protector


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """What a check may look at."""

    original: Clip
    saved: Clip
    """Decoded from the bytes that would be published."""
    visible: Clip | None = None
    """Where a perturbation was added, the frames before it."""
    people: Sequence[Person]
    """The people to judge. Each needs at least one required measurement from the promise."""
    everyone: Sequence[Person]
    treated_by: Mapping[int, Sequence[Protector]]
    """For each person's number, the protectors that ran on them. Empty for someone kept."""
    options: Any
    """The options of the protector that made the promise."""
    backends: Backends
    dataset: Dataset | None = None
    """For silhouettes on disk: every sequence of this run."""
    subject: str | None = None
    """This sequence's key in `dataset.subjects`."""
    is_for_faces: bool = False
    """True if the promise is a face method's."""
    is_ours: bool = True
    """False under `privkit audit`, where any tool may have made the output."""
    sample: Set[int] | None = None
    """In a video, the frames that a check should judge if it is too slow for all of them.

    They lie between the key frames where they can, and show each person at least once.
    """

    def is_sampled(self, index: int) -> bool:
        return self.sample is None or index in self.sample

    def promised(self, sighting: Sighting) -> Mask:
        """The part of a person that the promise is about."""
        part = sighting.head if self.is_for_faces else sighting.region
        return part.without(sighting.spared) if sighting.spared else part


@dataclass(frozen=True, kw_only=True)
class Measurement:
    what: str
    """What `value` is, in a few words."""
    value: float
    limit: float
    """It passes if `value` is at most this."""
    person: int | None = None
    """A person's number, or None for the whole output."""
    required: bool = True
    """A failed required measurement withholds the output. An advisory one is reported."""
    backend: str | None = None
    """The name of the backend that measured it, if a model did."""
    before: float | None = None
    """The same measurement on the original, where that is of interest."""
    frame: int | None = None
    """The frame's index. Of those that differ only in this and their values, the report keeps
    the worst, with the times of all that failed."""
    where: str = ""
    """On which version of the frames, such as "in the saved output", if there are several."""
    meaning: str = ""
    """One plain sentence for whoever reads the report. Without it, the check's summary serves."""


@dataclass(frozen=True)
class Check:
    """A named measuring procedure, which protectors list in their `promise`."""

    name: str
    measure: Callable[[Evidence], Iterable[Measurement]]
    _: KW_ONLY
    summary: str = ""
