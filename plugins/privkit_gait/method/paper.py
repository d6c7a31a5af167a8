"""The paper's loop, and its contour baseline. Each returns depths, positive in the body."""

import numpy as np
import torch
from torch import Tensor

from privkit_gait.method.ddim import Ddim
from privkit_gait.method.problem import Problem, soft_binary, straight_through
from privkit_gait.roles import PRIOR
from privkit_gait.silhouettes.alignment import Floats
from privkit_gait.silhouettes.depth import REACH, depth_of

_MOMENTUM = 0.9
_CONTOUR_STEP = 0.06


def plain_latent(problem: Problem) -> Floats:
    ddim = Ddim(problem.backends.get(PRIOR), problem.options, problem.source.shape[2])
    start = ddim.invert(problem.source)
    latents = (start + problem.jitter(*start.shape)).requires_grad_()
    optimizer = torch.optim.AdamW([latents], problem.options.learning_rate)
    for _ in problem.iterations():
        optimizer.zero_grad()
        _loss(problem, soft_binary(ddim.generate(latents))).backward()
        optimizer.step()
    return ((ddim.generate(latents.detach()) - 0.5) * 2 * REACH).numpy()


def contour_pgd(problem: Problem) -> Floats:
    """Signed steps with momentum, on the pixels to either side of the outline."""
    source = problem.source
    band = torch.tensor(np.abs(depth_of(problem.coverage > 0.5)) < 1)
    values = (source + 15 * problem.jitter(*source.shape) * band).clamp(0, 1)
    momentum = torch.zeros_like(source)
    for _ in problem.iterations():
        loss = _loss(problem, straight_through(values.requires_grad_()))
        (gradient,) = torch.autograd.grad(loss, values)
        momentum = _MOMENTUM * momentum + gradient / (gradient.abs().mean() + 1e-12)
        values = (values.detach() - _CONTOUR_STEP * momentum.sign() * band).clamp(0, 1)
    return depth_of(values.numpy() > 0.5)


def _loss(problem: Problem, frames: Tensor) -> Tensor:
    return problem.identity_loss(problem.embed(frames)) + problem.held_loss(frames)
