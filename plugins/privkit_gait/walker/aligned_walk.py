"""A walker's steps as a recognizer reads them."""

import numpy as np
import torch
from torch import Tensor

from privkit_gait.silhouettes.alignment import aligned
from privkit_gait.walker.render import render
from privkit_gait.walker.traits import Scene, Traits

_FRAMES = 14


def walk_of(
    traits: Traits, azimuth: float, rng: np.random.Generator, cycles: float = 0.5
) -> Tensor:
    times = np.arange(round(2 * cycles * _FRAMES)) * traits["cycle"] / (2 * _FRAMES)
    scene = Scene(azimuth, phase=rng.random(), faults=0.3)
    return torch.tensor(aligned(render(traits, scene, times, rng))).float()
