"""A pull towards a real target's mean frame. It needs no recognizer, so it suits them all."""

from torch import Tensor

from privkit_gait.method.problem import Problem
from privkit_gait.method.reshaping import blur
from privkit_gait.silhouettes.alignment import middle

_WEIGHT = 0.7
_BLUR = 0.7


class Resemblance:
    def __init__(self, problem: Problem) -> None:
        self._columns = middle(problem.source.shape[2])
        self._source = problem.source[..., self._columns]
        self._gap = self._source.mean(dim=0) - problem.target.mean(dim=0)
        weight = _WEIGHT * problem.options.impersonation * problem.imitates
        self._scale = weight / _energy(self._gap).clamp(min=1)

    def loss(self, frames: Tensor, window: slice) -> Tensor:
        """A window's change stands for that of the whole stretch."""
        change = (frames[..., self._columns] - self._source[window]).mean(dim=0)
        return self._scale * _energy(self._gap + change)


def _energy(picture: Tensor) -> Tensor:
    return blur(picture[None], _BLUR).square().sum()
