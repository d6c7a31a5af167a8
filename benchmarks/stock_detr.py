"""DETR exactly as transformers gives it: the cloak's judge, and the plain loop's detector."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional
from torchvision.ops import box_convert
from torchvision.transforms.functional import normalize
from transformers import DetrForObjectDetection, DetrImageProcessor, logging
from transformers.image_transforms import get_size_with_aspect_ratio

from privkit import DETECTOR, Backend, Box, Pixels, Sighting

_REPO = "facebook/detr-resnet-50"
_PERSON = 1


class StockDetr:
    threshold = 0.3

    def __init__(self) -> None:
        logging.set_verbosity_error()
        self._processor = DetrImageProcessor.from_pretrained(_REPO)
        self._model: Any = DetrForObjectDetection.from_pretrained(_REPO).requires_grad_(False)

    def detect(self, pixels: Pixels, threshold: float, side: int = 800) -> Sequence[Sighting]:
        size = {"shortest_edge": side, "longest_edge": side * 1333 // 800}
        inputs = self._processor(images=Image.fromarray(pixels), size=size, return_tensors="pt")
        (found,) = self._processor.post_process_object_detection(
            self._model(**inputs), threshold, [pixels.shape[:2]]
        )
        return [
            Sighting(Box.around(*box.tolist()), float(score))
            for score, label, box in zip(
                found["scores"], found["labels"], found["boxes"], strict=True
            )
            if label == _PERSON
        ]

    def candidates(self, image: Tensor, zoom: float) -> tuple[Tensor, Tensor]:
        size = get_size_with_aspect_ratio(image.shape[2:], round(800 * zoom), round(1333 * zoom))
        resized = functional.interpolate(image, size, mode="bilinear", antialias=True)
        mean, std = self._processor.image_mean, self._processor.image_std
        output = self._model(pixel_values=normalize(resized, mean, std))
        logits = output.logits[0]
        rivals = logits[:, torch.arange(logits.shape[1]) != _PERSON].logsumexp(1)
        return logits[:, _PERSON] - rivals, box_convert(output.pred_boxes[0], "cxcywh", "xyxy")


stock_detr = cache(StockDetr)
STOCK_DETR = Backend("stock-detr", roles=(DETECTOR,), load=lambda setup: stock_detr())
