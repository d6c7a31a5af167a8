"""From what the user typed to choices. Every mistake is caught before any work."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from itertools import pairwise, permutations
from pathlib import Path
from typing import TypeAlias, TypeVar

from privkit._people.protectors import Protectors, require_kind
from privkit._types.backend import Backends
from privkit._types.clip import Kind
from privkit._types.errors import UsageError, unknown
from privkit._types.plan import PlannedInput
from privkit._types.protector import Protector, Stage
from privkit._types.settings import DEFAULT_CHOICE, KEEP, SEED_LIMIT, Settings

Choice: TypeAlias = tuple[str, ...]
"""Protectors' names in running order. Empty for `keep`."""
_Given = TypeVar("_Given", Choice, int)


def spell(choice: Choice) -> str:
    return "+".join(choice) or KEEP


class Choices:
    def __init__(self, settings: Settings, default: type[Protector] | None = None) -> None:
        """`default` takes the place of `redact` for people without a choice."""
        if settings.preset not in (None, "paper"):
            raise unknown("preset", str(settings.preset), ["paper"])
        self._settings = settings
        self.look_every = every = settings.look_every
        if every is not None and (not isinstance(every, int) or every < 1):
            raise UsageError(f"--look-every is a number of frames from 1, not {every!r}.")
        self._protectors = Protectors(settings, {default.name: default} if default else {})
        for name in settings.options:
            self.protector(name)
        others = default.name if default else DEFAULT_CHOICE
        self.others = self._parse(others if settings.others is None else settings.others)
        self.numbered = {number: self._parse(text) for number, text in settings.people.items()}
        seeds = settings.person_seeds
        for number in (*self.numbered, *seeds, *(n for group in settings.same for n in group)):
            if not isinstance(number, int) or number < 1:
                raise UsageError(f"People are numbered from 1, so {number!r} names nobody.")
        for seed in seeds.values():
            if not isinstance(seed, int) or not 0 <= seed < SEED_LIMIT:
                raise UsageError("A person's seed is a whole number from 0, of at most 15 digits.")
        self.same = _merged(settings.same)
        """Groups of numbers that are each one person."""
        self.numbered = _for_whole_groups(self.numbered, self.same)
        self.seeds = _for_whole_groups(seeds, self.same)
        self.goes_by_numbers = bool(self.numbered or self.same or self.seeds)
        self.like = {Path(photo): self._parse(text) for photo, text in settings.like.items()}
        self.given = [self.others, *self.numbered.values(), *self.like.values()]
        self.chosen = set(self.numbered)
        """Those whose choice was given by number, or in a plan."""
        self.planned: dict[int, Choice] = {}

    def for_input(self, kind: Kind, entry: PlannedInput | None = None) -> "Choices":
        """With an input's own protectors, prepared for such a clip, and its plan's choices."""
        own = self.with_plan(entry) if entry else copy(self)
        own._protectors = self._protectors.for_input(kind)
        return own

    def with_plan(self, entry: PlannedInput) -> "Choices":
        own = copy(self)
        lines = entry.numbered()
        own.same = _merged([*self.same, *({n, p.same_as or n} for n, p in lines.items())])
        own.numbered = _for_whole_groups(self.numbered, own.same)
        # A choice given by number outranks the plan's.
        asked = {n: c for n, c in own._planned(entry).items() if n not in own.numbered}
        own.planned = _for_whole_groups(asked, own.same)
        given = _for_whole_groups(self.seeds, own.same)
        seeds = {n: p.seed for n, p in lines.items() if p.seed is not None and n not in given}
        own.seeds = _for_whole_groups(seeds, own.same) | given
        own.chosen = own.planned.keys() | own.numbered.keys()
        own.planned = own.assign(list(lines))
        own.given = [*self.given, *own.planned.values()]
        return own

    def fetch_models(self, choices: Iterable[Choice], backends: Backends) -> None:
        for name in sorted(set().union(*choices)):
            self._protectors.fetch_models(name, backends)

    @property
    def needs_face_finder(self) -> bool:
        return bool(self.like) or self.need_faces(self.given)

    @property
    def searches_bodies(self) -> bool:
        """Numbers are those of `privkit people`, which goes by bodies."""
        is_faces_only = self.need_faces(self.given) and not self.need_bodies(self.given)
        return self.goes_by_numbers or not is_faces_only

    @property
    def need_outlines(self) -> bool:
        needs_masks = any(each.needs_masks for each in self.protectors(*self.given))
        return needs_masks or self.goes_by_numbers or () in self.given

    def need_bodies(self, choices: Iterable[Choice]) -> bool:
        return any(each.needs_bodies for each in self.protectors(*choices))

    def need_faces(self, choices: Iterable[Choice]) -> bool:
        return any(each.needs_faces or not each.needs_bodies for each in self.protectors(*choices))

    def repaints_bodies(self, choice: Choice) -> bool:
        return any(each.needs_bodies and _is_visible(each) for each in self.protectors(choice))

    def most_hiding(self, choices: Sequence[Choice]) -> Choice:
        """A changed body hides more than a changed face, and that more than a perturbation."""

        def hiding(choice: Choice) -> tuple[bool, bool, bool]:
            is_visible = any(map(_is_visible, self.protectors(choice)))
            return self.repaints_bodies(choice), is_visible, bool(choice)

        return max(choices, key=hiding)

    def protectors(self, *choices: Choice) -> list[Protector]:
        return [self.protector(name) for name in sorted(set().union(*choices))]

    def options(self, *choices: Choice) -> dict[str, str]:
        """Each protector's, as JSON."""
        names = sorted(set().union(*choices))
        return {name: self._protectors.options(name).model_dump_json() for name in names}

    def assign(self, numbers: Sequence[int]) -> dict[int, Choice]:
        if absent := sorted(set(self.numbered).union(self.seeds, *self.same) - set(numbers)):
            raise UsageError(f"There is no person {absent[0]}. {_valid_numbers(numbers)}.")
        named = self.planned | self.numbered
        return {number: named.get(number, self.others) for number in numbers}

    def _planned(self, entry: PlannedInput) -> dict[int, Choice]:
        planned = {}
        for number, person in entry.numbered().items():
            try:
                if choice := person.choice.strip() or DEFAULT_CHOICE * person.thing:
                    planned[number] = self._parse(choice)
            except UsageError as error:
                raise UsageError(
                    f"In the plan, person {number} of {entry.file}: {error}"
                ) from error
        return planned

    def take(self, kind: Kind) -> bool:
        return all(kind in each.kinds for each in self.protectors(*self.given))

    def require_kind(self, kind: Kind) -> None:
        choices = self.given
        if kind == Kind.SILHOUETTES:
            if self.like:
                raise UsageError("Silhouettes show no face, so nobody can be chosen by a photo.")
            # They show one walker, so no other choice would run.
            choices = [self.assign([1])[1]]
        for choice in choices:
            for name in choice:
                require_kind(self.protector(name), kind)

    def named_paths(self) -> list[Path]:
        """Reference photos, and what options point to, such as a sequence to imitate."""
        options = (self.protector(name).options for name in self._settings.options)
        values = [value for each in options for _, value in each]
        return [*self.like, *(value for value in values if isinstance(value, Path))]

    def protector(self, name: str) -> Protector:
        return self._protectors[name]

    def _parse(self, text: str) -> Choice:
        names = {name.strip().lower() for name in text.split("+")}
        if names == {KEEP}:
            return ()
        if KEEP in names:
            raise UsageError(f"'{text}' cannot be: keep does not combine with anything.")
        known = {KEEP, *self._protectors.names}
        for name in sorted(names - known):
            raise unknown("choice", name, known)
        order = sorted((self.protector(name).stage, name) for name in names)
        for (stage, first), (next_stage, second) in pairwise(order):
            if stage == next_stage:
                raise UsageError(
                    f"'{first}' and '{second}' do not combine: both work at the stage "
                    f"'{Stage(stage).name.lower()}', so one would undo the other."
                )
        visible = [name for stage, name in order if stage != Stage.PERTURB]
        for first, second in permutations(visible, 2):
            if self.protector(first).leaves_nobody:
                raise UsageError(
                    f"'{first}' and '{second}' do not combine: '{first}' leaves nobody to treat. "
                    "Choose one of them."
                )
        return tuple(name for _, name in order)


