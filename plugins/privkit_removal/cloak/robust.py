"""The default attack, which is made to survive resizing and JPEG."""

import time

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torchvision.transforms.functional import gaussian_blur, rgb_to_grayscale

from privkit import Progress
from privkit_removal.cloak.options import CloakOptions
from privkit_removal.cloak.problem import Problem, Solution, log_odds, to_pixels, to_tensor
from privkit_removal.cloak.upload import jpeg
from privkit_removal.cloak.visibility import masking, nearness

_QUALITIES = (65, 86)
_SCALES = (0.5, 1.0)
_MOMENTUM = 0.7
_GRADIENT_SIGMA = 1.0
# Shares of each pixel's allowance: the first step, the smallest, and the steps to halve the gap.
_FIRST_STEP, _LAST_STEP, _STEP_HALF_LIFE = 0.6, 0.15, 8

# Shares of the budget that smooth areas get, far from the people and on them.
_FAR_FLOOR, _NEAR_FLOOR = 0.15, 0.5
# A photo that resists gets more of the budget, bit by bit, between these steps.
_PRESSURE_FROM, _FULL_PRESSURE_AT = 12, 48
# At a budget of 8 this holds the PSNR above 31 dB.
_MAX_RMS_SHARE = 0.85

# In log-odds below a detector's threshold.
_MARGIN = 1.0
# Noise from the last frame is tested just once, so it must be further below.
_CARRIED_MARGIN = 1.5
# The older a reading of one upload size, the less it is trusted: this much for each step.
_STALENESS = 0.7


def robust_attack(
    problem: Problem,
    options: CloakOptions,
    rng: np.random.Generator,
    progress: Progress,
    start: Solution | None = None,
) -> Solution:
    if start and options.early_stop:
        carried = problem.render(start.noise, options.budget)
        if problem.is_hidden(carried, _CARRIED_MARGIN):
            return start
    hiding = torch.from_numpy(masking(problem.pixels))
    near = torch.from_numpy(nearness(problem.targets.chosen, *hiding.shape))
    momentum = torch.zeros_like(problem.image)
    noise, effort = (start.noise, start.effort) if start else (torch.zeros_like(momentum), 0)
    # Long strides would throw away what was carried over.
    head_start = _STEP_HALF_LIFE if start else 0
    readings = dict.fromkeys(_SCALES, np.inf)
    for step in range(options.steps):
        progress("Cloaking", None if options.early_stop else step / options.steps)
        # The step goes to whichever size of upload shows the people most.
        scale = max(_SCALES, key=readings.__getitem__)
        zoom = 1 + rng.uniform(-options.zoom, options.zoom)
        gradient, excess = _descent(problem, noise, scale, int(rng.integers(*_QUALITIES)), zoom)

        # Each simulated upload is new to the noise, so it also tests the noise for free.
        readings = {each: old + _STALENESS for each, old in readings.items()} | {scale: excess}
        if options.early_stop and max(readings.values()) < -_MARGIN:
            if problem.is_hidden(problem.render(noise, options.budget), _MARGIN):
                break
            readings = dict.fromkeys(_SCALES, np.inf)

        effort = max(effort, step)
        limit = _allowance(hiding, near, effort) * problem.changeable * options.budget / 255
        halvings = (head_start + step) / _STEP_HALF_LIFE
        stride = _LAST_STEP + (_FIRST_STEP - _LAST_STEP) * 0.5**halvings
        momentum = torch.lerp(gradient, momentum, _MOMENTUM)
        noise = (noise - stride * limit * momentum.sign()).clamp(-limit, limit)
    return Solution(noise, effort)


def seconds_per_step(problem: Problem) -> float:
    began = time.perf_counter()
    _descent(problem, torch.zeros_like(problem.image), 1, _QUALITIES[0], 1)
    return time.perf_counter() - began


def _allowance(hiding: Tensor, near: Tensor, step: int) -> Tensor:
    """Each pixel's share of the budget."""
    pressure = float(np.interp(step, [_PRESSURE_FROM, _FULL_PRESSURE_AT], [0, 1]))
    near_floor = _NEAR_FLOOR + (1 - _NEAR_FLOOR) * pressure
    far_floor = _FAR_FLOOR + (_NEAR_FLOOR - _FAR_FLOOR) * pressure
    floor = far_floor + (near_floor - far_floor) * near
    share: Tensor = floor + (1 - floor) * hiding
    return share * min(1, _MAX_RMS_SHARE / float(share.square().mean().sqrt()))


@torch.enable_grad()
def _descent(
    problem: Problem, noise: Tensor, scale: float, quality: int, zoom: float
) -> tuple[Tensor, float]:
    """The gradient for one simulated upload, and how far over its threshold any detector is."""
    noise = noise.detach().requires_grad_()
    uploaded = _simulate_upload((problem.image + noise).clamp(0, 1), scale, quality)
    total, worst = torch.zeros_like(noise), -np.inf
    for detector in problem.detectors:
        excess = problem.logits(detector, uploaded, zoom) - log_odds(detector.threshold)
        if not len(excess):
            continue
        loss = functional.softplus(excess + _MARGIN).sum()
        (gradient,) = torch.autograd.grad(loss, noise, retain_graph=True)
        gradient = _smooth(gradient, _GRADIENT_SIGMA)
        # Detectors' gradients differ in scale, so each gets an equal say until it is beaten.
        highest = float(excess.detach().max())
        weight = 1 if highest > -2 * _MARGIN else 0.3
        total += weight * gradient / gradient.abs().mean().clamp(min=1e-30)
        worst = max(worst, highest)
    return total, worst


def _simulate_upload(image: Tensor, scale: float, quality: int) -> Tensor:
    """The values come from a real JPEG. The gradient knows only that it blurs the colours."""
    if scale != 1:
        size = [max(1, round(side * scale)) for side in image.shape[2:]]
        image = functional.interpolate(image, size, mode="bicubic", antialias=True)
    luma = rgb_to_grayscale(image)
    stand_in: Tensor = luma + _smooth(image - luma, 1)
    return stand_in + (to_tensor(jpeg(to_pixels(image), quality)) - stand_in).detach()


def _smooth(image: Tensor, sigma: float) -> Tensor:
    radius = min(round(2 * sigma), min(image.shape[2:]) - 1)
    smoothed: Tensor = gaussian_blur(image, 2 * radius + 1, sigma)
    return smoothed
