"""What the attack pushes against. Each gives a loss for a view, and says if it is beaten."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from privkit import Box, Detector, Face
from privkit_removal.cloak.ensemble import is_slow
from privkit_removal.cloak.views import View
from privkit_removal.targets import Targets

# In log-odds. Pushing on far below the threshold is what carries over to other detectors.
_PUSHED_BELOW = 2.0
_USUAL_ZOOMS = (0.7, 1.15)


class Opponent(Protocol):
    @property
    def is_slow(self) -> bool: ...

    def loss(self, view: View, rng: np.random.Generator | None) -> tuple[Tensor, float] | None:
        """With the most by which anything is over the threshold. None if nothing has to go.

        Without `rng`, the model runs at its usual input size.
        """


def log_odds(score: float) -> float:
    return math.log(score / (1 - score))


@dataclass(frozen=True, eq=False)
class Finding:
    detector: Detector
    targets: Targets
    wider: float

    @property
    def is_slow(self) -> bool:
        return is_slow(self.detector)

    def loss(self, view: View, rng: np.random.Generator | None) -> tuple[Tensor, float] | None:
        least, most = getattr(self.detector, "zooms", _USUAL_ZOOMS)
        zoom = rng.uniform(least * (1 - self.wider), most * (1 + self.wider)) if rng else 1
        logits, boxes = self.detector.candidates(view.image, zoom)
        counted = torch.from_numpy(self.targets.counts(view.in_whole(boxes)))
        excess = logits[counted] - log_odds(self.detector.threshold)
        if not len(excess):
            return None
        return functional.softplus(excess + _PUSHED_BELOW).sum(), float(excess.detach().max())


@dataclass(frozen=True, eq=False)
class Recognizing:
    """It pushes each face away from its own vector, and towards nobody's."""

    embedder: Any
    faces: Sequence[tuple[Face, Tensor]]
    whole: Box
    is_slow: bool = False

    def loss(self, view: View, rng: np.random.Generator | None) -> tuple[Tensor, float] | None:
        embed, cosines = self.embedder.embed_with_gradient, []
        for face, own in self.faces:
            cosines.append(embed(view.image, view.face_from(face, self.whole)) @ own)
        # In units of the way from the threshold to the sure one, which is about as log-odds go.
        unit = max(0.02, self.embedder.sure_threshold - self.embedder.threshold)
        excess = (torch.stack(cosines) - self.embedder.threshold) / unit
        return functional.softplus(excess + _PUSHED_BELOW).sum(), float(excess.detach().max())
