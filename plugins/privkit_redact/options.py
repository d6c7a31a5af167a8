"""What users can set with --set redact.OPTION=VALUE and redact-face.OPTION=VALUE."""

import math
from abc import abstractmethod
from functools import reduce
from typing import ClassVar, Literal

from PIL import ImageColor
from pydantic import Field, field_validator

from privkit import Box, Mask, Options, Sighting

# Limbs can stick out of a mask that optical flow carried. As a share of the person's size.
_CARRIED_MARGIN = 0.04


class CoverOptions(Options):
    cells: ClassVar[int]
    """How many colours a blur or pixelation keeps along the cover's longer side."""
    steady_seconds: ClassVar[float]
    """For how long before and after a frame a box in a video keeps the size that it needs there."""

    style: Literal["solid", "blur", "pixelate"] = "solid"
    """solid, blur or pixelate."""
    colour: str = "#606060"
    """The solid colour, as a name or #rrggbb."""

    @field_validator("colour")
    @classmethod
    def _is_a_colour(cls, colour: str) -> str:
        ImageColor.getrgb(colour)
        return colour

    @property
    def rgb(self) -> tuple[int, ...]:
        return ImageColor.getrgb(self.colour)[:3]

    @property
    def is_boxed(self) -> bool:
        """Whether a video gets boxes."""
        return True

    @abstractmethod
    def boxes(self, sighting: Sighting) -> list[Box]:
        """The least that boxes in a video cover: the person's first."""

    @abstractmethod
    def places(self, sighting: Sighting, bounds: Box) -> tuple[Mask, Mask]:
        """What is to be hidden, and the larger area that gets covered."""


class RedactOptions(CoverOptions):
    # A standing person's head gets one or two.
    cells = 8
    # Both ways together, about one step.
    steady_seconds = 0.25

    shape: Literal["mask", "box"] = "mask"
    """mask follows the outline; box hides that too, and is the default for video."""
    margin: float = Field(default=0.02, ge=0, le=1)
    """How far to cover beyond the outline, as a share of the person's size, plus 3 pixels."""

    @property
    def is_boxed(self) -> bool:
        return self.shape == "box"

    def boxes(self, sighting: Sighting) -> list[Box]:
        body = sighting.box.union(sighting.mask.box) if sighting.mask else sighting.box
        things = [reduce(Box.union, sighting.carried)] if sighting.carried else []
        return [box.grown(self._margin(sighting)) for box in (body, *things)]

    def _margin(self, sighting: Sighting) -> int:
        share = self.margin + _CARRIED_MARGIN * (sighting.basis != "found" and not self.is_boxed)
        return 3 + round(share * max(sighting.box.width, sighting.box.height))

    def places(self, sighting: Sighting, bounds: Box) -> tuple[Mask, Mask]:
        region, margin = sighting.region, self._margin(sighting)
        if self.shape == "box":
            box = sighting.box.union(region.box)
            return region, Mask.filled(box.grown(margin).intersection(bounds))
        return region, region.widened(margin, bounds)


class RedactFaceOptions(CoverOptions):
    cells = 4
    steady_seconds = 0.1

    margin: float = Field(default=0.12, ge=0, le=1)
    """How far to cover beyond the face's box, as a share of its size, plus 1 pixel."""

    def boxes(self, sighting: Sighting) -> list[Box]:
        box = (sighting.face or sighting.head).box
        return [box.grown(self._margin(box))]

    def _margin(self, head: Box) -> int:
        return 1 + round(self.margin * math.sqrt(head.area))

    def places(self, sighting: Sighting, bounds: Box) -> tuple[Mask, Mask]:
        head = sighting.head
        return head, head.widened(self._margin(head.box), bounds)
