"""YuNet as a detector for the cloak: one look at the picture's own size, as its users take."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from privkit import Box, OnnxNetwork, Pixels, Setup, Sighting
from privkit_face.search.scan import zoomed
from privkit_face.yunet import STRIDES, YuNet

_LONGEST_SIDE = 1280


class YuNetDetector:
    # OpenCV's default is 0.9, so this makes the audit stricter.
    threshold = 0.5
    zooms = (0.7, 1.2)

    def __init__(self, weights: Path, setup: Setup) -> None:
        self._stock = YuNet(weights)
        self._network = OnnxNetwork(weights, setup.device, setup.fast_dtype)

    def detect(self, pixels: Pixels, threshold: float) -> Sequence[Sighting]:
        zoom = min(1, _LONGEST_SIDE / max(pixels.shape))
        faces = self._stock.look(zoomed(pixels, zoom), threshold).mapped(1 / zoom).faces()
        picture = Box(0, 0, pixels.shape[1], pixels.shape[0])
        finds = (Sighting(face.box.intersection(picture), face.score) for face in faces)
        return [each for each in finds if each.box.area]

    def candidates(self, image: Tensor, zoom: float) -> tuple[Tensor, Tensor]:
        zoom *= min(1, _LONGEST_SIDE / max(image.shape))
        height, width = (max(1, round(side * zoom)) for side in image.shape[2:])
        bgr = functional.interpolate(image.flip(1), (height, width), mode="bilinear") * 255
        bgr = functional.pad(bgr, (0, -width % STRIDES[-1], 0, -height % STRIDES[-1]))
        outputs = dict(zip(self._network.output_names, self._network(bgr), strict=True))
        scores, boxes = [], []
        for stride in STRIDES:
            chance = outputs[f"cls_{stride}"].flatten() * outputs[f"obj_{stride}"].flatten()
            scores.append(chance.clamp(1e-12, 1 - 1e-6).sqrt())
            places = outputs[f"bbox_{stride}"][0].detach()
            cells = torch.cartesian_prod(*(torch.arange(side // stride) for side in bgr.shape[2:]))
            centres, sizes = (cells.flip(1) + places[:, :2]) * stride, places[:, 2:].exp() * stride
            boxes.append(torch.cat([centres - sizes / 2, centres + sizes / 2], dim=1))
        return torch.cat(scores).logit(), torch.cat(boxes) / torch.tensor([width, height] * 2)
