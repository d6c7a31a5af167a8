"""What users can set with --set redact.OPTION=VALUE and redact-face.OPTION=VALUE."""

from abc import abstractmethod
from typing import ClassVar, Literal

from PIL import ImageColor
from pydantic import Field, field_validator

from privkit import Box, Mask, Options, Sighting


class CoverOptions(Options):
    cells: ClassVar[int]
    """How many colours a blur or pixelation keeps along the cover's longer side."""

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

    @abstractmethod
    def places(self, sighting: Sighting, bounds: Box) -> tuple[Mask, Mask]:
        """What is to be hidden, and the larger area that gets covered."""


class RedactOptions(CoverOptions):
    # A standing person's head gets one or two.
    cells = 8

    shape: Literal["mask", "box"] = "mask"
    """mask follows the outline; box hides the outline too, and needs no segmenter."""
    margin: float = Field(default=0.02, ge=0, le=1)
    """How far to cover beyond the outline, as a share of the person's size, plus 3 pixels."""

    def places(self, sighting: Sighting, bounds: Box) -> tuple[Mask, Mask]:
        region = sighting.region
        margin = 3 + round(self.margin * max(sighting.box.width, sighting.box.height))
        if self.shape == "box":
            box = sighting.box.union(region.box)
            return region, Mask.filled(box.grown(margin).intersection(bounds))
        return region, region.widened(margin, bounds)


class RedactFaceOptions(CoverOptions):
    cells = 4

    margin: float = Field(default=0.12, ge=0, le=1)
    """How far to cover beyond the face's box, as a share of its size, plus 1 pixel."""

    def places(self, sighting: Sighting, bounds: Box) -> tuple[Mask, Mask]:
        head = sighting.head
        return head, head.widened(1 + round(self.margin * head.box.area**0.5), bounds)
