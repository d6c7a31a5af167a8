"""The jobs that models do for gait. Tensors go in and come out as float32 on the CPU."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from privkit import Role, Setup
from privkit_gait import contracts

if TYPE_CHECKING:
    from torch import Tensor


class Recognizer(Protocol):
    @property
    def threshold(self) -> float | None:
        """The cosine similarity from which two walks count as one person's, if it is known."""

    def embed(self, walks: Tensor) -> Tensor:
        """From aligned (walks, frames, 64, 44) in 0-1 to unit vectors, differentiably."""


class Classifier(Protocol):
    @property
    def classes(self) -> Sequence[str]:
        """Their names, in the order of the logits."""

    def logits(self, walks: Tensor) -> Tensor:
        """From aligned (walks, frames, 64, 44) in 0-1 to (walks, classes), differentiably.

        Their softmax gives the classes' probabilities.
        """


class Prior(Protocol):
    """A latent video diffusion model. Frames are 64 high, and as wide as a multiple of 4."""

    @property
    def schedule(self) -> Mapping[str, Any]:
        """The configuration of diffusers' DDIM schedulers."""

    def encode(self, frames: Tensor) -> Tensor:
        """From (frames, 64, width) in 0-1 to latents (frames, channels, rows, columns)."""

    def decode(self, latents: Tensor, width: int) -> Tensor:
        """Back to frames, above 0.5 in the body, differentiably."""

    def noise(self, latents: Tensor, timestep: int) -> Tensor:
        """The U-Net's prediction for one clip, differentiably."""


class ViewFinder(Protocol):
    def azimuth(self, walk: Tensor) -> float:
        """For aligned (frames, 64, 44): 0 walks towards the camera, 90 to the left, 180 away."""


def _sample_walks() -> Tensor:
    import numpy as np
    import torch

    from privkit_gait.manifold import manifold
    from privkit_gait.walker.aligned_walk import walk_of

    rng = np.random.default_rng(0)
    return torch.stack([walk_of(manifold()[number], 90, rng) for number in (0, 0, 1)])


def _probe_recognizer(recognizer: Recognizer, photo: object) -> str:
    first, again, other = recognizer.embed(_sample_walks())
    return f"similarity {first @ again:.2f} for one walker, {first @ other:.2f} for two"


def _probe_classifier(classifier: Classifier, photo: object) -> str:
    chances = classifier.logits(_sample_walks()[:1])[0].softmax(dim=0)
    likeliest = classifier.classes[int(chances.argmax())]
    return f"takes a walker for '{likeliest}', at {chances.max():.0%}"


def _probe_prior(prior: Prior, photo: object) -> str:
    walk = _sample_walks()[0]
    latents = prior.encode(walk)
    prior.noise(latents, 99)
    wrong = (prior.decode(latents, walk.shape[2]) > 0.5) != walk
    return f"restores all but {wrong.sum() / walk.sum():.1%} of a walker's pixels"


def _probe_view(finder: ViewFinder, photo: object) -> str:
    return f"takes a walk at 90 degrees for {finder.azimuth(_sample_walks()[0]):.0f}"


def _file_of(kind: str) -> Callable[[Path, Mapping[str, str], Setup], Any]:
    def open_file(path: Path, settings: Mapping[str, str], setup: Setup) -> object:
        from privkit_gait.model_files import open_as

        return open_as(kind, path, settings, setup)

    return open_file


PRIOR: Role[Prior] = Role(
    "gait-prior",
    default="gait-prior",
    paper="text-to-video-ms",
    paper_is_opt_in=True,
    contract=contracts.PRIOR_CONTRACT,
    probe=_probe_prior,
    from_file=_file_of("prior"),
)
SURROGATE: Role[Recognizer] = Role(
    "gait-surrogate",
    default="gait-gei,gait-pooled,gait-residual",
    paper="deepgaitv2-gait3d,swingait-gait3d",
    paper_is_opt_in=True,
    many=True,
    contract=contracts.RECOGNIZER_CONTRACT,
    probe=_probe_recognizer,
    from_file=_file_of("recognizer"),
)
# The preset keeps this one. OpenGait's have no threshold, and an audit that picks among attempts
# must share neither weights nor architecture with the paper's judge.
AUDITOR: Role[Recognizer] = Role(
    "gait-auditor",
    default="gait-motion",
    contract=contracts.RECOGNIZER_CONTRACT,
    probe=_probe_recognizer,
    from_file=_file_of("recognizer"),
)
# It neither protects nor chooses among attempts, so nothing is fitted to it.
JUDGE: Role[Recognizer] = Role(
    "gait-judge",
    default="gait-profile",
    contract=contracts.RECOGNIZER_CONTRACT,
    probe=_probe_recognizer,
    from_file=_file_of("recognizer"),
)
DESCRIPTOR: Role[Recognizer] = Role(
    "gait-descriptor",
    default="gait-gei",
    contract=contracts.RECOGNIZER_CONTRACT,
    probe=_probe_recognizer,
    from_file=_file_of("recognizer"),
)
VIEW_FINDER: Role[ViewFinder] = Role(
    "gait-view",
    default="gait-view",
    contract=contracts.VIEW_FINDER_CONTRACT,
    probe=_probe_view,
    from_file=_file_of("view finder"),
)
CLASSIFIER: Role[Classifier] = Role(
    "gait-classifier",
    default="sconet",
    on_demand=True,
    contract=contracts.CLASSIFIER_CONTRACT,
    probe=_probe_classifier,
    from_file=_file_of("classifier"),
)
