"""Turns roles into loaded backends."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from privkit._models import folders
from privkit._models.choose_device import check_device, choose_device
from privkit._models.own_files import OwnFile, looks_like_path
from privkit._models.packages import require_packages
from privkit._models.store import Store, Stored, find, is_accepted
from privkit._plugins.registry import registry
from privkit._types.backend import Backend, Model, Role, Setup
from privkit._types.errors import ModelAbsentError, ModelError, UsageError, describe, unknown
from privkit._types.file_digest import file_digest
from privkit._types.report import ModelRecord
from privkit._types.settings import Progress, Settings


@dataclass(frozen=True)
class Loaded:
    instance: object
    models: tuple[ModelRecord, ...]
    checked: dict[Role[Any], object] = field(default_factory=dict, compare=False)
    """By role, the instance as callers get it."""


@dataclass(frozen=True)
class PassedOver:
    """The backends that a role should have had, and what the user is told about that."""

    names: Sequence[str]
    notice: str


# Kept for the life of the process, so that repeated Python calls load nothing twice.
_loaded: dict[tuple[Backend, str, Path | None], Loaded] = {}
# The same for the user's files, each with the digest that it had.
_opened: dict[tuple[Role[Any], OwnFile, str], tuple[str, object]] = {}


@dataclass(frozen=True)
class _LazySetup:
    """A `Setup` that imports torch only if the backend asks for its device."""

    folders: Mapping[str, Path]
    device_name: str

    @property
    def device(self) -> Any:
        return choose_device(self.device_name)[0]

    @property
    def fast_dtype(self) -> Any:
        return choose_device(self.device_name)[1]


class Loader:
    """Serves one run. It refuses wrong names at once, and loads nothing until asked."""

    def __init__(self, settings: Settings, progress: Progress) -> None:
        check_device(settings.device)
        self._settings = settings
        self._progress = progress
        self._store = Store(settings.offline, settings.accept_licence, progress)
        chosen = {role: _valid_choices(role, given) for role, given in settings.use.items()}
        self.named = {role: sorted(choices) for role, choices in chosen.items()}
        self.files = {
            (role, name): file for role in chosen for name, file in chosen[role].items() if file
        }
        """By role and name, the files that the user gave in backends' places."""
        self._from_files: dict[tuple[str, str], Loaded | ModelError] = {}
        self._failures: dict[str, ModelError] = {}
        self.stand_ins: dict[str, PassedOver] = {}
        """By the role for which another backend stands in."""

    def names(self, role: Role[Any]) -> Sequence[str]:
        return self._chosen(role) or self._default(role).split(",")

    def wanted(self, role: Role[Any]) -> Sequence[str]:
        """As `names`, without trying whether the default loads."""
        return self._chosen(role) or role.default.split(",")

    def _chosen(self, role: Role[Any]) -> Sequence[str]:
        if named := self.named.get(role.name):
            return named
        if role.follows and (followed := self._chosen(role.follows)):
            return followed
        return preset.split(",") if (preset := self._preset(role)) else ()

    def _preset(self, role: Role[Any]) -> str | None:
        if self._settings.preset != "paper" or not role.paper:
            return None
        backends = (registry().backends[name] for name in role.paper.split(","))
        terms = (is_accepted(model) for backend in backends for model in backend.models)
        if role.paper_is_opt_in and not (self._settings.accept_licence or all(terms)):
            self.stand_ins[role.name] = PassedOver(
                role.paper.split(","),
                f"This is not the paper's {role.name}. For {role.paper}, add --accept-licence.",
            )
            return None
        return role.paper

    @contextmanager
    def advising(self, *roles: Role[Any]) -> Iterator[None]:
        """Where the user can bring a model, the lack of one that they did not name has ways out."""
        try:
            yield
        except ModelError as error:
            left = [role for role in roles if role.from_file and not self.is_named(role)]
            if flags := [f"--use {r.name}={r.default}" for r in left if self._preset(r)]:
                advice = f"For the preset's settings on the default models, add {' '.join(flags)}."
            elif len(left) == len(roles) == 1:
                advice = f"Or name a file, with --use {left[0].name}=FILE."
            else:
                raise
            raise type(error)(f"{error} {advice}") from error

    def is_available(self, name: str) -> bool:
        """Whether a backend's models are on this machine, under terms that the user accepts."""
        backend = registry().backends.get(name)
        accepts = self._settings.accept_licence
        return backend is not None and all(
            find(model) and (accepts or is_accepted(model)) for model in backend.models
        )

    def is_named(self, role: Role[Any]) -> bool:
        return role.name in self.named or bool(role.follows and self.is_named(role.follows))

    def _default(self, role: Role[Any]) -> str:
        if role.fallback:
            try:
                self.load(role.default)
            except ModelError as error:
                self.stand_ins[role.name] = PassedOver(
                    [role.default],
                    f"{role.fallback} stood in as the {role.name}, and may do worse. {error}",
                )
                return role.fallback
        return role.default

    def fetch(self, names: Sequence[str]) -> None:
        require_packages(registry().backends[name] for name in names)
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

    def fill(self, role: Role[Any], name: str) -> Loaded:
        """As `load`, for a name that may be a file's."""
        key = role.name, name
        if key not in self.files:
            return self.load(name)
        if key not in self._from_files:
            try:
                self._from_files[key] = self._open(registry().roles[role.name], self.files[key])
            except Exception as error:
                self._from_files[key] = failure = _as_model_error(name, error)
                failure.__cause__ = error
        if isinstance(outcome := self._from_files[key], ModelError):
            raise outcome
        return outcome

    def _open(self, role: Role[Any], file: OwnFile) -> Loaded:
        assert role.from_file
        key, digest = (role, file, self._settings.device), file_digest(file.path)
        if key not in _opened or _opened[key][0] != digest:
            self._progress(f"Loading {file.name}", None)
            setup = _LazySetup({}, self._settings.device)
            _opened[key] = digest, role.from_file(file.path, dict(file.settings), setup)
        # Known by its content, so that a copy of a model that made the output is no fresh judge.
        record = ModelRecord(name=f"sha256:{digest}", licence="unknown", published_weights=None)
        backends = (registry().backends[name] for name in registry().filling(role.name))
        if original := file.original_among((m for each in backends for m in each.models), digest):
            record = _record(original, self._store.fetch(original))
        return Loaded(_opened[key][1], (record,))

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
        require_packages([backend])
        stored = {model: self._store.fetch(model) for model in backend.models}
        self._progress(f"Loading {backend.name}", None)
        places = {model.name: found.folder for model, found in stored.items()}
        setup: Setup = _LazySetup(places, self._settings.device)
        records = tuple(_record(model, found) for model, found in stored.items())
        return Loaded(backend.load(setup), records)


