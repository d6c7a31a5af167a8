"""YOLOX as a finder that is quick enough for every frame, and as a detector for the cloak."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray

import privkit
from privkit import Box, ModelError, Pixels, Setup, Sighting
from privkit_people import carried, search, video_search

if TYPE_CHECKING:
    from torch import Tensor

_STRIDES = (8, 16, 32)
_PADDING = 114
# Columns of the output: the box, the chance of any object, and then one for each class of COCO.
_OBJECT, _PERSON, _COLUMNS = 4, 5, 85
# The classes in `carried.CLASSES`.
_THINGS = [_PERSON + each for each in (24, 25, 26, 28, 34, 35, 38, 67)]
_THING_THRESHOLD = 0.3
_SAME_OBJECT_IOU = 0.5
_PHOTO_SIDE, _STOCK_SIDE = 640, 416
_FATAL_ONLY = 4
# Its layers are too small to share out well. Two frames side by side take half the time.
_MOST_FRAMES_AT_ONCE = 4


class Yolox:
    threshold = 0.3
    zooms = (0.6, 1.9)

    def __init__(self, weights: Path, setup: Setup | None = None) -> None:
        """Only the cloak's gradients need `setup`, and torch."""
        self._weights, self._setup = weights, setup
        self.lens = search.Lens(self._look_zoomed, _PHOTO_SIDE, glance_side=416, longest_side=2720)
        self.video_threads = min(_threads(), _MOST_FRAMES_AT_ONCE)
        try:
            self._session = _session_for_any_size(weights)
            self._input = self._session.get_inputs()[0].name
            self.look(np.zeros((64, 96, 3), np.uint8), 96, 1)
        except Exception as error:
            raise ModelError(
                f"{weights} is not YOLOX, or is damaged. Replace or remove it."
            ) from error

    def find(self, pixels: Pixels) -> Sequence[Sighting]:
        return search.find(self.lens, self.lens, pixels)

    def find_in_video(self, pixels: Pixels) -> Sequence[Sighting]:
        return video_search.find(self.look, pixels)

    def find_turned(self, pixels: Pixels, known: Sequence[Sighting]) -> Sequence[Sighting]:
        return video_search.find_turned(self.look, pixels, known)

    def sweep(self, pixels: Pixels) -> Sequence[Sighting]:
        return search.sweep(self._look_zoomed, pixels)

    def detect(self, pixels: Pixels, threshold: float) -> Sequence[Sighting]:
        return self.look(pixels, _STOCK_SIDE, threshold)

    def candidates(self, image: Tensor, zoom: float) -> tuple[Tensor, Tensor]:
        import torch
        from torch.nn.functional import interpolate, pad

        scale = zoom * _STOCK_SIDE / max(image.shape[2:])
        height, width = (max(1, round(side * scale)) for side in image.shape[2:])
        bgr = interpolate(image.flip(1), (height, width), mode="bilinear") * 255
        bgr = pad(bgr, (0, -width % _STRIDES[-1], 0, -height % _STRIDES[-1]), value=_PADDING)
        rows = self._with_gradients(bgr)[0][0]
        boxes = _boxes(rows.detach().numpy(), _cells(*bgr.shape[2:]), np.array([width, height]))
        boxes[:, 2:] += boxes[:, :2]
        scores = rows[:, _OBJECT] * rows[:, _PERSON]
        return scores.clamp(1e-9, 1 - 1e-6).logit(), torch.from_numpy(boxes).float()

    @cached_property
    def _with_gradients(self) -> privkit.OnnxNetwork:
        assert self._setup
        return privkit.OnnxNetwork(self._weights, self._setup.device, self._setup.fast_dtype)

    def look(self, pixels: Pixels, side: int, threshold: float) -> list[Sighting]:
        """One pass over the picture, scaled so that its longer side has `side` pixels."""
        picture = Box(0, 0, pixels.shape[1], pixels.shape[0])
        image, scale = _as_input(pixels, side)
        rows = self._session.run(None, {self._input: image})[0][0]
        cells = _cells(*image.shape[2:])
        if rows.shape != (len(cells), _COLUMNS):
            raise ValueError(f"it gives {rows.shape}, not {(len(cells), _COLUMNS)}")
        likely = rows[:, _OBJECT] >= min(threshold, _THING_THRESHOLD)
        rows, cells = rows[likely], cells[likely]
        boxes = _boxes(rows, cells, scale)
        people = _best(boxes, rows[:, _OBJECT] * rows[:, _PERSON], threshold, picture)
        thing_scores = rows[:, _OBJECT] * rows[:, _THINGS].max(axis=1)
        things = _best(boxes, thing_scores, _THING_THRESHOLD, picture)
        return carried.attach(people, [thing.box for thing in things])

    def _look_zoomed(self, pixels: Pixels, zoom: float, threshold: float) -> list[Sighting]:
        return self.look(pixels, round(zoom * _PHOTO_SIDE), threshold)


