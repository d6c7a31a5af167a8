"""`readiness`: whether this machine has what a choice needs. Nothing is loaded or downloaded."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Unpack

from privkit._models import store
from privkit._models.loader import Loader
from privkit._models.packages import absent_packages, install_command
from privkit._people.choices import Choices
from privkit._plugins.registry import registry
from privkit._types.backend import Backend, Role
from privkit._types.clip import Kind
from privkit._types.protector import Protector
from privkit._types.roles import (
    FACE_FINDER,
    PERSON_FINDER,
    PERSON_SEGMENTER,
    SECOND_FINDER,
    VIDEO_FINDER,
)
from privkit._types.settings import ModelKeywords, Settings, no_progress


@dataclass(frozen=True)
class Lack:
    """A package or a model that is not on this machine."""

    name: str
    remedy: str
    """The command that gets it, or else what to do."""
    is_needed: bool
    """False if a run goes on without it, and says so."""
    is_automatic: bool = False
    """True if the first run would download it."""
    size: int = 0
    """In bytes, as far as that is known."""


@dataclass(frozen=True)
class Readiness:
    lacks: tuple[Lack, ...]

    @property
    def obstacles(self) -> list[Lack]:
        """What the user has to get before a run can start."""
        return [each for each in self.lacks if each.is_needed and not each.is_automatic]

    @property
    def download(self) -> int:
        """How many bytes the first run would download."""
        return sum(each.size for each in self.lacks if each.is_automatic)


def readiness(
    choice: str,
    kind: Kind = Kind.PHOTO,
    *,
    options: Mapping[str, Mapping[str, object]] | None = None,
    **settings: Unpack[ModelKeywords],
) -> Readiness:
    """What a choice, such as "remove", still needs for one kind of input."""
    asked = Settings(others=choice, options=options or {}, **settings)
    choices, loader = Choices(asked).for_input(kind), Loader(asked, no_progress)
    protectors = choices.protectors(choices.others)
    protectors += [choices.protector(each.draws_over) for each in protectors if each.draws_over]
    lacks: dict[str, Lack] = {}
    for role in (role for each in protectors for role in _roles(each, kind)):
        is_needed = loader.is_named(role) or not (role.fallback or role.without)
        is_needed |= role is FACE_FINDER
        for name in filter(registry().backends.__contains__, loader.wanted(role)):
            for lack in _lacks(registry().backends[name], asked, is_needed=is_needed):
                if lack.name not in lacks or lack.is_needed:
                    lacks[lack.name] = lack
    return Readiness(tuple(lacks.values()))


def _roles(protector: Protector, kind: Kind) -> Iterator[Role[Any]]:
    yield from protector.model_roles
    if kind != Kind.SILHOUETTES and protector.needs_bodies:
        yield from (PERSON_FINDER if kind == Kind.PHOTO else VIDEO_FINDER, SECOND_FINDER)
        yield from [PERSON_SEGMENTER] * (protector.needs_masks and kind == Kind.PHOTO)
    if protector.needs_faces or not protector.needs_bodies:
        yield FACE_FINDER


def _lacks(backend: Backend, settings: Settings, *, is_needed: bool) -> Iterator[Lack]:
    for package in absent_packages(backend):
        yield Lack(package, install_command(backend), is_needed)
    for model in backend.models:
        is_allowed = settings.accept_licence or store.is_accepted(model)
        if store.find(model) and is_allowed:
            continue
        has_source = bool(store.find(model) or model.repo or all(file.url for file in model.files))
        remedy = f"privkit models pull {model.name}{' --accept-licence' * (not is_allowed)}"
        yield Lack(
            model.name,
            remedy if has_source else f"Put its files in $PRIVKIT_MODELS/{model.name}",
            is_needed,
            is_automatic=has_source and is_allowed and not settings.offline,
            size=sum(file.size or 0 for file in model.files),
        )
