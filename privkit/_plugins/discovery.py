"""Loads plugins so that a broken one costs a warning and nothing else."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

import pluggy

from privkit._plugins import hooks
from privkit._types.errors import PrivkitError, describe

log = logging.getLogger("privkit")

CORE = "privkit"


@dataclass
class Plugin:
    name: str
    source: str
    """Its distribution and version."""
    problems: list[str]
    doubts: list[str] = field(default_factory=list)
    """What looks like a mistake, though nothing was left out for it."""


class Plugins:
    """The plugins in order of precedence: when two take one name, the earlier keeps it."""

    def __init__(self) -> None:
        self.known: dict[str, Plugin] = {}
        self.revision = 0
        """Changes whenever the set of plugins does."""
        self._manager = pluggy.PluginManager("privkit")
        self._manager.add_hookspecs(hooks)

    def add(self, name: str, source: str, load: Callable[[], object]) -> None:
        if name in self.known:
            name = f"{name} ({source})"
        self.known[name] = Plugin(name, source, [])
        self.revision += 1
        with self._isolated(name):
            plugin = load()
            self._manager.register(plugin, name)
            self._manager.check_pending()
            if not self._manager.get_hookcallers(plugin):
                raise PrivkitError("it has no function marked with @privkit.hookimpl.")

    def remove(self, name: str) -> None:
        self._unregister(name)
        del self.known[name]
        self.revision += 1

    def collect(self, hook: str) -> Iterator[tuple[str, tuple[Any, ...]]]:
        """Each plugin's name with the arguments of each of its `register` calls."""
        for implementation in getattr(self._manager.hook, hook).get_hookimpls():
            for arguments in self._call(implementation):
                yield implementation.plugin_name, arguments

    def is_working(self, name: str) -> bool:
        return self._manager.has_plugin(name)

    def warn(self, name: str, problem: str, *, is_doubt: bool = False) -> None:
        plugin = self.known[name]
        told = plugin.doubts if is_doubt else plugin.problems
        if problem not in told:
            told.append(problem)
            log.warning("Plugin '%s' (%s) %s", name, plugin.source, problem)

    def _call(self, implementation: pluggy.HookImpl) -> list[tuple[Any, ...]]:
        calls: list[tuple[Any, ...]] = []
        with self._isolated(implementation.plugin_name):
            implementation.function(lambda *arguments: calls.append(arguments))
            return calls
        return []

    @contextmanager
    def _isolated(self, name: str) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            self._unregister(name)
            self.warn(name, f"failed to load and is left out: {describe(error)}")

    def _unregister(self, name: str) -> None:
        if self.is_working(name):
            self._manager.unregister(name=name)


def _precedence(entry: EntryPoint) -> tuple[bool, str, str]:
    distribution = entry.dist.name if entry.dist else ""
    return distribution != CORE, distribution, entry.name


@cache
def plugins() -> Plugins:
    found = Plugins()
    for entry in sorted(entry_points(group="privkit"), key=_precedence):
        source = f"{entry.dist.name} {entry.dist.version}" if entry.dist else entry.module
        found.add(entry.name, source, entry.load)
    return found