def _session_for_any_size(weights: Path) -> Any:
    """The published graphs declare one size, but their layers take any multiple of 32."""
    model = onnx.load_model_from_string(weights.read_bytes())
    (image,), (rows,) = model.graph.input[:1], model.graph.output
    height, width = image.type.tensor_type.shape.dim[2:]
    height.dim_param, width.dim_param = "height", "width"
    rows.type.tensor_type.shape.dim[1].dim_param = "cells"
    del model.graph.value_info[:]
    options = onnxruntime.SessionOptions()
    options.log_severity_level = _FATAL_ONLY
    options.intra_op_num_threads = max(1, _threads() // _MOST_FRAMES_AT_ONCE)
    # Idle threads would otherwise keep a core busy, which decoding and tracking need.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, ["CPUExecutionProvider"]
    )


def _threads() -> int:
    """onnxruntime reads no variable, and counts cores that this process may not use."""
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return max(1, int(asked) if asked.isdecimal() else cv2.getNumberOfCPUs())


def _as_input(pixels: Pixels, side: int) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
    """BGR in levels, padded at the right and bottom. With the scale across and down."""
    given = np.array(pixels.shape[1::-1])
    width, height = (max(1, round(each * side / given.max())) for each in given)
    # Bilinear shrinking by more than half skips pixels.
    method = cv2.INTER_AREA if 2 * side < given.max() else cv2.INTER_LINEAR
    resized = cv2.resize(pixels, (width, height), interpolation=method)
    padded = [each + -each % _STRIDES[-1] for each in (height, width)]
    image = np.full((1, 3, *padded), _PADDING, np.float32)
    for channel, plane in enumerate(reversed(cv2.split(resized))):
        image[0, channel, :height, :width] = plane
    return image, (width, height) / given


@lru_cache(maxsize=8)
def _cells(height: int, width: int) -> NDArray[np.int64]:
    """For each row of the output: its cell's column and row, and its stride."""
    levels = []
    for stride in _STRIDES:
        rows, columns = np.indices((height // stride, width // stride)).reshape(2, -1)
        levels.append(np.column_stack([columns, rows, np.full_like(rows, stride)]))
    return np.concatenate(levels)


def _boxes(
    rows: NDArray[np.float32], cells: NDArray[np.int64], scale: NDArray[Any]
) -> NDArray[np.float64]:
    """Left, top, width and height, divided by the scale across and down."""
    centres = (rows[:, :2] + cells[:, :2]) * cells[:, 2:] / scale
    sizes = np.exp(rows[:, 2:4]) * cells[:, 2:] / scale
    return np.hstack([centres - sizes / 2, sizes])


def _best(
    boxes: NDArray[np.float64], scores: NDArray[np.float32], threshold: float, picture: Box
) -> list[Sighting]:
    """One box for each object, the surest first. `boxes` are left, top, width and height."""
    finds = []
    for at in cv2.dnn.NMSBoxes(boxes.tolist(), scores.tolist(), threshold, _SAME_OBJECT_IOU):
        left, top, width, height = boxes[at]
        box = Box.around(left, top, left + width, top + height).intersection(picture)
        if box.area:
            finds.append(Sighting(box, float(scores[at])))
    return finds
