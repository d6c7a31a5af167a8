"""DETR as a person finder, and as a detector for the cloak."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from privkit import Box, Pixels, Sighting
from privkit_people import carried, search
from privkit_people.detr_network import DetrNetwork
from privkit_people.weights import Weights, as_image

_MIN_INPUT_SIDE = 32


class Detr:
    # Below the 0.5 to 0.9 that DETR is usually run with, which makes the audit stricter.
    threshold = 0.3
    video_interval = 0.5
    is_slow = True
    zooms = (0.6, 0.9)

    def __init__(self, folder: Path, device: torch.device, fast_dtype: torch.dtype) -> None:
        self._device = device
        size = json.loads((folder / "preprocessor_config.json").read_bytes())["size"]
        self._sides = size["shortest_edge"], size["longest_edge"]
        weights = Weights(folder, device, fast_dtype)
        labels = weights.config["label2id"]
        self._person = int(labels["person"])
        self._things = [int(index) for name, index in labels.items() if name in carried.CLASSES]
        self._fast = self._exact = DetrNetwork(weights)
        if fast_dtype != torch.float32:
            self._exact = DetrNetwork(Weights(folder, device, torch.float32))
        self.lens = search.Lens(self._look, usual_side=1066, glance_side=512, longest_side=1066)
        # Weights are read on first use, and a missing one should be an error now.
        self._fast(torch.zeros(1, 3, _MIN_INPUT_SIDE, _MIN_INPUT_SIDE, device=self._device))

    def find(self, pixels: Pixels) -> Sequence[Sighting]:
        return search.find(self.lens, self.lens, pixels)

    def find_in_video(self, pixels: Pixels) -> Sequence[Sighting]:
        return search.find_in_video(self.lens, pixels)

    def sweep(self, pixels: Pixels) -> Sequence[Sighting]:
        return search.sweep(self._look, pixels)

    def detect(self, pixels: Pixels, threshold: float) -> Sequence[Sighting]:
        scores, boxes = self._guesses(self._exact, pixels, 1)
        return _sightings(scores[:, self._person], boxes, pixels, threshold)

    def candidates(self, image: Tensor, zoom: float) -> tuple[Tensor, Tensor]:
        """The guesses of every decoder layer.

        The last layer keeps one box for each person and silences its rivals, which take over when
        only that one is attacked. The earlier layers still show them all.
        """
        size = self._input_size(image.shape[2], image.shape[3], zoom)
        resized = functional.interpolate(image, size, mode="bilinear", antialias=True)
        logits, boxes = (each.cpu() for each in self._fast(resized.to(self._device)))
        person = self._person
        rivals = torch.cat([logits[..., :person], logits[..., person + 1 :]], dim=-1)
        return (logits[..., person] - rivals.logsumexp(-1)).flatten(), boxes.flatten(0, 1)

    def _look(self, pixels: Pixels, zoom: float, threshold: float) -> list[Sighting]:
        scores, boxes = self._guesses(self._fast, pixels, zoom)
        people = _sightings(scores[:, self._person], boxes, pixels, threshold)
        things = _sightings(scores[:, self._things].sum(1), boxes, pixels, carried.THRESHOLD)
        return carried.attach(people, [thing.box for thing in things])

    def _guesses(self, network: DetrNetwork, pixels: Pixels, zoom: float) -> tuple[Tensor, Tensor]:
        """For each query of the last layer: the chances of the classes, and the box."""
        size = self._input_size(pixels.shape[0], pixels.shape[1], zoom)
        image = as_image(pixels, *size, Image.Resampling.BILINEAR)
        logits, boxes = network(image.to(self._device))
        return logits[-1].softmax(-1).cpu(), boxes[-1].cpu()

    def _input_size(self, height: int, width: int, zoom: float) -> tuple[int, int]:
        """Must match the stock processor to the pixel: a cloak is tied to the network's grid."""
        shortest, longest = (round(side * zoom) for side in self._sides)
        short, long = sorted((height, width))
        wanted = longest * short / long if long / short * shortest > longest else shortest
        if round(wanted) != short:
            short, long = round(wanted), int(wanted * long / short)
        short, long = max(_MIN_INPUT_SIDE, short), max(_MIN_INPUT_SIDE, long)
        return (short, long) if height <= width else (long, short)


shared_detr = cache(Detr)
"""One copy serves the default finder and the audit."""


def _sightings(scores: Tensor, boxes: Tensor, pixels: Pixels, threshold: float) -> list[Sighting]:
    height, width = pixels.shape[:2]
    corners = boxes.clamp(0, 1) * torch.tensor([width, height, width, height])
    return [
        Sighting(Box.around(*box), score)
        for score, box in zip(scores.tolist(), corners.tolist(), strict=True)
        if score >= threshold
    ]
