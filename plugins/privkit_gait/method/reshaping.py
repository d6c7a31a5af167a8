"""The change that the default recipe optimizes. It is smooth in space and in time."""

from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from privkit_gait.method.ddim import Ddim
from privkit_gait.method.problem import Problem
from privkit_gait.roles import PRIOR
from privkit_gait.silhouettes.depth import REACH, depth_of

_OUTLINE_BLUR = 0.4
# A larger change has to be smoother, or legs turn lumpy.
_CHANGE_BLUR = {"low": 1.0, "medium": 1.0, "high": 1.6}
_WARP_KNOTS = (12, 8)
_WARP_GAIN = 1.0


class Reshaping:
    """One latent offset and one gentle warp, for all the frames of a stretch.

    Only the difference that the offset makes is taken from the prior, so its reconstruction
    errors cost nothing. Depths are positive in the body.
    """

    def __init__(self, problem: Problem, windows: list[slice]) -> None:
        _, height, width = problem.source.shape
        self._ddim = Ddim(problem.backends.get(PRIOR), problem.options, width)
        self._depths = blur(torch.from_numpy(depth_of(problem.coverage)), _OUTLINE_BLUR)
        self._windows, self._blur = windows, _CHANGE_BLUR[problem.options.strength]
        self._latents = [self._ddim.invert(problem.source[window]) for window in windows]
        self._at_rest = [self._ddim.generate(latents) for latents in self._latents]
        self._offset = problem.jitter(*self._latents[0].shape[1:]).requires_grad_()
        self._knots = torch.zeros(1, 2, *_WARP_KNOTS, requires_grad=True)
        identity = torch.eye(2, 3)[None]
        self._grid = functional.affine_grid(identity, [1, 1, height, width], align_corners=False)
        # The top and bottom rows stay, or aligning the result afresh would undo the warp.
        upright = torch.linspace(0, torch.pi, height).sin().clamp(0, 1 / 4) * 4
        self._reach = torch.stack([torch.ones(height) / width, upright / height], dim=1)[:, None]

    def parameters(self) -> list[Tensor]:
        return [self._offset, self._knots]

    def window(self, number: int) -> Tensor:
        return self._shaped(self._depths[self._windows[number]], self._decoded(number), 1)

    def whole(self, added: Tensor, scale: float) -> Tensor:
        return self._shaped(self._depths, added, scale)

    def added_depth(self) -> Tensor:
        """For every frame. Where windows overlap, their mean."""
        total, count = torch.zeros_like(self._depths), torch.zeros(len(self._depths), 1, 1)
        for number, window in enumerate(self._windows):
            total[window] += self._decoded(number)
            count[window] += 1
        return total / count

    def _decoded(self, number: int) -> Tensor:
        moved = self._ddim.generate(self._latents[number] + self._offset)
        return blur((moved - self._at_rest[number]) * 2 * REACH, self._blur)

    def _shaped(self, depths: Tensor, added: Tensor, scale: float) -> Tensor:
        flow = functional.interpolate(self._knots, depths.shape[1:], mode="bicubic")
        grid = self._grid + flow.permute(0, 2, 3, 1) * self._reach * (2 * _WARP_GAIN * scale)
        frames = (depths + scale * added)[None]
        return functional.grid_sample(frames, grid, padding_mode="border", align_corners=False)[0]


def blur(frames: Tensor, sigma: float) -> Tensor:
    """Gaussian. On frames this small, two matrix products are the quickest way."""
    return _gaussian(frames.shape[1], sigma) @ frames @ _gaussian(frames.shape[2], sigma).T


@cache
def _gaussian(size: int, sigma: float) -> Tensor:
    places = torch.arange(size)
    distances = (places[:, None] - places).abs() / sigma
    return torch.softmax((-(distances**2) / 2).masked_fill(distances > 4, -torch.inf), dim=1)
