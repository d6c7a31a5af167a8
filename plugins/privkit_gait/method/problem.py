"""One stretch of a walk to change, and the identity loss (equations 5 to 9)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from privkit import Backends
from privkit_gait.method.holding import Holding
from privkit_gait.options import GaitOptions
from privkit_gait.roles import Recognizer
from privkit_gait.silhouettes.alignment import Floats, middle

TEMPERATURE = 0.1


def soft_binary(decoded: Tensor) -> Tensor:
    return torch.sigmoid((decoded - 0.5) / TEMPERATURE)


def straight_through(soft: Tensor) -> Tensor:
    """Binary, as the output will be, with the gradient of `soft`."""
    return soft + ((soft > 0.5).float() - soft).detach()


@dataclass(frozen=True, kw_only=True)
class Problem:
    coverage: Floats
    """The source on its canvas, with shape (frames, 64, width)."""
    target: Tensor
    foil: Tensor | None = None
    """Another walker. From this one to the target is the direction to scatter in."""
    scatter: float = 0
    push: float
    """The weight of the obfuscation loss."""
    surrogates: Sequence[Recognizer]
    options: GaitOptions
    backends: Backends
    rng: np.random.Generator
    progress: Callable[[float], None]
    _holdings: dict[range, Holding] = field(default_factory=dict, init=False)

    @cached_property
    def source(self) -> Tensor:
        return torch.tensor(self.coverage > 0.5).float()

    @cached_property
    def source_embeddings(self) -> list[Tensor]:
        return self.embed(self.source)

    @cached_property
    def target_embeddings(self) -> list[Tensor]:
        return self.embed(self.target)

    @cached_property
    def directions(self) -> list[Tensor]:
        """A difference of two walkers leaves out all that tells walkers from real people."""
        foils = [] if self.foil is None else self.embed(self.foil)
        pairs = zip(self.target_embeddings, foils, strict=False)
        return [functional.normalize(target - foil, dim=0) for target, foil in pairs]

    def embed(self, frames: Tensor) -> list[Tensor]:
        walk = frames[None, :, :, middle(frames.shape[2])]
        return [surrogate.embed(walk)[0] for surrogate in self.surrogates]

    def identity_loss(self, embeddings: Sequence[Tensor]) -> Tensor:
        pull, push = self.options.impersonation, self.push
        anchors = zip(embeddings, self.target_embeddings, self.source_embeddings, strict=True)
        losses = [
            pull * (1 - own @ target) + push * own @ source for own, target, source in anchors
        ]
        for number, direction in enumerate(self.directions):
            losses[number] = losses[number] - self.scatter * embeddings[number] @ direction
        return torch.stack(losses).mean()

    def held_loss(self, frames: Tensor, window: slice = np.s_[:]) -> Tensor:
        span = range(len(self.source))[window]
        if span not in self._holdings:
            self._holdings[span] = Holding(self.source[window], self.options, self.backends)
        return self._holdings[span].loss(frames)

    def iterations(self) -> Iterator[int]:
        for iteration in range(self.options.iterations):
            self.progress(iteration / self.options.iterations)
            yield iteration

    def jitter(self, *shape: int) -> Tensor:
        """A start just off the source, where the push away from it has no gradient yet."""
        return torch.tensor(self.rng.normal(0, 0.02, shape), dtype=torch.float32)
