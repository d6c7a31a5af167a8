"""What users can set with --set redact.OPTION=VALUE."""

from typing import Literal

from PIL import ImageColor
from pydantic import Field, field_validator

from privkit import Options


class RedactOptions(Options):
    style: Literal["solid", "blur", "pixelate"] = "solid"
    """solid, blur or pixelate."""
    shape: Literal["mask", "box"] = "mask"
    """mask follows the outline; box hides the outline too, and needs no segmenter."""
    colour: str = "#606060"
    """The solid colour, as a name or #rrggbb."""
    margin: float = Field(default=0.02, ge=0, le=1)
    """How far to cover beyond the outline, as a share of the person's size, plus 3 pixels."""

    @field_validator("colour")
    @classmethod
    def _is_a_colour(cls, colour: str) -> str:
        ImageColor.getrgb(colour)
        return colour

    @property
    def rgb(self) -> tuple[int, ...]:
        return ImageColor.getrgb(self.colour)[:3]
