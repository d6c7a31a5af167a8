"""From what the user asked for to an examination. Whatever is wrong is refused before the work."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

import privkit
from privkit import Progress, UsageError
from privkit_gait.evaluation.examination import Examination
from privkit_gait.evaluation.judges import SHIPPED, TAKES_PART, load_judges
from privkit_gait.evaluation.outputs import Workshop
from privkit_gait.evaluation.screening import Screen
from privkit_gait.evaluation.tree import Panel, Probe, Tree, Unlabelled
from privkit_gait.evaluation.usefulness import class_of
from privkit_gait.options import PAPER_OPTIONS, GaitOptions
from privkit_gait.published.catalogue import PAPER_JUDGE
from privkit_gait.roles import CLASSIFIER, PRIOR, SURROGATE, Classifier

_PAPER_TARGETS = ("102", "103")
_PAPER_FRAMES = 30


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

    def prepared(self, work: Path, progress: Progress) -> tuple[Examination, list[Probe]]:
        self._refuse_contradictions()
        warnings = self._follow_preset(self._tree()) if self.settings["preset"] else []
        judges = load_judges(self.judges or SHIPPED, self.settings, progress)
        tree, probes, panel = self._usable_draw(progress)
        if self.left_out:
            warnings.append(
                f"{len(self.left_out)} sequences were left out: blank, unreadable or two people."
            )
        if panel and (self.target_subjects or self.frames):
            warnings.append(
                "The attackers met whole walks with synthetic targets, as a release has them. "
                "Their figures do not speak for real targets or cut walks."
            )
        if any(name.endswith(TAKES_PART) for name in judges):
            warnings.append(
                "A judge that takes part in protecting or auditing flatters the result. Train your "
                "own with 'privkit gait train --data', on other subjects, and give it as --judge."
            )
        if not panel:
            warnings.append("Attackers who know privkit were not tried, and they do far better.")
        if self.classifier and "classifier" in self._options().hold:
            warnings.append(
                "A classifier's output was held steady, which flatters that classifier."
            )
        examination = Examination(
            tree=tree,
            judges=judges,
            workshop=Workshop(
                folder=work,
                progress=progress,
                options={name: getattr(self._options(), name) for name in self.options},
                settings=self.settings,
                seed=self.seed,
                frames=self.frames,
            ),
            protected=self.protected,
            classifier=self._classifier(probes, progress),
            panel=panel,
            with_ablations=self.ablations,
            warnings=warnings,
        )
        return examination, probes

    def described(self) -> dict[str, str]:
        """For whoever reads the result. With `protected`, privkit cannot know how it was made."""
        backends = privkit.load_backends(**self.settings)
        options = self._options().model_dump(mode="json", exclude={"target"})
        described = {
            "privkit": version("privkit"),
            "outputs": "judged as given" if self.protected else "made for this evaluation",
            "gallery": self.gallery or "every sequence",
            "targets": "real walks" if self.target or self.target_subjects else "synthetic walkers",
            "frames": self.frames or "all",
            "seed": self.seed,
            "classifier": self.classifier or "none",
            "prior": backends.name(PRIOR),
            "surrogates": ", ".join(backends.all(SURROGATE)),
            **{f"gait.{name}": value for name, value in options.items() if value not in (None, [])},
        }
        if self.protected:
            known = ("privkit", "outputs", "gallery", "seed", "classifier")
            own = {f"privkit's own runs: {k}": v for k, v in described.items() if k not in known}
            described = {key: described[key] for key in known} | (
                own if self.attackers or self.ablations else {}
            )
        return {key: str(value) for key, value in described.items()}

    def _options(self) -> GaitOptions:
        try:
            preset = PAPER_OPTIONS if self.settings["preset"] else {}
            return GaitOptions.model_validate({**preset, **self.options})
        except ValidationError as error:
            first = error.errors()[0]
            name = ".".join(map(str, ("gait", *first["loc"][:1])))
            raise UsageError(f"{name}: {first['msg']}.") from error

    def _refuse_contradictions(self) -> None:
        options, is_aimed = self._options(), self.target or self.target_subjects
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

    def _follow_preset(self, tree: Tree | Unlabelled) -> list[str]:
        """Setting 1 of Table I. Returns what keeps the run from being that."""
        backends = privkit.load_backends(**self.settings)
        is_papers = [backends.name(r) in (r.paper or "").split(",") for r in (PRIOR, SURROGATE)]
        if not any(is_papers):
            return [
                "This is the paper's loop on other models, not its Table I. "
                "That needs --accept-licence, and no --use."
            ]
        self.judges = self.judges or [PAPER_JUDGE]
        if self.protected:
            return []
        self.frames = self.frames or _PAPER_FRAMES
        options = self._options()
        can_aim = options.impersonation and not options.same_target_per_subject
        if can_aim and isinstance(tree, Tree) and set(_PAPER_TARGETS) < set(tree.subjects):
            self.target_subjects = self.target_subjects or _PAPER_TARGETS
        if all(is_papers) and (self.target_subjects or self.target):
            return []
        return ["The models or the targets are not those of the paper's Table I."]

    def _tree(self) -> Tree | Unlabelled:
        if self.gallery is None:
            return Unlabelled(self.root, self.left_out)
        return Tree(self.root, self.gallery, self.left_out)

    def _usable_draw(
        self, progress: Progress
    ) -> tuple[Tree | Unlabelled, list[Probe], Panel | None]:
        """Drawn again without what proves unusable, which spares reading every probe."""
        screen = Screen(progress)
        self.left_out = screen.unusable
        while True:
            tree, panel = self._tree(), None
            probes = self._draw(tree, np.random.default_rng(self.seed))
            sources = [each.source for each in probes]
            if self.attackers and isinstance(tree, Tree):
                panel = tree.draw_panel(np.random.default_rng(self.seed))
                sources += [*panel.to_protect, *(p.source for g in panel.groups for p in g)]
            targets = [each.target for each in probes if each.target and not self.target]
            to_read = (each.path for each in (*tree.gallery, *targets))
            if screen.passes(to_read, {each.path for each in sources}):
                return tree, probes, panel

    def _draw(self, tree: Tree | Unlabelled, rng: np.random.Generator) -> list[Probe]:
        if isinstance(tree, Unlabelled):
            return tree.draw(self.probes, rng, self.target)
        if self.target_subjects:
            return tree.draw_pairs(self.probes, self.target_subjects, rng)
        return tree.draw(self.probes, rng)

    def _classifier(self, probes: Sequence[Probe], progress: Progress) -> Classifier | None:
        if not self.classifier:
            return None
        own: Mapping[str, Any] = {**self.settings, "use": {CLASSIFIER.name: [self.classifier]}}
        classifier = privkit.load_backends(progress=progress, **own).get(CLASSIFIER)
        for probe in probes:
            class_of(probe.source, self.root, classifier.classes)
        return classifier
