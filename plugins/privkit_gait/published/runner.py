"""Running an OpenGait network on walks of any length, in bounded memory."""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from privkit import Setup
from privkit_gait.published.networks import Network

# Multiples of SwinGait's window. The paper's loop, at 30 frames and an overlap, fits in one piece.
_PIECE = 150
_PIECE_WITH_GRADIENT = 48


class Runner:
    """Cuts walks into pieces, each with the context that gives the whole walk's very features."""

    def __init__(self, network: Network, width: int, setup: Setup) -> None:
        self.network, self.width = network.to(setup.device), width
        self._device, self._dtype = setup.device, setup.fast_dtype
        for layer in network.modules():
            if isinstance(layer, nn.Conv2d):
                layer.to(memory_format=torch.channels_last)

    def embeddings(self, walks: Tensor) -> Tensor:
        """(walks, 256, parts), in float32 and on the network's device."""
        spare = self.width - walks.shape[3]
        walks = functional.pad(walks.float(), (spare // 2, spare - spare // 2)).to(self._device)
        needs_gradient = walks.requires_grad and torch.is_grad_enabled()
        size = _PIECE_WITH_GRADIENT if needs_gradient else _PIECE
        starts = range(0, walks.shape[1], size)
        peaks_of = self._peaks
        if needs_gradient and len(walks) * len(starts) > 1:
            peaks_of = partial(checkpoint, self._peaks, use_reentrant=False)
        peaks = [
            torch.cat([peaks_of(walk, start, size) for start in starts]).amax(dim=0)
            for walk in walks
        ]
        return self.network.project(torch.stack(peaks))

    def _peaks(self, walk: Tensor, start: int, size: int) -> Tensor:
        first = max(0, start - self.network.reach)
        piece = walk[None, first : start + size + self.network.reach]
        with torch.autocast(self._device.type, self._dtype, enabled=self._dtype != torch.float32):
            features = self.network.features(piece)
        return features[:, :, start - first : start - first + size].amax(dim=2).float()
