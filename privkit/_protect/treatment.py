"""The step that runs the protectors, in order, over one clip."""

import zlib
from collections import defaultdict
from collections.abc import Mapping, Set
from dataclasses import dataclass
from functools import partial

import numpy as np

from privkit._people.context import Context
from privkit._people.outline import outlined, outlined_around_kept
from privkit._people.ownership import kept_pixels, owned
from privkit._people.protectors import require_kind
from privkit._people.scene import Scene
from privkit._plugins.registry import registry
from privkit._protect.attempt import Attempt
from privkit._protect.task import EngineTask, frames_from
from privkit._types.clip import Clip
from privkit._types.errors import PrivkitError
from privkit._types.person import Person
from privkit._types.protector import Protector, Stage

Parts = Mapping[int, Set[int]]
"""For each person's number, some or all of the frames that show them."""


@dataclass(frozen=True)
class Promise:
    protector: Protector
    parts: Parts
    left_as: tuple[Clip, str] | None = None
    """The frames to judge in place of the saved ones, and the protector that drew over them."""


@dataclass(frozen=True)
class Replacement:
    """A protector could not treat someone in these frames, and another did."""

    person: int
    chosen: str
    got: str
    reason: str
    frames: Set[int]


def protect(scene: Scene, attempt: Attempt, context: Context) -> "Treatment":
    """All that people will see. A perturbation waits for `Treatment.perturb`."""
    treatment = Treatment(scene, attempt, context)
    treatment.run(through=Stage.FACE)
    return treatment


def take_as_protected(scene: Scene, context: Context) -> "Treatment":
    """For an output that is there already: only the promises are wanted."""
    treatment = Treatment(scene, Attempt(0, 0), context)
    treatment.promise_only()
    return treatment


class Treatment:
    """The frames as the protectors have left them so far, and who did what."""

    def __init__(self, scene: Scene, attempt: Attempt, context: Context) -> None:
        # A kept person's box would keep, and account for, a stranger who stands right behind them.
        is_shared = scene.kept and (scene.hidden or context.choices.others)
        self.scene = outlined_around_kept(scene, context) if is_shared else scene
        """As it was given, with the outlines that turned out to be needed."""
        self.attempt = attempt
        self.clip = scene.clip
        self.visible: Clip | None = None
        """Where a perturbation was added, the frames before it."""
        self.promises: list[Promise] = []
        self.treated_by: dict[int, list[Protector]] = {number: [] for number in scene.people}
        self.notes: dict[int, list[str]] = {number: [] for number in scene.people}
        self.replaced: list[Replacement] = []
        self.notices: list[str] = []
        self.warnings: list[str] = []
        self.drew_at_random = self.drew_for_subject = False
        self.shows_in_the_file = True
        """Whether the choices and the saved file are all that an audit needs."""
        self._context, self._choices = context, context.choices
        self._waiting: dict[str, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
        self._visited: dict[tuple[int, str], set[int]] = defaultdict(set)
        self._drawn_over: dict[tuple[int, str], str] = {}
        for number, choice in scene.choices.items():
            for name in choice:
                self._wait(name, number, scene.people[number].sightings.keys())

    @property
    def awaits_perturbation(self) -> bool:
        return bool(self._waiting)

    @property
    def most_attempts(self) -> int:
        chosen = self._choices.protectors(*self.scene.choices.values())
        return max((protector.attempts for protector in chosen), default=1)

    def perturb(self) -> None:
        self.visible = self.clip
        self.run(through=Stage.PERTURB)

    def run(self, through: Stage) -> None:
        """Someone handed back to an earlier stage is treated next, before any later stage."""
        while self._waiting and (protector := self._next()).stage <= through:
            self._run(protector, self._waiting.pop(protector.name))

    def promise_only(self) -> None:
        while self._waiting:
            protector = self._next()
            parts = self._waiting.pop(protector.name)
            self._outline_for(protector, parts)
            self._promise(protector, parts)

    def _next(self) -> Protector:
        waiting = map(self._choices.protector, self._waiting)
        return min(waiting, key=lambda each: (each.stage, each.name))

    def _wait(self, name: str, number: int, frames: Set[int]) -> None:
        self._waiting[name][number] |= frames
        if first := self._choices.protector(name).draws_over:
            if first not in registry().protectors:
                raise PrivkitError(f"'{name}' needs the protector '{first}', which is missing.")
            self._wait(first, number, frames)
            self._drawn_over[number, first] = name

    def _outline_for(self, protector: Protector, parts: Parts) -> None:
        context, posed = self._context, parts if protector.needs_landmarks else {}
        self.scene = outlined(
            self.scene, context, None if protector.needs_masks else {}, posed=posed
        )
        if protector.needs_exact_masks:
            self.scene = context.kind.outlined_exactly(self.scene, parts.keys(), context)

    def people_of(self, protector: Protector, parts: Parts) -> list[Person]:
        """As the protector and its checks get them."""
        people = self.scene.restricted(parts, exact=protector.needs_exact_masks)
        if protector.needs_masks and protector.needs_bodies and not protector.needs_exact_masks:
            return owned(self.scene, people, self._choices)
        return people

    def _run(self, protector: Protector, parts: Parts) -> None:
        name = protector.name
        require_kind(protector, self.clip.kind)
        self._choices.fetch_models([(name,)], self._context.backends)
        # One that is drawn over gains from the outlines that the later one will need anyway.
        later = {self._drawn_over.get((number, name)) for number in parts}
        for each in sorted(filter(None, later)):
            self._outline_for(self._choices.protector(each), self._waiting[each])
        self._outline_for(protector, parts)
        task = self._task_for(protector, parts)
        self._context.progress(f"Applying {name}", None)
        own, shared = task.rng.bit_generator.state, task.subject_rng.bit_generator.state
        self.clip = frames_from(protector, task)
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
            instead = "as well as" if also else "in place of"
            self.notes[number].append(f"Got '{to}' {instead} '{name}'{some}: {reason}")
            if not also:
                remaining[number] -= frames
                self.replaced.append(Replacement(number, name, to, reason, frames))
        self._promise(protector, remaining)
        self.notices += task.notices
        self.warnings += task.warnings

    def _task_for(self, protector: Protector, parts: Parts) -> EngineTask:
        scene, attempt, context = self.scene, self.attempt, self._context
        method = zlib.crc32(protector.name.encode())
        return EngineTask(
            clip=self.clip,
            original=scene.clip,
            people=self.people_of(protector, parts),
            everyone=scene.numbered(scene.people),
            backends=context.backends,
            # With the people in it, a second call for someone handed on draws afresh.
            rng=np.random.default_rng([attempt.own_seed + attempt.number, method, *sorted(parts)]),
            person_seeds=dict(self._choices.seeds),
            attempt=attempt.number,
            failed_before=attempt.failed_before,
            dataset=context.origin.dataset,
            subject=context.origin.subject,
            subject_rng=np.random.default_rng([attempt.subject_seed, method]),
            kept=partial(kept_pixels, scene) if scene.kept else None,
            on_progress=context.progress,
        )

    def _promise(self, protector: Protector, parts: Parts) -> None:
        groups: dict[str | None, dict[int, Set[int]]] = defaultdict(dict)
        for number, frames in parts.items():
            if not frames:
                continue
            groups[self._drawn_over.get((number, protector.name))][number] = frames
            if protector not in self.treated_by[number]:
                self.treated_by[number].append(protector)
        for later, group in groups.items():
            self.promises.append(Promise(protector, group, (self.clip, later) if later else None))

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
            if later := self._drawn_over.get((number, giver.name)):
                self._drawn_over[number, to] = later
