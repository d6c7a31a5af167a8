"""What the blend remembers of a face from one frame of a video to the next."""

from typing import Any

# The newest frame's say in a quantity, which so settles within about ten frames.
_NEWEST_SHARE = 0.2


class Memory:
    def __init__(self) -> None:
        self._values: dict[str, Any] = {}

    def settled(self, name: str, value: Any) -> Any:
        """The running average of a number or an array. A first value comes back as it is."""
        if name in self._values:
            value = self._values[name] + _NEWEST_SHARE * (value - self._values[name])
        self._values[name] = value
        return value
