"""The engine's side of `privkit.Task`, and one protector's run over a clip."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from privkit._protect.own_copies import own_copies
from privkit._protect.spool import spool
from privkit._types.backend import Backends
from privkit._types.clip import Clip, Frame, Pixels
from privkit._types.dataset import Dataset
from privkit._types.errors import blamed_on
from privkit._types.person import Person
from privkit._types.protector import Protector
from privkit._types.settings import Progress


class Handing(NamedTuple):
    number: int
    to: str
    reason: str
    also: bool


@dataclass(kw_only=True)
class EngineTask:
    clip: Clip
    original: Clip
    people: Sequence[Person]
    everyone: Sequence[Person]
    backends: Backends
    rng: np.random.Generator
    person_seeds: Mapping[int, int] = field(default_factory=dict)
    attempt: int
    failed_before: Set[int]
    dataset: Dataset | None
    subject: str | None
    subject_rng: np.random.Generator
    on_progress: Progress
    kept: Callable[[int], NDArray[np.bool_]] | None = None
    """None where nobody is kept."""
    handed_on: dict[Handing, set[int]] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def kept_pixels(self, index: int) -> NDArray[np.bool_]:
        if self.kept:
            return self.kept(index)
        return np.zeros((self.clip.height, self.clip.width), bool)

    def hand_on(
        self,
        person: Person,
        to: str,
        reason: str,
        *,
        also: bool = False,
        frames: Iterable[int] | None = None,
    ) -> None:
        own = next((each for each in self.people if each.number == person.number), None)
        if own is None:
            raise ValueError(f"person {person.number} is not this protector's to hand on")
        if shown := own.sightings.keys() & (own.sightings if frames is None else frames):
            self.handed_on.setdefault(Handing(person.number, to, reason, also), set()).update(shown)

    def notice(self, text: str) -> None:
        self.notices.append(text)

    def warn(self, text: str) -> None:
        self.warnings.append(text)

    def progress(self, text: str, fraction: float | None = None) -> None:
        self.on_progress(text, fraction)


def frames_from(protector: Protector, task: EngineTask) -> Clip:
    """What the protector makes of the task, with kept people's pixels put back."""
    task.people, task.everyone = own_copies(task.people, task.everyone)
    with blamed_on(f"Protector '{protector.name}'"):
        return spool(_checked_frames(protector, task), task.original)


def _checked_frames(protector: Protector, task: EngineTask) -> Iterator[tuple[Frame, Pixels]]:
    for original, frame in zip_longest(task.original, protector.protect(task)):
        if not (original and isinstance(frame, Frame) and frame.index == original.index):
            raise ValueError("it must yield one Frame for each frame of the clip, in order")
        if frame.box != original.box:
            raise ValueError("it changed the size of a frame")
        pixels = frame.pixels
        if task.kept and (kept := np.flatnonzero(task.kept(frame.index))).size:
            pixels = pixels.copy()
            pixels.reshape(-1, 3)[kept] = original.pixels.reshape(-1, 3)[kept]
        yield original, pixels
