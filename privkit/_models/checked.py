"""The one place where backends' results enter privkit, and where a fault is blamed on its maker."""

import inspect
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

from privkit._plugins.discovery import plugins
from privkit._plugins.registry import registry
from privkit._types.backend import Role
from privkit._types.contracts.values import ContractError
from privkit._types.errors import PrivkitError, blamed_on

Rule = Callable[..., Any]


def checked(backend: object, role: Role[Any], name: str) -> object:
    """For a role without a contract, the backend itself."""
    # A plugin that fills another plugin's role has to declare it again, and may leave this out.
    contract = registry().roles.get(role.name, role).contract or role.contract
    return Checked(backend, contract, culprit(role, name)) if contract else backend


def culprit(role: Role[Any], name: str) -> str:
    """Such as "Face finder 'mine' (my-plugin 1.0)". A user's file comes from no plugin."""
    owner = registry().backends.owners.get(name)
    source = f" ({plugins().known[owner].source})" if owner else ""
    return f"{role.name.replace('-', ' ').capitalize()} '{name}'{source}"


class _MissingError(PrivkitError, AttributeError):
    """To `hasattr` the lack of an optional method, and to a user that of a required one."""


class Checked:
    """Stands for a backend, down to `isinstance`, `==` and whatever the contract does not name."""

    __slots__ = ("__weakref__", "__wrapped__", "_privkit_contract", "_privkit_culprit")

    def __init__(self, backend: object, contract: Mapping[str, Rule], culprit: str) -> None:
        object.__setattr__(self, "__wrapped__", backend)
        object.__setattr__(self, "_privkit_contract", contract)
        object.__setattr__(self, "_privkit_culprit", culprit)

    def __getattr__(self, name: str) -> Any:
        rule, who = self._privkit_contract.get(name), self._privkit_culprit
        if rule is None:
            return getattr(self.__wrapped__, name)
        with _blaming(who, name):
            try:
                value = getattr(self.__wrapped__, name)
            except AttributeError as error:
                raise _MissingError(f"{who} has no '{name}', which its role needs.") from error
            return _guarded(value, rule, who, name) if callable(value) else rule(value)

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self.__wrapped__, name, value)

    def __delattr__(self, name: str) -> None:
        delattr(self.__wrapped__, name)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self.__wrapped__)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.__wrapped__(*arguments, **keywords)

    def __eq__(self, other: object) -> bool:
        return bool(self.__wrapped__ == (other.__wrapped__ if type(other) is Checked else other))

    def __hash__(self) -> int:
        return hash(self.__wrapped__)

    def __dir__(self) -> list[str]:
        return dir(self.__wrapped__)

    def __repr__(self) -> str:
        return repr(self.__wrapped__)

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return Checked, (self.__wrapped__, self._privkit_contract, self._privkit_culprit)


def _guarded(method: Callable[..., Any], rule: Rule, who: str, name: str) -> Callable[..., Any]:
    def call(*arguments: Any, **keywords: Any) -> Any:
        # A backend may take more than its interface does. That goes past the rule.
        known = _parameters(rule)
        own = {key: keywords.pop(key) for key in list(keywords) if key not in known}

        def in_full(*given: Any, **named: Any) -> Any:
            return method(*given, *arguments[len(known) :], **named, **own)

        with _blaming(who, name):
            result = rule(in_full, *arguments[: len(known)], **keywords)
        return _lazily(result, who, name) if isinstance(result, Generator) else result

    return call


@cache
def _parameters(rule: Rule) -> list[str]:
    return list(inspect.signature(rule).parameters)[1:]


def _lazily(results: Iterator[Any], who: str, name: str) -> Iterator[Any]:
    with _blaming(who, name):
        yield from results


@contextmanager
def _blaming(who: str, name: str) -> Iterator[None]:
    with blamed_on(who):
        try:
            yield
        except ContractError as error:
            raise PrivkitError(f"{who} is faulty: its '{name}' {error}.") from error
