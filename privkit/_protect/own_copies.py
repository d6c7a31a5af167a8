"""Gives a protector people of its own, so that editing a mask cannot shrink what is audited."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

from privkit._types.geometry import Mask
from privkit._types.person import Person, Sighting


def own_copies(*groups: Sequence[Person]) -> list[list[Person]]:
    """A mask that several frames or groups share is copied once."""
    copies: dict[int, Any] = {}

    def own(seen: Sighting) -> Sighting:
        return replace(seen, mask=deepcopy(seen.mask, copies)) if _is_editable(seen.mask) else seen

    return [
        [Person(p.number, {at: own(seen) for at, seen in p.sightings.items()}) for p in group]
        for group in groups
    ]


def _is_editable(mask: Mask | None) -> bool:
    """A video's masks are held packed, and come out read-only."""
    return mask is not None and "pixels" in vars(mask)
