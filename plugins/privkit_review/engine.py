"""privkit's calls, one file at a time, with the settings of the command line."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import privkit
from privkit import Kind, Plan, PlannedInput, PrivkitError, Progress, Protector, Result, UsageError


@dataclass(frozen=True, kw_only=True)
class Engine:
    models: Mapping[str, Any]
    """The keywords that searching and protecting share."""
    options: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
    keep_audio: bool = False
    allow_empty: bool = False
    force: bool = False

    def check(self) -> None:
        """A misspelt backend would otherwise fail every file, one by one."""
        privkit.load_backends(**self.models)

    def protectors(self, kind: Kind) -> list[Protector]:
        return privkit.list_protectors(kind, options=self.options, preset=self.models.get("preset"))

    def search(self, source: Path, progress: Progress) -> PlannedInput:
        found = privkit.find_people(source, progress=progress, **self.models)
        for reason in found.failed.values():
            raise PrivkitError(reason)
        return found.inputs[0]

    def protect(
        self, source: Path, output: Path, plan: Plan, progress: Progress, *, allow_empty: bool
    ) -> Result:
        (result,) = privkit.protect(
            source,
            output,
            plan=plan,
            progress=progress,
            options=self.options,
            keep_audio=self.keep_audio,
            allow_empty=self.allow_empty or allow_empty,
            force=self.force,
            **self.models,
        ).results
        return result


def parse_use(arguments: Iterable[str]) -> dict[str, list[str]]:
    named: dict[str, list[str]] = {}
    for argument in arguments:
        role, _, names = (part.strip() for part in argument.partition("="))
        if not (role and names):
            raise UsageError(f"--use takes ROLE=BACKEND, such as detector=detr, not '{argument}'.")
        named.setdefault(role.lower(), []).extend(names.split(","))
    return named


def parse_options(arguments: Iterable[str]) -> dict[str, dict[str, object]]:
    options: dict[str, dict[str, object]] = {}
    for argument in arguments:
        key, _, value = (part.strip() for part in argument.partition("="))
        protector, _, option = key.lower().partition(".")
        if not (protector and option and value):
            raise UsageError(
                f"--set takes PROTECTOR.OPTION=VALUE, such as redact.style=blur, not '{argument}'."
            )
        first = options.setdefault(protector, {}).setdefault(option.replace("-", "_"), value)
        if first != value:
            raise UsageError(f"{key} is given twice, as '{first}' and as '{value}'.")
    return options
