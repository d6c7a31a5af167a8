"""Hands out backends by role, and notes which ones were used."""

from collections.abc import Sequence
from typing import Any, TypeVar, cast

from privkit._models.checked import checked
from privkit._models.loader import Loaded, Loader, PassedOver
from privkit._types.backend import Role
from privkit._types.errors import ModelAbsentError, ModelError

T = TypeVar("T")


class BackendSession:
    """The `Backends` given to one side of a job: making the output, or auditing it."""

    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        self.used: dict[str, Loaded] = {}
        self.passed_over: dict[str, PassedOver] = {}
        """By the role that got a stand-in, or nothing."""

    @property
    def notices(self) -> set[str]:
        return {each.notice for each in self.passed_over.values()}

    def get(self, role: Role[T]) -> T:
        return cast(T, self._use(role, self.name(role)))

    def optional(self, role: Role[T]) -> T | None:
        try:
            return self.get(role)
        except ModelAbsentError as error:
            if self._loader.is_named(role):
                raise
            notice = f"{role.without or f'There is no {role.name}'}. {error}"
            self.passed_over[role.name] = PassedOver(self._loader.names(role), notice)
            return None

    def fetch(self, *roles: Role[Any]) -> None:
        backends = []
        for role in roles:
            for name in self._names(role):
                if (role.name, name) in self._loader.files:
                    self._loader.fill(role, name)
                else:
                    backends.append(name)
        with self._loader.advising(*roles):
            self._loader.fetch(backends)

    def name(self, role: Role[Any]) -> str:
        return self._names(role)[0]

    def all(self, role: Role[T]) -> dict[str, T]:
        return {name: cast(T, self._use(role, name)) for name in self._names(role)}

    def each_optional(self, role: Role[T]) -> dict[str, T | None]:
        found: dict[str, T | None] = {}
        for name in self._names(role):
            try:
                found[name] = cast(T, self._use(role, name))
            except ModelError as error:
                if self._loader.is_named(role) or name not in role.default.split(","):
                    raise
                found[name], notice = None, f"The {role.name} {name} was left out. {error}"
                self.passed_over[f"{role.name} {name}"] = PassedOver([name], notice)
        return found

    def _names(self, role: Role[Any]) -> Sequence[str]:
        names = self._loader.names(role)
        if passed_over := self._loader.stand_ins.get(role.name):
            self.passed_over[role.name] = passed_over
        return names

    def _use(self, role: Role[Any], name: str) -> object:
        with self._loader.advising(role):
            loaded = self.used[name] = self._loader.fill(role, name)
        if role not in loaded.checked:
            loaded.checked[role] = checked(loaded.instance, role, name)
        return loaded.checked[role]
