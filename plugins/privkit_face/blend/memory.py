"""What the blend remembers of a face from one frame of a video to the next."""

from typing import Any

import numpy as np

from privkit_face.head import Floats

# The newest frame's say in a quantity, which so settles within about ten frames.
_NEWEST_SHARE = 0.2
# In distances between the eyes' corners. A point that moves this far in a frame is followed fully.
_JITTER = 0.02


class Memory:
    def __init__(self) -> None:
        self._values: dict[str, Any] = {}

    def settled(self, name: str, value: Any, share: Any = _NEWEST_SHARE) -> Any:
        """The running average of a number or an array. A first value comes back as it is."""
        if name in self._values:
            value = self._values[name] + share * (value - self._values[name])
        self._values[name] = value
        return value

    def followed(self, name: str, points: Floats) -> Floats:
        """Points that stop trembling while they rest, and do not lag when they move."""
        moved = np.linalg.norm((points - self._values.get(name, points))[:, :2], axis=1)
        return np.asarray(self.settled(name, points, (moved / _JITTER).clip(0.3, 1)[:, None]))
