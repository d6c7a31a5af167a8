"""Turns roles into loaded backends, and notes which ones each part of a job used."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

from privkit._models import device, folders
from privkit._models.store import Store, find, is_accepted
from privkit._plugins.registry import registry
from privkit._types.backend import Backend, Role, Setup
from privkit._types.errors import ModelAbsentError, ModelError, UsageError, describe, unknown
from privkit._types.report import ModelRecord
from privkit._types.settings import Progress, Settings

T = TypeVar("T")


@dataclass(frozen=True)
class Loaded:
    instance: object
    models: tuple[ModelRecord, ...]


# Kept for the life of the process, so that repeated Python calls load nothing twice.
_loaded: dict[tuple[Backend, str, Path | None], Loaded] = {}


@dataclass(frozen=True)
class _LazySetup:
    """A `Setup` that imports torch only if the backend asks for its device."""

    folders: Mapping[str, Path]
    device_name: str

    @property
    def device(self) -> Any:
        return device.choose_device(self.device_name)[0]

    @property
    def fast_dtype(self) -> Any:
        return device.choose_device(self.device_name)[1]


class Loader:
    """Serves one run. It refuses wrong names at once, and loads nothing until asked."""

    def __init__(self, settings: Settings, progress: Progress) -> None:
        device.check_device(settings.device)
        self._settings = settings
        self._progress = progress
        self._store = Store(settings.offline, settings.accept_licence, progress)
        self.named = {role: _valid_names(role, names) for role, names in settings.use.items()}
        self._failures: dict[str, ModelError] = {}
        self.stand_ins: dict[str, str] = {}
        """By role, a notice that its default could not be had."""

    def names(self, role: Role[Any]) -> Sequence[str]:
        preset = role.paper if self._settings.preset == "paper" else None
        return self.named.get(role.name) or (preset or self._default(role)).split(",")

    def is_named(self, role: Role[Any]) -> bool:
        return role.name in self.named

    def _default(self, role: Role[Any]) -> str:
        if role.fallback:
            try:
                self.load(role.default)
            except ModelError as error:
                self.stand_ins[role.name] = (
                    f"{role.fallback} stood in as the {role.name}, and may look worse. {error}"
                )
                return role.fallback
        return role.default

    def fetch(self, names: Sequence[str]) -> None:
        models = {model: name for name in names for model in registry().backends[name].models}
        for model, name in models.items():
            try:
                if name in self._failures:
                    raise self._failures[name]
                if not (find(model) and is_accepted(model)):
                    self._store.fetch(model)
            except ModelError as error:
                self._failures[name] = error
                absent = ", ".join(each.name for each in models if not find(each))
                listing = f" These models are not on this machine: {absent}." if absent else ""
                raise ModelError(f"{error}{listing}") from error

    def load(self, name: str) -> Loaded:
        # A dead download is not tried again for each file of a batch.
        if name in self._failures:
            raise self._failures[name]
        if name not in registry().backends:
            raise ModelError(f"Backend '{name}' is not installed. See 'privkit plugins'.")
        key = (registry().backends[name], self._settings.device, folders.user_models())
        if key not in _loaded:
            try:
                _loaded[key] = self._load(key[0])
            except Exception as error:
                self._failures[name] = _as_model_error(name, error)
                raise self._failures[name] from error.__cause__ or error
        return _loaded[key]

    def _load(self, backend: Backend) -> Loaded:
        stored = {model: self._store.fetch(model) for model in backend.models}
        self._progress(f"Loading {backend.name}", None)
        places = {model.name: found.folder for model, found in stored.items()}
        setup: Setup = _LazySetup(places, self._settings.device)
        records = tuple(
            ModelRecord(name=model.name, licence=model.licence, published_weights=found.published)
            for model, found in stored.items()
        )
        return Loaded(backend.load(setup), records)


class Usage:
    """The `Backends` given to one side of a job: making the output, or auditing it."""

    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        self.used: dict[str, Loaded] = {}
        self.notices: set[str] = set()

    def get(self, role: Role[T]) -> T:
        return cast(T, self._use(self.name(role)))

    def optional(self, role: Role[T]) -> T | None:
        try:
            return self.get(role)
        except ModelAbsentError as error:
            if self._loader.is_named(role):
                raise
            self.notices.add(f"{role.without or f'There is no {role.name}'}. {error}")
            return None

    def fetch(self, *roles: Role[Any]) -> None:
        self._loader.fetch([name for role in roles for name in self._names(role)])

    def name(self, role: Role[Any]) -> str:
        return self._names(role)[0]

    def all(self, role: Role[T]) -> dict[str, T]:
        return {name: cast(T, self._use(name)) for name in self._names(role)}

    def _names(self, role: Role[Any]) -> Sequence[str]:
        names = self._loader.names(role)
        if notice := self._loader.stand_ins.get(role.name):
            self.notices.add(notice)
        return names

    def _use(self, name: str) -> object:
        self.used[name] = self._loader.load(name)
        return self.used[name].instance


def _valid_names(role: str, names: str | Sequence[str]) -> list[str]:
    many = registry().roles[role].many
    listed = names.split(",") if isinstance(names, str) else names
    chosen = sorted({name.strip().lower() for name in listed})
    known = registry().filling(role)
    for name in chosen:
        if name not in known:
            raise unknown(f"{role} backend", name, known)
    if len(chosen) > 1 and not many:
        raise UsageError(f"The role '{role}' takes one backend, not {', '.join(chosen)}.")
    return chosen


def _as_model_error(name: str, error: Exception) -> ModelError:
    if isinstance(error, ModelAbsentError):
        return ModelAbsentError(str(error))
    if isinstance(error, ModelError):
        return ModelError(str(error))
    return ModelError(f"Backend '{name}' could not be loaded: {describe(error)}")
