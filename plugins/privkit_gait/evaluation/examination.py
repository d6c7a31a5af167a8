"""Everything that one `privkit gait evaluate` measures, in order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

import privkit
from privkit_gait.evaluation.ablations import Ablations
from privkit_gait.evaluation.attackers.trial import attack
from privkit_gait.evaluation.results import Evaluation
from privkit_gait.evaluation.scoring.gallery import Gallery
from privkit_gait.evaluation.scoring.study import Study
from privkit_gait.evaluation.scoring.usefulness import usefulness
from privkit_gait.evaluation.walks.outputs import Workshop, earlier_outputs
from privkit_gait.evaluation.walks.pairs import Output
from privkit_gait.evaluation.walks.tree import Panel, Probe, Tree, Unlabelled
from privkit_gait.roles import Classifier, Recognizer
from privkit_gait.training.loop import Run

_IOU_OF_OTHER_SETTINGS = 0.02
_FAR_FROM_ANY_TYPED_SEED = 3_141_592_654


@dataclass(frozen=True, kw_only=True)
class Examination:
    tree: Tree | Unlabelled
    judges: Mapping[str, Recognizer]
    workshop: Workshop
    protected: Path | None = None
    """Finished outputs to judge, in place of new ones."""
    classifier: Classifier | None = None
    panel: Panel | None = None
    with_ablations: bool = False
    warnings: list[str] = field(default_factory=list)

    def run(self, probes: Sequence[Probe]) -> tuple[Evaluation, Gallery, list[Output]]:
        workshop, progress = self.workshop, self.workshop.progress
        outputs = self._outputs(probes, "probes")
        gallery = Gallery(self.tree.gallery, self.judges, progress, workshop.frames)
        study = Study(gallery, progress, isinstance(self.tree, Tree), workshop.seed)
        found = study.evaluate(outputs)
        found.warnings = list(self.warnings)
        if self.classifier:
            found.classifier = usefulness(self.classifier, outputs, self.tree.root, progress)
        if self.panel:
            self._attack(self.panel, found)
        if self.with_ablations:
            ablations = Ablations(probes, workshop, study)
            found.ablations, found.strengths = ablations.methods(), ablations.strengths()
        return found, gallery, outputs

    def _outputs(self, probes: Sequence[Probe], name: str) -> list[Output]:
        if self.protected:
            return earlier_outputs(probes, self.tree.root, self.protected)
        return self.workshop.varied(name).protect(probes)

    def _attack(self, panel: Panel, found: Evaluation) -> None:
        # Attackers get whole walks and synthetic targets, as a release has them.
        whole = replace(self, workshop=replace(self.workshop, frames=None))
        workshop = whole.workshop
        released = whole._outputs([each for group in panel.groups for each in group], "release")
        hardware = privkit.choose_device(workshop.settings.get("device", "auto"))
        run = Run(workshop.seed, 0, *hardware, workshop.folder, workshop.progress)
        # Attackers do not know the release's seed, and for finished outputs nor do we.
        offset = _FAR_FROM_ANY_TYPED_SEED if self.protected else 1
        workshop = replace(workshop, seed=workshop.seed + offset)
        found.attacks = attacks = attack(panel, released, workshop, self.judges, run)
        if not np.isclose(attacks.iou, attacks.own_iou, atol=_IOU_OF_OTHER_SETTINGS):
            found.warnings.append(
                f"The release has an IoU of {attacks.iou:.2f}, and the attackers' own outputs "
                f"{attacks.own_iou:.2f}. Give the options that made it, or they are too weak."
            )
