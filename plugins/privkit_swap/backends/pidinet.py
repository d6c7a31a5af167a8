"""PiDiNet's soft edges, through controlnet-aux."""

from pathlib import Path

import cv2
import numpy as np
import torch

from privkit import Pixels
from privkit_swap.backends.annotators import import_annotator, read_tensors
from privkit_swap.backends.loading import reading

_SIDES_ROUNDED_TO = 64
_EXPECTED = "PiDiNet's weights"


class PiDiNet:
    def __init__(self, weights: Path, device: torch.device) -> None:
        library = import_annotator("pidi")
        with reading(weights, _EXPECTED):
            network = library.pidinet()
            state = read_tensors(weights, _EXPECTED)["state_dict"]
            network.load_state_dict({key.removeprefix("module."): state[key] for key in state})
        self._detector = library.PidiNetDetector(network.eval()).to(device)

    def draw_edges(self, pixels: Pixels) -> Pixels:
        height, width = pixels.shape[:2]
        side = max(_SIDES_ROUNDED_TO, min(height, width))
        edges = self._detector(
            pixels, detect_resolution=side, image_resolution=side, output_type="np"
        )
        return np.asarray(cv2.resize(edges, (width, height)), np.uint8)
