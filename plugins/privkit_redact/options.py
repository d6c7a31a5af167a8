"""What users can set with --set redact.OPTION=VALUE, and the shapes that follow from it."""

import math
from abc import abstractmethod
from functools import reduce
from typing import ClassVar, Literal

from PIL import ImageColor
from pydantic import Field, field_validator

from privkit import Box, Mask, Options, Outline, PaintedMask, Person, Sighting, steady_boxes
from privkit_redact.head import head_box, head_mask
from privkit_redact.shapes import Edges, Shape, box_around, outline_around

# Shares of the person's size. An `Outline` already holds what its model was in doubt about.
_MARGIN, _OUTLINE_MARGIN = 0.02, 0.005


class CoverOptions(Options):
    cells: ClassVar[int]
    """How many colours a blur or pixelation keeps along the cover's longer side."""

    style: Literal["solid", "blur", "pixelate"] = "solid"
    """solid, blur or pixelate."""
    colour: str = "#606060"
    """The solid colour, as a name or #rrggbb."""
    rim: bool = True
    """Draw a thin line where one person's solid cover lies over another's."""

    @field_validator("colour")
    @classmethod
    def _is_a_colour(cls, colour: str) -> str:
        ImageColor.getrgb(colour)
        return colour

    @property
    def rgb(self) -> tuple[int, ...]:
        return ImageColor.getrgb(self.colour)[:3]

    @property
    def is_steady(self) -> bool:
        """Whether a video gets steady shapes. Otherwise each frame gets a photo's."""
        return True

    @abstractmethod
    def hidden(self, sighting: Sighting) -> Mask:
        """What must not show."""

    @abstractmethod
    def fitted_shape(self, sighting: Sighting, bounds: Box) -> Shape:
        """The cover in a photo."""

    @abstractmethod
    def steadied(self, person: Person, fps: float) -> dict[int, Edges]:
        """For each frame of a video, the box that the cover must hold."""

    @abstractmethod
    def steady_shape(self, edges: Edges, bounds: Box) -> Shape:
        """The cover for one of those boxes."""

    def nearness(self, edges: Edges) -> tuple[float, ...]:
        """Covers are painted in this order. Of two heads, the larger is the nearer."""
        left, top, right, bottom = edges
        return (right - left) * (bottom - top), *edges


class RedactOptions(CoverOptions):
    # A standing person's head gets one or two.
    cells = 8

    shape: Literal["mask", "rounded", "box"] = "mask"
    """mask follows the outline. rounded, the default for video, and box hide that too."""
    margin: float | None = Field(default=None, ge=0, le=1)
    """How far to cover beyond the outline, as a share of the person's size, plus 3 pixels.

    By default it is 0.02, or 0.005 where the outline is painted or already has a safety rim.
    """

    @property
    def is_steady(self) -> bool:
        return self.shape != "mask"

    def hidden(self, sighting: Sighting) -> Mask:
        return sighting.region

    def fitted_shape(self, sighting: Sighting, bounds: Box) -> Shape:
        is_outlined = self.shape == "mask" and isinstance(sighting.mask, Outline | PaintedMask)
        margin = round(self._margin(sighting.box, _OUTLINE_MARGIN if is_outlined else _MARGIN))
        if self.shape == "mask":
            return outline_around(sighting.region, margin, bounds)
        return box_around(_body(sighting), margin, bounds, rounded=self.shape == "rounded")

    def steadied(self, person: Person, fps: float) -> dict[int, Edges]:
        sightings = person.sightings.items()
        whole = {at: reduce(Box.union, seen.carried, _body(seen)) for at, seen in sightings}
        return steady_boxes(whole, fps)

    def steady_shape(self, edges: Edges, bounds: Box) -> Shape:
        margin = self._margin(edges, _MARGIN)
        return box_around(edges, margin, bounds, rounded=self.shape == "rounded")

    def _margin(self, edges: Edges, usual: float) -> float:
        left, top, right, bottom = edges
        return 3 + (usual if self.margin is None else self.margin) * max(right - left, bottom - top)

    def nearness(self, edges: Edges) -> tuple[float, ...]:
        """Whoever stands lower in the picture is nearer.

        So a second box around someone's head lies under their body's, and gets no finer cells.
        """
        return edges[3], *super().nearness(edges)


def _body(sighting: Sighting) -> Box:
    return sighting.box.union(sighting.mask.box) if sighting.mask else sighting.box


class RedactFaceOptions(CoverOptions):
    cells = 4

    margin: float = Field(default=0.12, ge=0, le=1)
    """How far to cover beyond the face's box, as a share of its size, plus 1 pixel."""

    def hidden(self, sighting: Sighting) -> Mask:
        return sighting.head

    def fitted_shape(self, sighting: Sighting, bounds: Box) -> Shape:
        head = self.hidden(sighting)
        return outline_around(head, round(self._margin(head.box)), bounds)

    def steadied(self, person: Person, fps: float) -> dict[int, Edges]:
        heads = {at: (seen.face or seen.head).box for at, seen in person.sightings.items()}
        return steady_boxes(heads, fps, seconds=0.4, least_width=0)

    def steady_shape(self, edges: Edges, bounds: Box) -> Shape:
        return box_around(edges, self._margin(edges), bounds, rounded=False)

    def _margin(self, edges: Edges) -> float:
        left, top, right, bottom = edges
        return 1 + self.margin * math.sqrt((right - left) * (bottom - top))


class RedactHeadOptions(RedactFaceOptions):
    cells = 6

    margin: float = Field(default=0.04, ge=0, le=1)
    """How far to cover beyond a head of the usual shape, as a share of its size, plus 1 pixel."""

    def hidden(self, sighting: Sighting) -> Mask:
        face = sighting.face
        return head_mask(face) if face and not face.is_drawn else sighting.head

    def steadied(self, person: Person, fps: float) -> dict[int, Edges]:
        sightings = person.sightings.items()
        heads = {at: head_box(seen.face) if seen.face else seen.head.box for at, seen in sightings}
        return steady_boxes(heads, fps, seconds=0.4, least_width=0)

    def steady_shape(self, edges: Edges, bounds: Box) -> Shape:
        return box_around(edges, self._margin(edges), bounds, rounded=True)
