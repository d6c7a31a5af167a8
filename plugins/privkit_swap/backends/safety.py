"""Stable Diffusion's safety checker. It stays on the CPU, to leave room on a GPU."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from diffusers.pipelines.stable_diffusion.safety_checker import StableDiffusionSafetyChecker
from PIL import Image, ImageOps
from torchvision.transforms.functional import normalize, to_tensor
from transformers.image_utils import OPENAI_CLIP_MEAN, OPENAI_CLIP_STD
from transformers.utils import logging

from privkit import Pixels, load_pretrained
from privkit_swap.backends.loading import quietly, reading


class SafetyChecker:
    def __init__(self, folder: Path) -> None:
        with reading(folder, "Stable Diffusion's safety checker"), _without_bars():
            self._model = load_pretrained(StableDiffusionSafetyChecker, folder, dtype=torch.float32)

    def objects_to(self, pixels: Pixels) -> bool:
        """The picture is padded to a square, since the usual crop would cut off part of a body."""
        side = self._model.config.vision_config.image_size
        square = ImageOps.pad(Image.fromarray(pixels), (side, side), color="grey")
        image = normalize(to_tensor(square), OPENAI_CLIP_MEAN, OPENAI_CLIP_STD)[None]
        with quietly():
            _, (is_flagged,) = self._model(clip_input=image, images=[np.zeros(1)])
        return bool(is_flagged)


@contextmanager
def _without_bars() -> Iterator[None]:
    """The class is diffusers' own, and yet transformers loads it."""
    had_bars = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        if had_bars:
            logging.enable_progress_bar()
