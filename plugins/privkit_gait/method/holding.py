"""The optional loss that keeps what a clinician reads, as `gait.hold` names it."""

import torch
from torch import Tensor

from privkit import Backends
from privkit_gait.alignment import middle
from privkit_gait.measures import leg_spreads, trunk_lean, trunk_line
from privkit_gait.options import GaitOptions
from privkit_gait.roles import CLASSIFIER

# In degrees, pixels, pixels and logits: a change of this size costs 0.1.
_TOLERANCES = {"lean": 0.5, "trunk": 0.3, "steps": 0.4, "classifier": 0.7}
_MEASURES = {"lean": trunk_lean, "trunk": trunk_line, "steps": leg_spreads}


def held_loss(frames: Tensor, source: Tensor, options: GaitOptions, backends: Backends) -> Tensor:
    def read(name: str, walk: Tensor) -> Tensor:
        if name in _MEASURES:
            return _MEASURES[name](walk)
        logits = backends.get(CLASSIFIER).logits(walk[None, :, :, middle(walk.shape[2])])
        # Not the probabilities, which have no gradient while the classifier is sure.
        return logits - logits.mean()

    loss = torch.zeros(())
    for name in options.hold:
        change = (read(name, frames) - read(name, source)) / _TOLERANCES[name]
        loss = loss + 0.1 * options.hold_weight * change.square().mean()
    return loss
