"""The protectors, backends, roles and checks that are installed, by name."""

import inspect
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Generic, TypeVar

from privkit._checks.detail_removed import DETAIL_REMOVED
from privkit._checks.unlike import UNLIKE
from privkit._checks.unrecognized import UNRECOGNIZED
from privkit._plugins.discovery import CORE, Plugins, plugins
from privkit._plugins.near_misses import near_misses
from privkit._types.backend import Backend, Model, Role
from privkit._types.check import Check
from privkit._types.errors import unknown
from privkit._types.protector import Options, Protector, Stage
from privkit._types.roles import CORE_ROLES
from privkit._types.settings import KEEP

T = TypeVar("T")

# Names are typed in --set NAME.OPTION=VALUE, --use ROLE=A,B and choices such as A+B.
_NAME = re.compile(r"[a-z][a-z0-9_-]*")


class Table(dict[str, T], Generic[T]):
    """Things of one kind by name, with who registered each."""

    def __init__(self, noun: str) -> None:
        super().__init__()
        self.noun = noun
        self.owners: dict[str, str] = {}

    def __missing__(self, name: str) -> T:
        raise unknown(self.noun, name, self)

    def add(self, name: object, thing: T, owner: str) -> None:
        if not isinstance(name, str) or not _NAME.fullmatch(name):
            raise ValueError(f"the name {name!r} is not made of a-z, 0-9, '-' and '_'")
        if name in self.owners:
            raise ValueError(f"the name '{name}' is already taken by '{self.owners[name]}'")
        self[name] = thing
        self.owners[name] = owner


class Registry:
    def __init__(self, installed: Plugins) -> None:
        self._installed = installed
        self.protectors: Table[type[Protector]] = Table("protector")
        self.backends: Table[Backend] = Table("backend")
        self.checks: Table[Check] = Table("check")
        self.roles: Table[Role[Any]] = Table("role")
        self.models: Table[Model] = Table("model")

        self.protectors.owners[KEEP] = CORE
        for check in (DETAIL_REMOVED, UNLIKE, UNRECOGNIZED):
            self.checks.add(check.name, check, CORE)
        for role in CORE_ROLES:
            self.roles.add(role.name, role, CORE)

        adders: dict[str, Callable[..., None]] = {
            "check": self._add_check,
            "backend": self._add_backend,
            "protector": self._add_protector,
        }
        self._offered_checks: set[tuple[str, str]] = set()
        # Every hook runs first, so that a plugin which fails in one leaves nothing behind.
        offers = [
            (noun, *offer) for noun in adders for offer in installed.collect(f"register_{noun}s")
        ]
        for noun, owner, arguments in offers:
            try:
                if installed.is_working(owner):
                    adders[noun](owner, *arguments)
            except Exception as error:
                installed.warn(owner, f"has a {noun} that is left out: {error}.")

    def filling(self, role: str) -> list[str]:
        """The names of the backends that can fill a role."""
        return [
            name
            for name, backend in self.backends.items()
            if any(filled.name == role for filled in backend.roles)
        ]

    def _add_protector(self, owner: str, protector: object) -> None:
        if not (isinstance(protector, type) and issubclass(protector, Protector)):
            raise TypeError(f"{protector!r} is not a subclass of privkit.Protector")
        if inspect.isabstract(protector):
            missing = ", ".join(sorted(protector.__abstractmethods__))
            raise TypeError(f"{protector.__name__} does not define {missing}")
        if not issubclass(protector.Options, Options):
            raise TypeError(f"{protector.__name__}.Options is not a subclass of privkit.Options")
        if not isinstance(protector.stage, Stage):
            raise TypeError(f"{protector.__name__}.stage is not a privkit.Stage")
        if not isinstance(protector.promise, tuple | list):
            raise TypeError(f"{protector.__name__}.promise is not a tuple of checks' names")
        for check in protector.promise:
            if (owner, check) in self._offered_checks and self.checks.owners.get(check) != owner:
                raise ValueError(f"its check '{check}' was left out")
        self.protectors.add(getattr(protector, "name", None), protector, owner)
        for written, meant in near_misses(protector).items():
            self._installed.warn(
                owner,
                f"has a protector, '{protector.name}', that sets '{written}', which privkit does "
                f"not read. Did you mean '{meant}'?",
                is_doubt=True,
            )

    def _add_backend(self, owner: str, backend: object) -> None:
        if not isinstance(backend, Backend):
            raise TypeError(f"{backend!r} is not a privkit.Backend")
        if not all(isinstance(role, Role) for role in backend.roles):
            raise TypeError(f"the roles of '{backend.name}' are not all privkit.Role objects")
        for model in backend.models:
            if self.models.get(model.name) != model:
                self.models.add(model.name, model, owner)
        # Plugins cannot import each other, so two may each declare a role of the same name.
        for role in backend.roles:
            if role.name not in self.roles:
                self.roles.add(role.name, role, owner)
        self.backends.add(backend.name, backend, owner)

    def _add_check(self, owner: str, check: object) -> None:
        if not isinstance(check, Check):
            raise TypeError(f"{check!r} is not a privkit.Check")
        self._offered_checks.add((owner, check.name))
        self.checks.add(check.name, check, owner)


def registry() -> Registry:
    return _registry(plugins(), plugins().revision)


@lru_cache(maxsize=1)
def _registry(installed: Plugins, revision: int) -> Registry:
    return Registry(installed)
