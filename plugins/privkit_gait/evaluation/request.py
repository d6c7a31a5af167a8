"""What the user asked `privkit gait evaluate` for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

import privkit
from privkit import UsageError
from privkit_gait.evaluation.walks.tree import Tree, Unlabelled
from privkit_gait.options import PAPER_OPTIONS, GaitOptions


@dataclass(kw_only=True)
class Request:
    """The fields are those of the command."""

    root: Path
    gallery: str | None
    """None for data without identity labels."""
    probes: int
    judges: Sequence[str]
    target_subjects: Sequence[str]
    target: Path | None
    protected: Path | None
    classifier: str | None
    attackers: bool
    ablations: bool
    frames: int | None
    options: Mapping[str, object]
    settings: dict[str, Any]
    """For `privkit.protect`."""
    seed: int
    left_out: dict[Path, str] = field(default_factory=dict)

    def gait_options(self) -> GaitOptions:
        try:
            preset = PAPER_OPTIONS if self.settings["preset"] else {}
            return GaitOptions.model_validate({**preset, **self.options})
        except ValidationError as error:
            first = error.errors()[0]
            name = ".".join(map(str, ("gait", *first["loc"][:1])))
            raise UsageError(f"{name}: {first['msg']}.") from error

    def refuse_contradictions(self) -> None:
        options, is_aimed = self.gait_options(), self.target or self.target_subjects
        only_judges = not (self.attackers or self.ablations)
        has_recipe = self.options or self.settings["preset"]
        faults = {
            "--protected takes finished outputs, so no options to make them.": self.protected
            and (is_aimed or self.frames or (has_recipe and only_judges)),
            "Name a target with --target-subject, or with --unlabelled and --target.": (
                options.target or (self.target_subjects if self.gallery is None else self.target)
            ),
            "The attackers need identity labels, so they do not go with --unlabelled.": (
                self.attackers and self.gallery is None
            ),
            "A real target goes with neither --obfuscate-only nor --same-target-per-subject.": (
                is_aimed and (options.same_target_per_subject or not options.impersonation)
            ),
        }
        for message, is_at_fault in faults.items():
            if is_at_fault:
                raise UsageError(message)
        if self.target:
            privkit.read_sequence(self.target)

    def tree(self) -> Tree | Unlabelled:
        if self.gallery is None:
            return Unlabelled(self.root, self.left_out)
        return Tree(self.root, self.gallery, self.left_out)
