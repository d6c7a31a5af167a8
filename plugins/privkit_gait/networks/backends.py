"""Our networks in the roles' terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from privkit_gait.networks.files import load
from privkit_gait.networks.layers import freeze
from privkit_gait.networks.prior import SCHEDULE, VideoPrior
from privkit_gait.networks.recognizers import GeiProjection


@dataclass(frozen=True, eq=False)
class NetworkRecognizer:
    network: nn.Module
    device: torch.device
    threshold: float | None = None

    def embed(self, walks: Tensor) -> Tensor:
        return self.network(walks.to(self.device)).cpu()  # type: ignore[no-any-return]


@dataclass(frozen=True, eq=False)
class NetworkClassifier:
    network: nn.Module
    device: torch.device
    classes: Sequence[str]

    def logits(self, walks: Tensor) -> Tensor:
        return self.network(walks.to(self.device)).cpu()  # type: ignore[no-any-return]


@dataclass(frozen=True, eq=False)
class NetworkPrior:
    network: VideoPrior
    device: torch.device
    schedule = SCHEDULE

    def encode(self, frames: Tensor) -> Tensor:
        return self.network.vae.posterior(frames.to(self.device))[0].cpu()

    def decode(self, latents: Tensor, width: int) -> Tensor:
        return self.network.vae.decode(latents.to(self.device)).cpu()

    def noise(self, latents: Tensor, timestep: int) -> Tensor:
        timesteps = torch.tensor([timestep], device=self.device)
        return self.network.unet(latents[None].to(self.device), timesteps)[0].cpu()  # type: ignore[no-any-return]


@dataclass(frozen=True, eq=False)
class LinearViewFinder:
    network: GeiProjection
    device: torch.device

    def azimuth(self, walk: Tensor) -> float:
        (scores,) = self.network.scores(walk[None].to(self.device))
        return int(scores.argmax()) * 360 / len(scores)


def load_backend(
    path: Path, device: torch.device, dtype: torch.dtype
) -> NetworkRecognizer | NetworkClassifier | NetworkPrior | LinearViewFinder:
    network, card = load(path)
    freeze(network, device, dtype)
    if isinstance(network, VideoPrior):
        return NetworkPrior(network, device)
    if card.classes:
        return NetworkClassifier(network, device, card.classes)
    if isinstance(network, GeiProjection) and card.architecture == "view":
        return LinearViewFinder(network, device)
    return NetworkRecognizer(network, device, card.threshold)
