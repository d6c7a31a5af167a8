"""The same few probes under each variant of the method, as in the paper's Tables II to IV."""

from collections.abc import Sequence
from dataclasses import replace

from privkit_gait.evaluation.outputs import Workshop
from privkit_gait.evaluation.results import Evaluation
from privkit_gait.evaluation.study import Study
from privkit_gait.evaluation.tree import Probe, spread
from privkit_gait.options import IOU_OF_STRENGTH

PAIRS = 30
_LOSSES = ("impersonation", "obfuscation")
_VARIANTS: dict[str, dict[str, object]] = {
    "Contour PGD": {"method": "contour"},
    "VAE only": {"method": "vae"},
    "Obfuscation only": {"impersonation": 0},
    "Full": {},
}


def ablations(probes: Sequence[Probe], workshop: Workshop, study: Study) -> dict[str, Evaluation]:
    return {name: _tried(probes, workshop, study, **own) for name, own in _VARIANTS.items()}


def strengths(probes: Sequence[Probe], workshop: Workshop, study: Study) -> dict[str, Evaluation]:
    """The paper's loop holds no IoU, so it has none."""
    recipe = "paper" if workshop.settings.get("preset") else "clean"
    if workshop.options.get("recipe", recipe) != "clean":
        return {}
    return {name: _tried(probes, workshop, study, strength=name) for name in IOU_OF_STRENGTH}


def _tried(probes: Sequence[Probe], base: Workshop, study: Study, **variant: object) -> Evaluation:
    """Without the audit, whose second attempt would swap the target and blur the comparison."""
    fixed = spread(probes, PAIRS)
    # A loss that the user switched off is part of the full method.
    kept = {k: v for k, v in base.options.items() if not (k in _LOSSES and v == 0)}
    options = {"strength": "medium", **kept, "method": "diffusion"}
    options |= {"same_target_per_subject": False, **variant}
    is_aimless = options.get("impersonation") == 0
    # The full method and its own strength share a folder, so that the work is done once.
    name = f"{options['method']}-{options['strength']}{'-aimless' * is_aimless}"
    workshop = replace(
        base.varied(name), options=options, settings={**base.settings, "audit": False}
    )
    outputs = workshop.each_alone([Probe(each.source) if is_aimless else each for each in fixed])
    if is_aimless:
        # It is still asked whether it passes for the pair's target.
        outputs = [
            replace(output, probe=Probe(output.probe.source, pair.target))
            for output, pair in zip(outputs, fixed, strict=True)
        ]
    return study.evaluate(outputs)
