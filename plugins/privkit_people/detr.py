"""DETR as a person finder, and as a detector for the cloak."""

from collections.abc import Sequence
from copy import deepcopy
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional
from torchvision.ops import box_convert
from torchvision.transforms.functional import normalize, to_tensor
from transformers import DetrForObjectDetection, DetrImageProcessor
from transformers.image_transforms import get_size_with_aspect_ratio

from privkit import Box, Pixels, Setup, Sighting, load_pretrained
from privkit_people import carried, search
from privkit_people.fast_detr import FastDetr

_MIN_INPUT_SIDE = 32


class Detr:
    # Below the 0.5 to 0.9 that DETR is usually run with, which makes the audit stricter.
    threshold = 0.3

    def __init__(self, folder: Path, setup: Setup) -> None:
        self._folder, self._device = folder, setup.device
        self._processor = DetrImageProcessor.from_pretrained(folder, local_files_only=True)
        # A copy, or the whole file would stay mapped beside the weights that replace its own.
        model = deepcopy(load_pretrained(DetrForObjectDetection, folder))
        self._person = int(model.config.label2id["person"])
        self._things = [
            int(i) for name, i in model.config.label2id.items() if name in carried.CLASSES
        ]
        self._fast = FastDetr(model, setup.fast_dtype).to(self._device)

    @cached_property
    def _stock(self) -> Any:
        """The audit's copy, with none of our shortcuts."""
        return load_pretrained(DetrForObjectDetection, self._folder).to(self._device)

    def find(self, pixels: Pixels) -> Sequence[Sighting]:
        return search.find(self._look, pixels)

    def find_in_video(self, pixels: Pixels) -> Sequence[Sighting]:
        return search.find_in_video(self._look, pixels)

    def sweep(self, pixels: Pixels) -> Sequence[Sighting]:
        return search.sweep(self._look, pixels)

    @torch.no_grad()
    def detect(self, pixels: Pixels, threshold: float) -> Sequence[Sighting]:
        inputs = self._processor(images=Image.fromarray(pixels), return_tensors="pt")
        output = self._stock(**inputs.to(self._device))
        scores = output.logits[0].softmax(-1)[:, self._person]
        boxes = box_convert(output.pred_boxes[0], "cxcywh", "xyxy")
        return _sightings(scores, boxes, pixels, threshold)

    def candidates(self, image: Tensor, zoom: float) -> tuple[Tensor, Tensor]:
        """The guesses of every decoder layer.

        The last layer keeps one box for each person and silences its rivals, which take over when
        only that one is attacked. The earlier layers still show them all.
        """
        size = self._input_size(image.shape[2], image.shape[3], zoom)
        resized = functional.interpolate(image, size, mode="bilinear", antialias=True)
        logits, boxes = self._run(resized)
        person = self._person
        rivals = torch.cat([logits[..., :person], logits[..., person + 1 :]], dim=-1)
        return (logits[..., person] - rivals.logsumexp(-1)).flatten(), boxes.flatten(0, 1)

    @torch.no_grad()
    def _look(self, pixels: Pixels, zoom: float, threshold: float) -> list[Sighting]:
        height, width = self._input_size(pixels.shape[0], pixels.shape[1], zoom)
        resized = Image.fromarray(pixels).resize((width, height), Image.Resampling.BILINEAR)
        logits, boxes = self._run(to_tensor(resized)[None])
        scores = logits[-1].softmax(-1)
        people = _sightings(scores[:, self._person], boxes[-1], pixels, threshold)
        things = _sightings(scores[:, self._things].sum(1), boxes[-1], pixels, carried.THRESHOLD)
        return carried.attach(people, [thing.box for thing in things])

    def _run(self, image: Tensor) -> tuple[Tensor, Tensor]:
        """For each decoder layer and query: the logits of the classes, and the box."""
        mean, std = self._processor.image_mean, self._processor.image_std
        logits, boxes = self._fast(normalize(image.to(self._device), mean, std))
        return logits.cpu(), box_convert(boxes, "cxcywh", "xyxy").cpu()

    def _input_size(self, height: int, width: int, zoom: float) -> tuple[int, int]:
        """Must match the stock processor to the pixel: a cloak is tied to the network's grid."""
        size = self._processor.size
        sides = get_size_with_aspect_ratio(
            (height, width), round(size.shortest_edge * zoom), round(size.longest_edge * zoom)
        )
        return max(_MIN_INPUT_SIDE, sides[0]), max(_MIN_INPUT_SIDE, sides[1])


def _sightings(scores: Tensor, boxes: Tensor, pixels: Pixels, threshold: float) -> list[Sighting]:
    height, width = pixels.shape[:2]
    corners = boxes.cpu().clamp(0, 1) * torch.tensor([width, height, width, height])
    return [
        Sighting(Box.around(*box), score)
        for score, box in zip(scores.tolist(), corners.tolist(), strict=True)
        if score >= threshold
    ]
