"""How far the outputs lie from their sources as a whole, in one network's features."""

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from privkit_gait.evaluation.walks.pairs import middle_frames
from privkit_gait.roles import Recognizer
from privkit_gait.silhouettes.alignment import Floats, Masks

_SAMPLES_OF_A_WALK = 8
_LENGTHS = {"frames": 1, "clips": 12}


class Frechet:
    """Not FID or FVD, whose Inception and I3D features know nothing of silhouettes."""

    def __init__(self, name: str, network: Recognizer) -> None:
        self._name, self._network = name, network
        self._features: dict[str, list[Floats]] = {kind: [] for kind in _LENGTHS}

    @torch.no_grad()
    def add(self, before: Masks, after: Masks) -> None:
        for kind, length in _LENGTHS.items():
            sides = [self._network.embed(_samples(walk, length)) for walk in (before, after)]
            self._features[kind].append(torch.stack(sides).numpy())

    def distances(self) -> dict[str, float]:
        return {
            f"Fréchet distance of {kind}, in {self._name}'s features": frechet_distance(
                *np.concatenate(features, axis=1)
            )
            for kind, features in self._features.items()
        }


def _samples(walk: Masks, length: int) -> torch.Tensor:
    windows = sliding_window_view(middle_frames(walk, max(length, len(walk))), length, axis=0)
    starts = np.linspace(0, len(windows) - 1, _SAMPLES_OF_A_WALK).round().astype(int)
    return torch.tensor(np.moveaxis(windows[starts], -1, 1)).float()


def frechet_distance(first: Floats, second: Floats) -> float:
    """Between Gaussians fitted to the rows. It is exact even for fewer rows than columns."""
    shift = first.mean(axis=0) - second.mean(axis=0)
    a, b = _root_of_covariance(first), _root_of_covariance(second)
    spread = np.sum(a**2) + np.sum(b**2) - 2 * np.linalg.norm(a @ b.T, "nuc")
    return max(0.0, float(shift @ shift + spread))


def _root_of_covariance(rows: Floats) -> NDArray[np.float64]:
    scaled = (rows - rows.mean(axis=0, dtype=float)) / np.sqrt(len(rows) - 1)
    return np.asarray(np.linalg.qr(scaled, mode="r"))
