"""A stand-in for clinical data: walkers with a planted condition, and a classifier of those."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from privkit_gait.networks.classifier import Clinic
from privkit_gait.silhouettes.alignment import aligned
from privkit_gait.training.corpus import Walk
from privkit_gait.training.loop import Run, fit
from privkit_gait.walker.render import render
from privkit_gait.walker.traits import draw_scene, draw_traits, on_another_day

CLASSES = ("typical", "limp", "asymmetry")
# The trait and its range, to either side. A typical walker stays within 0.1 and 3 degrees.
_PLANTED = {"limp": ("limp", 0.3, 0.55), "asymmetry": ("side_lean", 3.5, 7.0)}
# Nearly from the front, as in Scoliosis1K, but far enough round to show the legs' swing.
_AZIMUTH = 25
_BATCH = 16
_FRAMES = 27


def patients(count: int, seed: int, frames: int = 30) -> Iterator[tuple[str, Walk]]:
    """A walk of each, with its class."""
    for number in range(count):
        rng, condition = np.random.default_rng([seed, number]), CLASSES[number % len(CLASSES)]
        traits = on_another_day(draw_traits(rng), rng)
        if condition in _PLANTED:
            trait, least, most = _PLANTED[condition]
            traits[trait] = rng.choice([-1, 1]) * rng.uniform(least, most)
        raw = render(traits, draw_scene(rng, _AZIMUTH), np.arange(frames, dtype=float), rng)
        yield condition, Walk.of(f"patient-{number}", str(_AZIMUTH), aligned(raw))


def train_classifier(corpus: Sequence[tuple[str, Walk]], run: Run) -> Clinic:
    torch.manual_seed(run.seed)
    network = Clinic(len(CLASSES))

    def loss_of(rng: np.random.Generator) -> Tensor:
        batch = [corpus[index] for index in rng.integers(len(corpus), size=_BATCH)]
        spans = (rng.integers(len(walk) - _FRAMES + 1) + np.arange(_FRAMES) for _, walk in batch)
        walks = np.stack([walk.frames(span) for (_, walk), span in zip(batch, spans, strict=True)])
        truth = torch.tensor([CLASSES.index(condition) for condition, _ in batch])
        logits = network(torch.from_numpy(walks).to(run.device))
        return functional.cross_entropy(logits, truth.to(run.device), label_smoothing=0.05)

    fit(network, loss_of, run, rate=4e-3)
    return network
