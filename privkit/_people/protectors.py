"""The protectors of one input, each built once, with the options that the user gave."""

from collections.abc import Mapping

from pydantic import ValidationError

from privkit._plugins.registry import registry
from privkit._types.backend import Backends
from privkit._types.clip import Kind
from privkit._types.errors import UsageError, blamed_on, unknown
from privkit._types.protector import Options, Protector
from privkit._types.settings import Settings


class Protectors:
    def __init__(
        self, settings: Settings, extra: Mapping[str, type[Protector]], kind: Kind | None = None
    ) -> None:
        """`extra` are known besides the installed ones. Without `kind`, none is prepared."""
        self._settings, self._extra, self._kind = settings, extra, kind
        self._built: dict[str, Protector] = {}
        self._fetched: set[str] = set()

    @property
    def names(self) -> set[str]:
        return {*self._extra, *registry().protectors}

    def __getitem__(self, name: str) -> Protector:
        if name not in self._built:
            options = self.options(name)
            with blamed_on(f"Protector '{name}'"):
                self._keep(name, self._class_of(name)(options))
        return self._built[name]

    def options(self, name: str) -> Options:
        """As they were given, without building the protector."""
        protector = self._class_of(name)
        preset = protector.paper_options if self._settings.preset == "paper" else {}
        given = self._settings.options.get(name, {})
        values = {**preset, **{key.replace("-", "_"): value for key, value in given.items()}}
        return _validate(protector, values)

    def _class_of(self, name: str) -> type[Protector]:
        return self._extra.get(name) or registry().protectors[name]

    def for_input(self, kind: Kind) -> "Protectors":
        """Those that were built to check the request go to the first input, and to no other."""
        own = Protectors(self._settings, self._extra, kind)
        while self._built:
            name, protector = self._built.popitem()
            with blamed_on(f"Protector '{name}'"):
                own._keep(name, protector)
        return own

    def fetch_models(self, name: str, backends: Backends) -> None:
        if name not in self._fetched:
            self._fetched.add(name)
            with blamed_on(f"Protector '{name}'"):
                self[name].fetch_models(backends)

    def _keep(self, name: str, protector: Protector) -> None:
        if self._kind:
            protector.prepare_for(self._kind)
        self._built[name] = protector


def require_kind(protector: Protector, kind: Kind) -> None:
    if kind not in protector.kinds:
        kinds = " and ".join(sorted(protector.kinds))
        raise UsageError(
            f"'{protector.name}' takes {kinds} input, not {kind}. "
            "'privkit --help' shows the command for each kind."
        )


def _validate(protector: type[Protector], values: Mapping[str, object]) -> Options:
    for key in values:
        if key not in protector.Options.model_fields:
            raise unknown(f"{protector.name} option", key, protector.Options.model_fields)
    try:
        return protector.Options.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        option = ".".join(map(str, [protector.name, *problem["loc"][:1]]))
        message = problem["msg"].removeprefix("Value error, ")
        raise UsageError(f"{option} cannot be {problem['input']!r}: {message}.") from error
