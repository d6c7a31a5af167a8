"""Runs the protectors in order over one clip."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from privkit._people.choices import Choices, require_kind
from privkit._people.scene import Cast
from privkit._plugins.registry import registry
from privkit._protect.spool import spool
from privkit._types.backend import Backends
from privkit._types.clip import Clip, Frame, Pixels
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
    failed_before: frozenset[int] = frozenset()


Parts = Mapping[int, Set[int]]
"""For each person's number, some or all of the frames that show them."""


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
    failed_before: Set[int]
    dataset: Dataset | None
    subject: str | None
    subject_rng: np.random.Generator
    kept_pixels: Callable[[int], NDArray[np.bool_]]
    on_progress: Progress
    handed_on: dict[tuple[int, str, str, bool], set[int]] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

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
            self.handed_on.setdefault((person.number, to, reason, also), set()).update(shown)

    def notice(self, text: str) -> None:
        self.notices.append(text)

    def progress(self, text: str, fraction: float | None = None) -> None:
        self.on_progress(text, fraction)


@dataclass(frozen=True)
class Promise:
    protector: Protector
    parts: Parts
    left_as: tuple[Clip, str] | None = None
    """The frames to judge in place of the saved ones, and the protector that drew over them."""


class Treatment:
    def __init__(
        self, cast: Cast, choices: Choices, backends: Backends, seeds: Seeds, progress: Progress
    ) -> None:
        self.clip = cast.clip
        self.promises: list[Promise] = []
        self.treated_by: dict[int, list[Protector]] = {number: [] for number in cast.people}
        self.notes: dict[int, list[str]] = {number: [] for number in cast.people}
        self.notices: list[str] = []
        self.drew_at_random = self.drew_for_subject = False
        self.shows_in_the_file = True
        """Whether the choices and the saved file are all that an audit needs."""
        self._cast = cast
        self._choices = choices
        self._backends = backends
        self._seeds = seeds
        self._progress = progress
        self._waiting: dict[str, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
        self._visited: dict[tuple[int, str], set[int]] = defaultdict(set)
        self._drawn_over: dict[tuple[int, str], str] = {}
        for number, choice in cast.choices.items():
            for name in choice:
                self._wait(name, number, cast.people[number].sightings.keys())

    def _wait(self, name: str, number: int, frames: Set[int]) -> None:
        self._waiting[name][number] |= frames
        if first := self._choices.protector(name).draws_over:
            if first not in registry().protectors:
                raise PrivkitError(f"'{name}' needs the protector '{first}', which is missing.")
            self._waiting[first][number] |= frames
            self._drawn_over[number, first] = name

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
            self._outline_for(protector)
            self._promise(protector, self._waiting.pop(protector.name))

    def _promise(self, protector: Protector, parts: Parts) -> None:
        groups: dict[str | None, dict[int, Set[int]]] = defaultdict(dict)
        for number, frames in parts.items():
            if not frames:
                continue
            groups[self._drawn_over.get((number, protector.name))][number] = frames
            if all(each.name != protector.name for each in self.treated_by[number]):
                self.treated_by[number].append(protector)
        for later, group in groups.items():
            self.promises.append(Promise(protector, group, (self.clip, later) if later else None))

    def _outline_for(self, protector: Protector) -> None:
        if protector.needs_masks or protector.needs_exact_masks or self._cast.kept:
            self._cast.outline()

    def _run(self, protector: Protector, parts: Parts) -> None:
        cast, name = self._cast, protector.name
        require_kind(protector, cast.clip.kind)
        self._outline_for(protector)
        seeds, method = self._seeds, zlib.crc32(name.encode())
        task = _Task(
            clip=self.clip,
            original=cast.clip,
            people=cast.restricted(parts, exact=protector.needs_exact_masks),
            everyone=cast.numbered(cast.people),
            backends=self._backends,
            # With the people in it, a second call for someone handed on draws afresh.
            rng=np.random.default_rng([seeds.own + seeds.attempt, method, *sorted(parts)]),
            attempt=seeds.attempt,
            failed_before=seeds.failed_before,
            dataset=cast.origin.dataset,
            subject=cast.origin.subject,
            subject_rng=np.random.default_rng([seeds.subject, method]),
            kept_pixels=cast.kept_pixels,
            on_progress=self._progress,
        )
        self._progress(f"Applying {name}", None)
        own, shared = task.rng.bit_generator.state, task.subject_rng.bit_generator.state
        with blamed_on(f"Protector '{name}'"):
            self.clip = spool(self._checked_frames(protector, task), cast.clip)
        self.drew_for_subject |= task.subject_rng.bit_generator.state != shared
        self.drew_at_random |= task.rng.bit_generator.state != own or self.drew_for_subject
        if task.handed_on or protector.draws_over or protector.stage == Stage.PERTURB:
            self.shows_in_the_file = False

        remaining = {number: set(frames) for number, frames in parts.items()}
        for number, frames in remaining.items():
            self._visited[number, name] |= frames
        for (number, to, reason, also), frames in task.handed_on.items():
            self._hand_on(protector, number, to, frames)
            some = f" in {len(frames)} of {len(parts[number])} frames" * (frames != parts[number])
            self.notes[number].append(f"Handed from {name} to {to}{some}: {reason}")
            if not also:
                remaining[number] -= frames
        self._promise(protector, remaining)
        self.notices += task.notices

    def _checked_frames(self, protector: Protector, task: _Task) -> Iterator[tuple[Frame, Pixels]]:
        for original, frame in zip_longest(task.original, protector.protect(task)):
            if not (original and isinstance(frame, Frame) and frame.index == original.index):
                raise ValueError("it must yield one Frame for each frame of the clip, in order")
            if frame.box != original.box:
                raise ValueError("it changed the size of a frame")
            pixels = frame.pixels
            if self._cast.kept:
                kept = self._cast.kept_pixels(frame.index)
                pixels = np.where(kept[..., None], original.pixels, pixels)
            yield original, pixels

    def _hand_on(self, giver: Protector, number: int, to: str, frames: set[int]) -> None:
        handing = f"Protector '{giver.name}' handed person {number} to '{to}'"
        if to not in registry().protectors:
            raise PrivkitError(f"{handing}, which is not installed.")
        done = (each.parts.get(number, ()) for each in self.promises if each.protector.name == to)
        undone = frames.difference(*done)
        if undone & self._visited[number, to]:
            raise PrivkitError(f"{handing}, which has already had them.")
        if giver.stage == Stage.PERTURB > self._choices.protector(to).stage:
            raise PrivkitError(f"{handing}, whose edit would destroy the perturbation.")
        if undone:
            self._wait(to, number, undone)
