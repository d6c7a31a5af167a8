"""The same few probes under each variant of the method, as in the paper's Tables II to IV."""

from collections.abc import Sequence
from dataclasses import replace

from privkit_gait.evaluation.results import Evaluation
from privkit_gait.evaluation.scoring.study import Study
from privkit_gait.evaluation.walks.outputs import Workshop
from privkit_gait.evaluation.walks.pairs import Output
from privkit_gait.evaluation.walks.tree import Probe, spread
from privkit_gait.options import IOU_OF_STRENGTH

PAIRS = 30
_LOSSES = ("impersonation", "obfuscation")
_VARIANTS: dict[str, dict[str, object]] = {
    "Contour PGD": {"method": "contour"},
    "VAE only": {"method": "vae"},
    "Obfuscation only": {"impersonation": 0},
    "Full": {},
}


class Ablations:
    def __init__(self, probes: Sequence[Probe], workshop: Workshop, study: Study) -> None:
        self._probes, self._workshop, self._study = spread(probes, PAIRS), workshop, study
        self._judged: dict[str, Evaluation] = {}

    def methods(self) -> dict[str, Evaluation]:
        return {name: self._tried(**own) for name, own in _VARIANTS.items()}

    def strengths(self) -> dict[str, Evaluation]:
        """The paper's loop holds no IoU, so it has none."""
        recipe = "paper" if self._workshop.settings.get("preset") else "clean"
        if self._workshop.options.get("recipe", recipe) != "clean":
            return {}
        return {name: self._tried(strength=name) for name in IOU_OF_STRENGTH}

    def _tried(self, **variant: object) -> Evaluation:
        # A loss that the user switched off is part of the full method.
        kept = {k: v for k, v in self._workshop.options.items() if not (k in _LOSSES and v == 0)}
        options = {"strength": "medium", **kept, "method": "diffusion"}
        options |= {"same_target_per_subject": False, **variant}
        is_aimless = options.get("impersonation") == 0
        # The full method and its own strength share a name, so that the work is done once.
        name = f"{options['method']}-{options['strength']}{'-aimless' * is_aimless}"
        if name not in self._judged:
            self._judged[name] = self._study.evaluate(self._outputs(name, options, is_aimless))
        return self._judged[name]

    def _outputs(self, name: str, options: dict[str, object], is_aimless: bool) -> list[Output]:
        """Without the audit, whose second attempt would swap the target and blur the comparison."""
        settings = {**self._workshop.settings, "audit": False}
        workshop = replace(self._workshop.varied(name), options=options, settings=settings)
        if not is_aimless:
            return workshop.each_alone(self._probes)
        outputs = workshop.each_alone([Probe(each.source) for each in self._probes])
        # It is still asked whether it passes for the pair's target.
        return [
            replace(output, probe=Probe(output.probe.source, pair.target))
            for output, pair in zip(outputs, self._probes, strict=True)
        ]