def _merged(groups: Iterable[Collection[int]]) -> list[set[int]]:
    merged: list[set[int]] = []
    for group in map(set, groups):
        touching = [each for each in merged if each & group]
        merged = [*(each for each in merged if not each & group), group.union(*touching)]
    return sorted((group for group in merged if len(group) > 1), key=min)


def _for_whole_groups(given: Mapping[int, _Given], groups: list[set[int]]) -> dict[int, _Given]:
    """For choices, and for seeds."""
    choices = dict(given)
    for group in groups:
        named = sorted(group & given.keys())
        for first, second in pairwise(named):
            if (one := given[first]) != (other := given[second]):
                what = (
                    f"choices: '{spell(one)}' and '{spell(other)}'"
                    if isinstance(one, tuple) and isinstance(other, tuple)
                    else "seeds"
                )
                raise UsageError(
                    f"The numbers {first} and {second} are one person, but have different {what}."
                )
        choices |= {number: given[named[0]] for number in group if named}
    return choices


def _is_visible(protector: Protector) -> bool:
    return protector.stage != Stage.PERTURB


def _valid_numbers(numbers: Sequence[int]) -> str:
    if not numbers:
        return "Nobody was found"
    if max(numbers) == len(numbers):
        return f"The numbers run from 1 to {len(numbers)}"
    return f"The numbers are {', '.join(map(str, numbers))}"