def _record(model: Model, stored: Stored) -> ModelRecord:
    return ModelRecord(name=model.name, licence=model.licence, published_weights=stored.published)


def _valid_choices(
    role_name: str, given: str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
) -> dict[str, OwnFile | None]:
    """By name: None for a backend, or else the file."""
    roles, role = registry().roles, registry().roles[role_name]
    # A backend serves any role with the same interface as its own.
    alike = [name for name in roles if role.contract and roles[name].contract is role.contract]
    names = [role_name, *([role.follows.name] if role.follows else []), *alike]
    known = list(dict.fromkeys(each for name in names for each in registry().filling(name)))
    listed = given.split(",") if isinstance(given, str) else given
    chosen: dict[str, OwnFile | None] = {}
    for each in [listed] if isinstance(listed, os.PathLike) else listed:
        text = each.strip() if isinstance(each, str) else each
        if isinstance(text, str) and text.lower() in known:
            chosen[text.lower()] = None
        elif role.from_file and looks_like_path(text):
            file = OwnFile.named(text)
            chosen[file.name] = file
        elif Path(text).is_file():
            raise UsageError(f"The role '{role.name}' takes no file. Known: {', '.join(known)}.")
        else:
            raise unknown(f"{role.name} backend", os.fspath(text).lower(), known)
    if len(chosen) > 1 and not role.many:
        several = ", ".join(sorted(chosen))
        raise UsageError(f"The role '{role.name}' takes one backend, not {several}.")
    return chosen


def _as_model_error(name: str, error: Exception) -> ModelError:
    if isinstance(error, ModelAbsentError):
        return ModelAbsentError(str(error))
    if isinstance(error, ModelError):
        return ModelError(str(error))
    return ModelError(f"Backend '{name}' could not be loaded: {describe(error)}")
