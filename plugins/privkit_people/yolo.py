"""ultralytics' YOLO models: loading them, and as detectors. ultralytics is under the AGPL."""

import contextlib
import copy
import io
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unittest import mock

import cv2
import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional
from torchvision.ops import box_convert

from privkit import Box, ModelError, Pixels, Setup, Sighting

PERSON = 0
INPUT_SIDE = 640
STRIDE = 32
_LETTERBOX_GREY = 114 / 255

# ultralytics writes a settings file when imported. This keeps it away from the user's own.
_settings_folder = tempfile.TemporaryDirectory(prefix="privkit-yolo-")


def _import_ultralytics() -> Any:
    os.environ["YOLO_CONFIG_DIR"] = _settings_folder.name
    os.environ["ULTRALYTICS_SAFE_LOAD"] = "true"
    threads, open_picture = cv2.getNumThreads(), Image.open
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            import ultralytics
            import ultralytics.nn.tasks
            from ultralytics.utils.events import events
    except ModuleNotFoundError as error:
        raise ModelError(
            "YOLO needs the extra 'paper'. In privkit's checkout, run: pip install '.[paper]'"
        ) from error
    # For a host program that imported it before our switches were set.
    events.enabled = False
    # The import changes both for the whole process.
    cv2.setNumThreads(threads)
    Image.open = open_picture
    return ultralytics


def load_yolo(weights: Path) -> Any:
    ultralytics = _import_ultralytics()
    # It rewrites a path that has an apostrophe or looks like a known name, and then downloads.
    with mock.patch("ultralytics.utils.downloads.attempt_download_asset", str):
        # Refuses a file that would run code, even where the switch for that came too late.
        ultralytics.nn.tasks.torch_safe_load(weights, safe_only=True)
        return ultralytics.YOLO(weights)


def predict(model: Any, pixels: Pixels, **settings: object) -> Any:
    bgr = np.ascontiguousarray(pixels[..., ::-1])
    (result,) = model.predict(bgr, save=False, verbose=False, **settings)
    return result


class Yolo:
    threshold = 0.25

    def __init__(self, weights: Path, setup: Setup) -> None:
        self._device = setup.device
        self._stock = load_yolo(weights)
        # Prediction leaves inference-mode tensors in its model, and those break autograd.
        network = copy.deepcopy(self._stock.model).float().eval().fuse(verbose=False)
        self._network = network.requires_grad_(False).to(self._device)

    def detect(self, pixels: Pixels, threshold: float) -> Sequence[Sighting]:
        result = predict(
            self._stock,
            pixels,
            conf=threshold,
            classes=[PERSON],
            imgsz=INPUT_SIDE,
            device=self._device,
        )
        boxes, scores = result.boxes.xyxy.tolist(), result.boxes.conf.tolist()
        return [Sighting(Box.around(*box), score) for box, score in zip(boxes, scores, strict=True)]

    def candidates(self, image: Tensor, zoom: float) -> tuple[Tensor, Tensor]:
        """These models have no objectness output, so the person logit stands in for it."""
        scale = INPUT_SIDE * zoom / max(image.shape[2:])
        height, width = (max(1, round(side * scale)) for side in image.shape[2:])
        resized = functional.interpolate(image.to(self._device), (height, width), mode="bilinear")
        across, down = -width % STRIDE, -height % STRIDE
        left, top = across // 2, down // 2
        padding = (left, across - left, top, down - top)
        decoded, raw = self._network(functional.pad(resized, padding, value=_LETTERBOX_GREY))
        corners = box_convert(decoded[0, :4].T.detach().cpu(), "cxcywh", "xyxy")
        boxes = (corners - torch.tensor([left, top] * 2)) / torch.tensor([width, height] * 2)
        return raw["scores"][0, PERSON].cpu(), boxes
