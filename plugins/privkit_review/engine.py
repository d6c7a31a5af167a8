"""privkit's calls, one file at a time, with the settings of the command line."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import privkit
from privkit import Kind, Plan, PlannedInput, PrivkitError, Progress, Protector, Result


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
