"""privkit's calls, one file at a time, with the settings of the command line."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import privkit
from privkit import (
    Kind,
    Pixels,
    Plan,
    PlannedInput,
    PrivkitError,
    Progress,
    Protector,
    Readiness,
    Result,
)


@dataclass(frozen=True)
class Job:
    inputs: Sequence[Path]
    output: str | None
    sources: Sequence[Path]
    plan: Plan


@dataclass(frozen=True, kw_only=True)
class Engine:
    models: Mapping[str, Any]
    """The keywords that searching and protecting share."""
    options: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
    saving: Mapping[str, Any] = field(default_factory=dict)
    """Further keywords for protecting, such as `keep_audio`."""
    allow_empty: bool = False
    force: bool = False

    def check(self) -> None:
        """A misspelt backend would otherwise fail every file, one by one."""
        privkit.load_backends(**self.models)

    def protectors(self, kind: Kind) -> list[Protector]:
        return privkit.list_protectors(kind, options=self.options, preset=self.models.get("preset"))

    def readiness(self, choice: str, kind: Kind) -> Readiness:
        return privkit.readiness(choice, kind, options=self.options, **self.models)

    def search(self, source: Path, progress: Progress) -> PlannedInput:
        found = privkit.find_people(source, progress=progress, **self.models)
        for reason in found.failed.values():
            raise PrivkitError(reason)
        return found.inputs[0]

    def protect(self, job: Job, *, allow_empty: bool, **keywords: Any) -> list[Result]:
        """As some files of the whole command, so that they are treated as `privkit apply` would."""
        return privkit.protect(
            job.inputs,
            job.output,
            only=job.sources,
            plan=job.plan,
            options=self.options,
            allow_empty=self.allow_empty or allow_empty,
            force=self.force,
            **keywords,
            **self.saving,
            **self.models,
        ).results

    def finished(self, job: Job) -> Result | None:
        """What an earlier review or command saved with these very choices."""
        for allow_empty in (False, True):
            for result in self.protect(job, allow_empty=allow_empty, finished_only=True):
                if result.output:
                    return result
        return None

    def preview(
        self, pixels: Pixels, entry: PlannedInput, progress: Progress, *, is_of_video: bool
    ) -> Pixels:
        options = {name: dict(values) for name, values in self.options.items()}
        if is_of_video:
            options.setdefault("redact", {}).setdefault("shape", "rounded")
        settings: Mapping[str, Any] = {**self.models, "look_every": 1, "options": options}
        result, _ = privkit.protect_array(
            pixels, entry=entry, audit=False, allow_empty=True, progress=progress, **settings
        )
        return pixels if result is None else result
