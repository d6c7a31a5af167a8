"""The roles that the engine or several plugins share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from privkit._types.backend import Role
from privkit._types.clip import Pixels
from privkit._types.geometry import Box, Mask
from privkit._types.person import Sighting

if TYPE_CHECKING:
    from torch import Tensor


class PersonFinder(Protocol):
    def find(self, pixels: Pixels) -> Sequence[Sighting]:
        """Everyone in the picture, once each. Masks are optional."""

    def sweep(self, pixels: Pixels) -> Sequence[Sighting]:
        """The audit's search, which must differ from `find`: another scale, say, or a flip."""


class PersonSegmenter(Protocol):
    def segment(self, pixels: Pixels, boxes: Sequence[Box]) -> Sequence[Mask]:
        """A mask for the person in each box. In doubt, cover more."""


class Detector(Protocol):
    """A person detector that can be attacked, and that then judges the saved file."""

    @property
    def threshold(self) -> float:
        """The score from which a box counts as a detected person."""

    def detect(self, pixels: Pixels, threshold: float) -> Sequence[Sighting]:
        """Run as the model's own users run it: stock preprocessing, full precision."""

    def candidates(self, image: Tensor, zoom: float) -> tuple[Tensor, Tensor]:
        """Every box that the model considers, differentiable with respect to `image`.

        `image` is float32 RGB in 0-1 with shape (1, 3, H, W), of any size, on the CPU. The model
        sees it at `zoom` times its usual input size. Returns, on the CPU, N logits whose sigmoid
        is the person score, and N boxes as fractions of the image: left, top, right, bottom.
        """


def _describe_finds(finds: Sequence[Sighting]) -> str:
    if not finds:
        raise ValueError("found nobody in a photo of one person")
    return f"found {len(finds)}, best score {max(find.score for find in finds):.2f}"


def _probe_segmenter(segmenter: PersonSegmenter, pixels: Pixels) -> str:
    whole = Box(0, 0, pixels.shape[1], pixels.shape[0])
    (mask,) = segmenter.segment(pixels, [whole])
    return f"its mask covers {mask.area / whole.area:.0%} of the photo"


PERSON_FINDER: Role[PersonFinder] = Role(
    "finder", default="detr", probe=lambda finder, pixels: _describe_finds(finder.find(pixels))
)
PERSON_SEGMENTER: Role[PersonSegmenter] = Role("segmenter", default="sam", probe=_probe_segmenter)
DETECTOR: Role[Detector] = Role(
    "detector",
    default="detr",
    paper="yolov3u",
    many=True,
    probe=lambda detector, pixels: _describe_finds(detector.detect(pixels, detector.threshold)),
)
