"""The default recipe: the paper's losses on a smooth change, held to an IoU and tidied."""

import math

import numpy as np
import torch
from torch.nn import functional

from privkit_gait.method.fidelity import Fidelity
from privkit_gait.method.problem import Problem, straight_through
from privkit_gait.method.reshaping import Reshaping
from privkit_gait.method.tidy import despeckled, steadied
from privkit_gait.options import IOU_OF_STRENGTH
from privkit_gait.silhouettes.alignment import Floats
from privkit_gait.silhouettes.measures import mean_iou

# Half a gait cycle, which shows nearly every pose.
_WINDOW = 13
# In pixels. Any softer, and the gradient favours pixels that are too deep to flip.
_SOFTNESS = 0.18
_LARGEST_SCALE = 1.5
_IDENTITY_WEIGHT = 1.5


def clean_latent(problem: Problem) -> Floats:
    """Each step looks at one window, so its cost does not depend on the stretch's length."""
    options, windows = problem.options, _windows(len(problem.source))
    goal = IOU_OF_STRENGTH[options.strength]
    reshaping, fidelity = Reshaping(problem, windows), Fidelity(problem.source, options.strength)
    biases = [_bias(problem, window) for window in windows]
    optimizer = torch.optim.AdamW(reshaping.parameters(), betas=(0.8, 0.99))
    # Only the ratio of the weights counts here, since the IoU sets how far the walk may move.
    balance = _IDENTITY_WEIGHT / (options.impersonation + problem.push + problem.scatter)
    for step in problem.iterations():
        remaining = 1 - step / options.iterations
        optimizer.param_groups[0]["lr"] = options.learning_rate * min(1, 2 * remaining)
        number = step % len(windows)
        frames = straight_through(torch.sigmoid(reshaping.window(number) / _SOFTNESS))
        embeddings = [
            functional.normalize(embedding - bias, dim=0)
            for embedding, bias in zip(problem.embed(frames), biases[number], strict=True)
        ]
        optimizer.zero_grad()
        identity = problem.identity_loss(embeddings) * balance
        kept = fidelity.loss(frames, windows[number]) + problem.held_loss(frames, windows[number])
        (identity + kept).backward()
        optimizer.step()
    return _at_iou(reshaping, problem, goal)


def _windows(frames: int) -> list[slice]:
    size = min(frames, _WINDOW)
    starts = np.linspace(0, frames - size, math.ceil(frames / size)).round().astype(int)
    return [slice(start, start + size) for start in starts]


def _bias(problem: Problem, window: slice) -> list[torch.Tensor]:
    """How a window's embeddings differ from the whole stretch's, before any change."""
    pairs = zip(problem.embed(problem.source[window]), problem.source_embeddings, strict=True)
    return [part - whole for part, whole in pairs]


@torch.no_grad()
def _at_iou(reshaping: Reshaping, problem: Problem, goal: float) -> Floats:
    """The change, scaled to the most that the goal allows."""
    added, source = reshaping.added_depth(), problem.coverage > 0.5

    def result(scale: float) -> Floats:
        return despeckled(steadied(reshaping.whole(added, scale).numpy()))

    low, high = 0.0, _LARGEST_SCALE
    for _ in range(7):
        scale = (low + high) / 2
        low, high = (scale, high) if mean_iou(source, result(scale) > 0) >= goal else (low, scale)
    return result(low)
