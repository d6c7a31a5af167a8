"""From a request to an examination. Whatever is wrong is refused before the work."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import privkit
from privkit import Progress
from privkit_gait.evaluation.draw import usable_draw
from privkit_gait.evaluation.examination import Examination
from privkit_gait.evaluation.paper_preset import follow_preset
from privkit_gait.evaluation.request import Request
from privkit_gait.evaluation.scoring.judges import SHIPPED, TAKES_PART, load_judges
from privkit_gait.evaluation.scoring.usefulness import class_of
from privkit_gait.evaluation.walks.outputs import Workshop
from privkit_gait.evaluation.walks.tree import Probe
from privkit_gait.roles import CLASSIFIER, Classifier


def prepared(request: Request, work: Path, progress: Progress) -> tuple[Examination, list[Probe]]:
    request.refuse_contradictions()
    warnings = follow_preset(request, request.tree()) if request.settings["preset"] else []
    judges = load_judges(request.judges or SHIPPED, request.settings, progress)
    tree, probes, panel = usable_draw(request, progress)
    if request.left_out:
        warnings.append(
            f"{len(request.left_out)} sequences were left out: blank, unreadable or two people."
        )
    if panel and (request.target_subjects or request.frames):
        warnings.append(
            "The attackers met whole walks with synthetic targets, as a release has them. "
            "Their figures do not speak for real targets or cut walks."
        )
    if any(name.endswith(TAKES_PART) for name in judges):
        warnings.append(
            "A judge that helped to make or check the walks flatters the result. Train your "
            "own with 'privkit gait train --data', on other subjects, and give it as --judge."
        )
    if not panel:
        warnings.append("Attackers who know privkit were not tried, and they do far better.")
    if request.classifier and "classifier" in request.gait_options().hold:
        warnings.append("A classifier's output was held steady, which flatters that classifier.")
    examination = Examination(
        tree=tree,
        judges=judges,
        workshop=Workshop(
            folder=work,
            progress=progress,
            options={name: getattr(request.gait_options(), name) for name in request.options},
            settings=request.settings,
            seed=request.seed,
            frames=request.frames,
        ),
        protected=request.protected,
        classifier=_classifier(request, probes, progress),
        panel=panel,
        with_ablations=request.ablations,
        warnings=warnings,
    )
    return examination, probes


def _classifier(request: Request, probes: Sequence[Probe], progress: Progress) -> Classifier | None:
    if not request.classifier:
        return None
    own: Mapping[str, Any] = {**request.settings, "use": {CLASSIFIER.name: [request.classifier]}}
    classifier = privkit.load_backends(progress=progress, **own).get(CLASSIFIER)
    for probe in probes:
        class_of(probe.source, request.root, classifier.classes)
    return classifier
