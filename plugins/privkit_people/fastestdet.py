"""FastestDet, a very small person detector. By default the cloak leaves it out, as its judge."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import torch
from torch import Tensor
from torch.nn import functional

from privkit import Box, OnnxNetwork, Pixels, Sighting

_SIDE = 352
_SAME_PERSON_IOU = 0.45
# Channels of the output: the chance of any object, the box, and then COCO's classes.
_OBJECT, _PERSON = 0, 5


class FastestDet:
    threshold = 0.65

    def __init__(self, weights: Path) -> None:
        self._network = OnnxNetwork(weights, torch.device("cpu"), torch.float32)

    def detect(self, pixels: Pixels, threshold: float) -> Sequence[Sighting]:
        batch = cv2.dnn.blobFromImage(pixels, 1 / 255, (_SIDE, _SIDE), swapRB=True)
        (output,) = self._network(torch.from_numpy(batch))
        any_class, boxes = _decode(output[0])
        scores = (any_class * (output[0, _PERSON:].argmax(0).flatten() == 0)).tolist()
        picture = Box(0, 0, pixels.shape[1], pixels.shape[0])
        corners = (boxes * torch.tensor(picture[2:] * 2)).tolist()
        sized = [(left, top, right - left, bottom - top) for left, top, right, bottom in corners]
        best = cv2.dnn.NMSBoxes(sized, scores, threshold, _SAME_PERSON_IOU)
        finds = (
            Sighting(Box.around(*corners[at]).intersection(picture), scores[at]) for at in best
        )
        return [each for each in finds if each.box.area]

    def candidates(self, image: Tensor, zoom: float) -> tuple[Tensor, Tensor]:
        """The network's input size is fixed, so `zoom` has no effect."""
        resized = functional.interpolate(image.flip(1), (_SIDE, _SIDE), mode="bilinear")
        scores, boxes = _decode(self._network(resized)[0][0])
        return scores.logit(eps=1e-6), boxes.detach()


def _decode(output: Tensor) -> tuple[Tensor, Tensor]:
    cells, values = output.shape[-1], output.flatten(1).T
    chances = values.clamp(min=1e-9)
    grid = torch.cartesian_prod(torch.arange(cells), torch.arange(cells)).flip(1)
    centres, sizes = (grid + values[:, 1:3].tanh()) / cells, values[:, 3:5].sigmoid()
    boxes = torch.cat([centres - sizes / 2, centres + sizes / 2], dim=1)
    return chances[:, _OBJECT] ** 0.6 * chances[:, _PERSON] ** 0.4, boxes
