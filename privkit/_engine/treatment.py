"""Runs the protectors in order over one clip."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from privkit._engine.cast import Cast
from privkit._engine.choices import Choices, require_kind
from privkit._engine.spool import spool
from privkit._plugins.registry import registry
from privkit._types.backend import Backends
from privkit._types.clip import Clip, Frame
from privkit._types.dataset import Dataset
from privkit._types.errors import PrivkitError, blamed_on
from privkit._types.person import Person
from privkit._types.protector import Protector, Stage
from privkit._types.settings import Progress


@dataclass(frozen=True)
class Seeds:
    own: int
    subject: int
    attempt: int = 0


@dataclass
class _Task:
    """The engine's side of `privkit.Task`."""

    clip: Clip
    original: Clip
    people: Sequence[Person]
    everyone: Sequence[Person]
    backends: Backends
    rng: np.random.Generator
    attempt: int
    dataset: Dataset | None
    subject: str | None
    subject_rng: np.random.Generator
    kept_pixels: Callable[[int], NDArray[np.bool_]]
    on_progress: Progress
    handed_on: list[tuple[int, str, str, bool]] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def hand_on(self, person: Person, to: str, reason: str, *, also: bool = False) -> None:
        if all(person.number != own.number for own in self.people):
            raise ValueError(f"person {person.number} is not this protector's to hand on")
        self.handed_on.append((person.number, to, reason, also))

    def notice(self, text: str) -> None:
        self.notices.append(text)

    def progress(self, text: str, fraction: float | None = None) -> None:
        self.on_progress(text, fraction)


@dataclass(frozen=True)
class Promise:
    protector: Protector
    numbers: frozenset[int]


class Treatment:
    def __init__(
        self, cast: Cast, choices: Choices, backends: Backends, seeds: Seeds, progress: Progress
    ) -> None:
        self.clip = cast.clip
        self.promises: list[Promise] = []
        self.treated_by: dict[int, list[Protector]] = {number: [] for number in cast.people}
        self.notes: dict[int, list[str]] = {number: [] for number in cast.people}
        self.notices: list[str] = []
        self._cast = cast
        self._choices = choices
        self._backends = backends
        self._seeds = seeds
        self._progress = progress
        self._waiting: dict[str, set[int]] = defaultdict(set)
        self._visited: set[tuple[int, str]] = set()
        for number, choice in cast.choices.items():
            for name in choice:
                self._waiting[name].add(number)

    @property
    def is_finished(self) -> bool:
        return not self._waiting

    def run(self, through: Stage) -> None:
        """Someone handed back to an earlier stage is treated next, before any later stage."""
        while self._waiting:
            protectors = map(self._choices.protector, self._waiting)
            protector = min(protectors, key=lambda waiting: (waiting.stage, waiting.name))
            if protector.stage > through:
                return
            self._run(protector, self._waiting.pop(protector.name))

    def take_as_done(self) -> None:
        """For an output that was made elsewhere: only the promises are wanted."""
        waiting = map(self._choices.protector, self._waiting)
        for protector in sorted(waiting, key=lambda each: (each.stage, each.name)):
            self._promise(protector, self._waiting.pop(protector.name))

    def _promise(self, protector: Protector, numbers: set[int]) -> None:
        for number in numbers:
            self.treated_by[number].append(protector)
        if numbers:
            self.promises.append(Promise(protector, frozenset(numbers)))

    def _run(self, protector: Protector, numbers: set[int]) -> None:
        cast, name = self._cast, protector.name
        require_kind(protector, cast.clip.kind)
        if protector.needs_masks or cast.kept:
            cast.outline()
        seeds, method = self._seeds, zlib.crc32(name.encode())
        task = _Task(
            clip=self.clip,
            original=cast.clip,
            people=cast.numbered(numbers),
            everyone=cast.numbered(cast.people),
            backends=self._backends,
            # With the people in it, a second call for someone handed on draws afresh.
            rng=np.random.default_rng([seeds.own + seeds.attempt, method, *sorted(numbers)]),
            attempt=seeds.attempt,
            dataset=cast.origin.dataset,
            subject=cast.origin.subject,
            subject_rng=np.random.default_rng([seeds.subject, method]),
            kept_pixels=cast.kept_pixels,
            on_progress=self._progress,
        )
        self._progress(f"Applying {name}", None)
        with blamed_on(f"Protector '{name}'"):
            self.clip = spool(self._checked_frames(protector, task), cast.clip)

        self._visited |= {(number, name) for number in numbers}
        for number, to, reason, _ in dict.fromkeys(task.handed_on):
            self._hand_on(protector, number, to, reason)
        replaced = {number for number, _, _, also in task.handed_on if not also}
        self._promise(protector, numbers - replaced)
        self.notices += task.notices

    def _checked_frames(self, protector: Protector, task: _Task) -> Iterator[Frame]:
        for original, frame in zip_longest(task.original, protector.protect(task)):
            if not (original and isinstance(frame, Frame) and frame.index == original.index):
                raise ValueError("it must yield one Frame for each frame of the clip, in order")
            if frame.box != original.box:
                raise ValueError("it changed the size of a frame")
            pixels = frame.pixels
            if self._cast.kept:
                kept = self._cast.kept_pixels(frame.index)
                pixels = np.where(kept[..., None], original.pixels, pixels)
            yield original.with_pixels(pixels)

    def _hand_on(self, giver: Protector, number: int, to: str, reason: str) -> None:
        handing = f"Protector '{giver.name}' handed person {number} to '{to}'"
        if to not in registry().protectors:
            raise PrivkitError(f"{handing}, which is not installed.")
        is_done = any(protector.name == to for protector in self.treated_by[number])
        if (number, to) in self._visited and not is_done:
            raise PrivkitError(f"{handing}, which has already had them.")
        if giver.stage == Stage.PERTURB > self._choices.protector(to).stage:
            raise PrivkitError(f"{handing}, whose edit would destroy the perturbation.")
        if not is_done:
            self._waiting[to].add(number)
        self.notes[number].append(f"Handed from {giver.name} to {to}: {reason}")
