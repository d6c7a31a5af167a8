"""Which models the cloak attacks, and which only judge it. Attack and audit both ask here."""

from dataclasses import dataclass

from privkit import (
    CLOAK_DETECTOR,
    CLOAK_JUDGE,
    FACE_EMBEDDER,
    Backends,
    Detector,
    FaceEmbedder,
    ModelError,
)
from privkit_removal.cloak.options import CloakOptions


@dataclass(frozen=True)
class Ensemble:
    attacked: dict[str, Detector]
    spared: dict[str, Detector]
    """Those that are too slow for this effort."""
    missing: list[str]


def is_slow(detector: Detector) -> bool:
    return bool(getattr(detector, "is_slow", False))


def ensemble_for(options: CloakOptions, backends: Backends) -> Ensemble:
    asked = backends.each_optional(CLOAK_DETECTOR)
    present = {name: each for name, each in asked.items() if each is not None}
    if not present:
        raise ModelError(f"None of the cloak's detectors can be loaded: {', '.join(asked)}.")
    small = {name: each for name, each in present.items() if not is_slow(each)}
    attacked = small if small and options.effort == "quick" else present
    spared = {name: each for name, each in present.items() if name not in attacked}
    return Ensemble(attacked, spared, sorted(asked.keys() - present.keys()))


def judges_for(ensemble: Ensemble, backends: Backends) -> dict[str, Detector]:
    judges = {**backends.each_optional(CLOAK_JUDGE), **ensemble.spared}
    return {n: each for n, each in judges.items() if each and n not in ensemble.attacked}


def recognizer_for(options: CloakOptions, backends: Backends) -> FaceEmbedder | None:
    """The face embedder, if it is at hand and gives gradients."""
    embedder = backends.optional(FACE_EMBEDDER) if options.recipe == "robust" else None
    return embedder if hasattr(embedder, "embed_with_gradient") else None
