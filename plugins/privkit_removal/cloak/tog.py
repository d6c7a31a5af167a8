"""TOG-vanishing, the attack that the body paper uses in its section 3.3."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from privkit import Detector, Progress
from privkit_removal.cloak.options import CloakOptions
from privkit_removal.cloak.problem import Problem, Solution

_STEP = 2 / 255


def tog_attack(
    problem: Problem,
    options: CloakOptions,
    rng: np.random.Generator,
    progress: Progress,
    start: Solution | None = None,
) -> Solution:
    image, limit = problem.image, problem.changeable * options.budget / 255
    if start:
        noise = start.noise
    else:
        noise = torch.tensor(rng.uniform(-1, 1, image.shape), dtype=torch.float32) * limit
    for step in range(options.steps):
        progress("Cloaking", step / options.steps)
        attacked = (image + noise).clamp(0, 1).requires_grad_()
        with torch.enable_grad():
            # Binary cross-entropy of every logit against 0.
            logits = torch.cat([_logits(each, attacked, problem) for each in problem.detectors])
            (gradient,) = torch.autograd.grad(functional.softplus(logits).sum(), attacked)
        noise = (attacked.detach() - image - _STEP * gradient.sign()).clamp(-limit, limit)
    return Solution(noise)


def _logits(detector: Detector, image: Tensor, problem: Problem) -> Tensor:
    """Those of the detector's candidates that have to go."""
    logits, boxes = detector.candidates(image, 1)
    return logits[torch.from_numpy(problem.targets.counts(boxes.detach().double().numpy()))]
