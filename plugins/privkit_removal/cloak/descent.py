"""The noise as it takes shape, one signed step at a time."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from privkit_removal.cloak import views
from privkit_removal.cloak.opponents import Opponent
from privkit_removal.cloak.problem import Problem, Solution
from privkit_removal.cloak.visibility import Allowance

MARGIN = 0.5
"""In log-odds below a model's threshold."""

_MOMENTUM = 0.75
# Coarser noise outlasts shrinking, and carries over better to other models.
_GRADIENT_SIGMA = 1.0
# Shares of each pixel's allowance: the first step, the smallest, and the steps to halve the gap.
_FIRST_STEP, _LAST_STEP, _STEP_HALF_LIFE = 0.5, 0.2, 10
_SLOW_WEIGHT, _BEATEN_WEIGHT = 3.0, 0.25
# Blotches of colour show far more than the same change of brightness.
_COLOUR_SHARE = 0.45

Turn = tuple[Sequence[Opponent], float | None]
"""Some opponents, and the scale of the uncropped upload that they see. None for a random one."""


class Descent:
    def __init__(
        self, problem: Problem, budget: int, rng: np.random.Generator, start: Solution | None
    ) -> None:
        self._problem, self._budget, self._rng = problem, budget, rng
        self._allowance = Allowance(problem.pixels, problem.targets.chosen, problem.faces)
        self.noise = start.noise if start else torch.zeros_like(problem.image)
        self.pressure = start.pressure if start else 0.0
        self.steps = 0
        # Long strides would throw away what was carried over.
        self._head_start = _STEP_HALF_LIFE if start else 0
        self._momentum = torch.zeros_like(self.noise)

    def step(self, first: Turn, *others: Turn) -> float:
        """Gives how far over its threshold any detector of the first turn was."""
        gradient, worst = self._gradient(*first)
        gradient = sum((self._gradient(*each)[0] for each in others if each[0]), gradient)
        self._momentum = torch.lerp(
            views.smooth(gradient, _GRADIENT_SIGMA), self._momentum, _MOMENTUM
        )
        levels = torch.from_numpy(self._allowance.levels(self._budget, self.pressure))
        limit = levels * self._problem.changeable / 255
        halvings = (self._head_start + self.steps) / _STEP_HALF_LIFE
        stride = _LAST_STEP + (_FIRST_STEP - _LAST_STEP) * 0.5**halvings
        noise = self.noise - stride * limit * self._momentum.sign()
        light, colour_limit = (
            noise.mean(1, keepdim=True),
            limit * _COLOUR_SHARE * (1 + self.pressure),
        )
        self.noise = (light + (noise - light).clamp(-colour_limit, colour_limit)).clamp(
            -limit, limit
        )
        self.steps += 1
        return worst

    @torch.enable_grad()
    def _gradient(self, opponents: Sequence[Opponent], scale: float | None) -> tuple[Tensor, float]:
        image, rng = (self._problem.image + self.noise).clamp(0, 1).requires_grad_(), self._rng
        view = views.uploaded(image, scale, rng) if scale else views.at_random(image, rng)
        seen = views.View(view.image.detach().requires_grad_(), view.part)
        total, worst = torch.zeros_like(seen.image), -np.inf
        for opponent in opponents:
            if outcome := opponent.loss(seen, None if scale else rng):
                (gradient,) = torch.autograd.grad(outcome[0], seen.image)
                # Gradients differ in scale, so each model gets an equal say until it is beaten.
                weight = 1 if outcome[1] > -4 * MARGIN else _BEATEN_WEIGHT
                weight *= _SLOW_WEIGHT if opponent.is_slow else 1
                total += weight * gradient / gradient.square().mean().sqrt().clamp(min=1e-30)
                worst = max(worst, outcome[1])
        (gradient,) = torch.autograd.grad(view.image, image, total)
        return gradient, worst
