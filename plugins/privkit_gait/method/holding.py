"""The optional loss that keeps what a clinician reads, as `gait.hold` names it."""

import torch
from torch import Tensor

from privkit import Backends
from privkit_gait.options import GaitOptions
from privkit_gait.roles import CLASSIFIER
from privkit_gait.silhouettes.alignment import middle
from privkit_gait.silhouettes.measures import hand_spreads, leg_spreads, trunk_lean, trunk_line

# In degrees for the lean, in logits for the classifier, and otherwise in pixels.
# A change of this size costs 0.1.
_TOLERANCES = {"lean": 0.5, "trunk": 0.3, "steps": 0.4, "arm-swing": 0.3, "classifier": 0.7}
_MEASURES = {
    "lean": trunk_lean,
    "trunk": trunk_line,
    "steps": leg_spreads,
    "arm-swing": hand_spreads,
}
# The method moves no frame in time and scales none, so it keeps cadence and height anyway.
_BY_WAY_OF = {"step-length": "steps", "asymmetry": "steps", "cadence": None, "height": None}


class Holding:
    """One stretch of the source, which is read once and compared at every step."""

    def __init__(self, source: Tensor, options: GaitOptions, backends: Backends) -> None:
        self._weight, self._backends = 0.1 * options.hold_weight, backends
        with torch.no_grad():
            names = dict.fromkeys(_BY_WAY_OF.get(name, name) for name in options.hold)
            self._held = [(name, self._read(name, source)) for name in names if name]

    def loss(self, frames: Tensor) -> Tensor:
        loss = torch.zeros(())
        for name, held in self._held:
            change = (self._read(name, frames) - held) / _TOLERANCES[name]
            loss = loss + self._weight * change.square().mean()
        return loss

    def _read(self, name: str, walk: Tensor) -> Tensor:
        if name in _MEASURES:
            return _MEASURES[name](walk)
        logits = self._backends.get(CLASSIFIER).logits(walk[None, :, :, middle(walk.shape[2])])
        # Not the probabilities, which have no gradient while the classifier is sure.
        return logits - logits.mean()
