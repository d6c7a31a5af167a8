"""The large models take turns on a GPU, since any two of them overfill 8 GB."""

import weakref
from typing import Any

import torch

from privkit_swap.backends.loading import quietly

_residents: weakref.WeakSet[Any] = weakref.WeakSet()


def move_in(model: Any, device: torch.device) -> None:
    """Put a model or pipeline on the device. Whichever was there waits in main memory."""
    if device.type == "cpu":
        return
    with quietly():
        for other in [each for each in _residents if each is not model]:
            other.to("cpu")
            _residents.remove(other)
        _residents.add(model)
        model.to(device)
