"""The face restorer GFPGAN 1.4, through spandrel."""

from pathlib import Path
from typing import Any

import torch

from privkit import Face, Pixels, Setup
from privkit_face.alignment import similarity, warp
from privkit_face.published.loading import import_extra, wrong_weights
from privkit_face.published.paste import paste_back

_KIND = "GFPGAN 1.4"
_SIDE = 512
_TEMPLATE = (
    (192.98, 239.95),
    (318.90, 240.19),
    (256.63, 314.02),
    (201.26, 371.41),
    (313.09, 371.15),
)
_BORDER_RGB = (132, 133, 135)


class Gfpgan:
    def __init__(self, weights: Path, setup: Setup) -> None:
        self._device = setup.device
        self._network = _load_network(weights).eval().to(self._device)

    @torch.inference_mode()
    def restore(self, pixels: Pixels, face: Face) -> Pixels:
        matrix = similarity(face.landmarks, _TEMPLATE)
        square = torch.from_numpy(warp(pixels, matrix, _SIDE, _BORDER_RGB))
        # The network fails on a tensor whose channels are last in memory.
        image = square.permute(2, 0, 1)[None].contiguous().to(self._device) / 127.5 - 1
        restored = self._network(image, return_rgb=False, randomize_noise=False)[0]
        levels = ((restored[0].permute(1, 2, 0) + 1) * 127.5).round().clamp(0, 255)
        return paste_back(pixels, levels.byte().contiguous().cpu().numpy(), matrix)


def _load_network(weights: Path) -> Any:
    """The bare network, as spandrel's wrapper draws random noise and cuts off the range at 0."""
    architecture = import_extra("spandrel.architectures.GFPGAN", weights).GFPGANArch()
    try:
        checkpoint = torch.load(weights, map_location="cpu", weights_only=True)
    except Exception as error:
        cause = "it is cut short, damaged, or not a PyTorch file that holds only weights"
        raise wrong_weights(weights, _KIND, cause) from error
    state = checkpoint.get("params_ema") if isinstance(checkpoint, dict) else None
    if not isinstance(state, dict):
        raise wrong_weights(weights, _KIND, "it has no weights under 'params_ema'")
    if not architecture.detect(state):
        raise wrong_weights(weights, _KIND, "its weights are for another architecture")
    try:
        return architecture.load(state).model
    except RuntimeError as error:
        raise wrong_weights(weights, _KIND, "its weights are for another version") from error
