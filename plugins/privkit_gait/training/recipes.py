"""How each shipped model is made."""

import hashlib
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import nn

from privkit import PrivkitError, Progress
from privkit_gait.networks.backends import NetworkRecognizer
from privkit_gait.networks.files import ARCHITECTURES, Card, to_bytes
from privkit_gait.networks.prior import VideoPrior
from privkit_gait.networks.recognizers import GeiProjection, StripNetwork
from privkit_gait.recognition.calibration import FEWEST_SUBJECTS, calibrate
from privkit_gait.recognition.embedding import embed
from privkit_gait.training import clinic
from privkit_gait.training.corpus import Walk, walkers
from privkit_gait.training.loop import Run
from privkit_gait.training.prior import train_unet, train_vae
from privkit_gait.training.recognizers import fit_gei, train_network


@dataclass(frozen=True)
class Recipe:
    architecture: str
    steps: int
    walkers: int
    walks_each: int = 6
    frames: int = 14


RECIPES = {
    "gait-residual": Recipe("residual", 1000, 1000),
    "gait-pooled": Recipe("pooled", 2000, 1500),
    "gait-motion": Recipe("motion", 1000, 1000),
    "gait-profile": Recipe("profile", 1500, 1000),
    "gait-gei": Recipe("gei", 0, 600),
    "gait-view": Recipe("view", 0, 1200, walks_each=1, frames=28),
    "gait-prior": Recipe("prior", 1200, 400, walks_each=2, frames=28),
}
STAND_IN_CLASSIFIER = "gait-clinic"
_CLINIC = Recipe("clinic", 500, 1500)
ON_WALKERS = "synthetic walkers"
_CALIBRATION_WALKERS = 100


def train_model(name: str, own_walks: Sequence[Walk] | None, run: Run, scale: float = 1) -> bytes:
    """A model's file. `scale` shortens or lengthens the recipe, whose steps replace the run's."""
    if name == STAND_IN_CLASSIFIER:
        return _train_clinic(run, scale)
    recipe = RECIPES[name]
    # Each model has walkers of its own, so the audit's recognizer shares none with a surrogate.
    seed = zlib.crc32(f"{name}/{run.seed}".encode())
    if own_walks is None:
        count = max(40, round(recipe.walkers * scale))
        corpus: Sequence[Walk] = _rendered(
            count, seed, recipe.walks_each, recipe.frames, run.progress
        )
        held_out: Sequence[Walk] = []
        if recipe.architecture not in ("prior", "view"):
            count = max(20, round(_CALIBRATION_WALKERS * min(1, scale)))
            held_out = _rendered(count, seed + 1, 4, 42, run.progress)
    else:
        corpus, held_out = _split(own_walks, recipe, seed)
    steps = round(recipe.steps * scale)
    checkpoint = _checkpoint(run.checkpoint, corpus, seed, steps)
    network = fit_network(
        recipe.architecture, corpus, replace(run, seed=seed, steps=steps, checkpoint=checkpoint)
    )
    card = Card.model_validate(
        {
            "architecture": recipe.architecture,
            "arguments": arguments_of(network),
            "data": ON_WALKERS if own_walks is None else "the user's own sequences",
            "seed": run.seed,
            "steps": steps,
            "threshold": _threshold(network, held_out, run.device),
        }
    )
    return to_bytes(network, card)


def _train_clinic(run: Run, scale: float) -> bytes:
    seed, steps = zlib.crc32(f"clinic/{run.seed}".encode()), round(_CLINIC.steps * scale)
    corpus, count = [], max(40, round(_CLINIC.walkers * scale))
    for patient in clinic.patients(count, seed):
        corpus.append(patient)
        run.progress("Drawing walkers", len(corpus) / count)
    checkpoint = _checkpoint(run.checkpoint, [walk for _, walk in corpus], seed, steps)
    own = replace(run, seed=seed, steps=steps, checkpoint=checkpoint)
    card = Card(
        architecture="clinic",
        arguments={"outputs": len(clinic.CLASSES)},
        data=ON_WALKERS,
        seed=run.seed,
        steps=steps,
        classes=list(clinic.CLASSES),
    )
    return to_bytes(clinic.train_classifier(corpus, own), card)


def arguments_of(network: nn.Module) -> dict[str, int]:
    return {"outputs": network.linear.out_features} if isinstance(network, GeiProjection) else {}


def fit_network(architecture: str, corpus: Sequence[Walk], run: Run) -> nn.Module:
    if architecture in ("gei", "view"):
        return fit_gei(corpus, run.seed, of_views=architecture == "view").to(run.device)
    torch.manual_seed(run.seed)
    network = ARCHITECTURES[architecture]()
    if isinstance(network, VideoPrior):
        train_vae(network.vae, corpus, run)
        second = run.checkpoint.with_name(f"{run.checkpoint.stem}-unet.pt")
        train_unet(network.unet, network.vae, corpus, replace(run, checkpoint=second))
    elif isinstance(network, StripNetwork):
        train_network(network, corpus, run)
    return network


def _rendered(count: int, seed: int, walks: int, frames: int, progress: Progress) -> list[Walk]:
    corpus = []
    for walk in walkers(count, seed, walks=walks, frames=frames):
        corpus.append(walk)
        progress("Drawing walkers", len(corpus) / (count * walks))
    return corpus


def _split(
    walks: Sequence[Walk], recipe: Recipe, seed: int
) -> tuple[Sequence[Walk], Sequence[Walk]]:
    """A threshold set on the training subjects would be too lenient."""
    if recipe.architecture == "prior":
        return walks, []
    subjects, counts = np.unique([walk.subject for walk in walks], return_counts=True)
    usable = np.random.default_rng(seed).permutation(subjects[counts > 1])
    if len(usable) < 2 * FEWEST_SUBJECTS:
        raise PrivkitError(
            f"A recognizer needs {2 * FEWEST_SUBJECTS} subjects with two sequences or more, "
            f"each in a folder of their own. This tree has {len(usable)}."
        )
    apart = set(usable[: max(FEWEST_SUBJECTS, len(usable) // 5)])
    return [w for w in walks if w.subject not in apart], [w for w in walks if w.subject in apart]


def _checkpoint(base: Path, corpus: Sequence[Walk], seed: int, steps: int) -> Path:
    """Named for the data and the settings, so that only the same job resumes from it."""
    digest = hashlib.sha256(f"{seed}/{steps}".encode())
    for walk in corpus:
        digest.update(walk.packed.tobytes())
    return base.with_name(f"{base.stem}-{digest.hexdigest()[:12]}.pt")


def _threshold(network: nn.Module, walks: Sequence[Walk], device: torch.device) -> float | None:
    if not walks:
        return None
    recognizer = NetworkRecognizer(network, device)
    embeddings = np.stack([embed(recognizer, walk.frames()) for walk in walks])
    calibration = calibrate(embeddings, [walk.subject for walk in walks])
    return round(calibration.threshold, 4) if calibration else None
