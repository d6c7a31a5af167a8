"""FastestDet as a detector for the cloak. It fills the role from outside, as a plugin would."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import cv2
import onnx
import onnx2torch
import torch
from torch import Tensor
from torch.nn import functional
from torchvision.ops import box_convert, nms

from privkit import DETECTOR, Backend, Box, Pixels, Sighting

_SIDE = 352
_NMS_IOU = 0.45


class FastestDet:
    threshold = 0.65

    def __init__(self, path: Path) -> None:
        # Only after privkit, whose import switches its telemetry off.
        import onnxruntime

        self._session = onnxruntime.InferenceSession(path)
        graph = onnx.shape_inference.infer_shapes(onnx.load(path))
        _declare_batch_norm_ranks(graph)
        self._network = onnx2torch.convert(graph).eval().requires_grad_(False)

    def detect(self, pixels: Pixels, threshold: float) -> Sequence[Sighting]:
        batch = cv2.dnn.blobFromImage(pixels, 1 / 255, (_SIDE, _SIDE), swapRB=True)
        output = torch.from_numpy(self._session.run(None, {"input.1": batch})[0])
        scores, boxes = _decode(output)
        scores = scores * (output[0, 5:].argmax(0).flatten() == 0)
        corners = boxes * torch.tensor([pixels.shape[1], pixels.shape[0]] * 2)
        return [
            Sighting(Box.around(*corners[index].tolist()), float(scores[index]))
            for index in nms(corners, scores, _NMS_IOU)
            if scores[index] >= threshold
        ]

    def candidates(self, image: Tensor, zoom: float) -> tuple[Tensor, Tensor]:
        """The network's input size is fixed, so `zoom` has no effect."""
        resized = functional.interpolate(image.flip(1), (_SIDE, _SIDE), mode="bilinear")
        scores, boxes = _decode(self._network(resized))
        return scores.logit(eps=1e-6), boxes.detach()


def _decode(output: Tensor) -> tuple[Tensor, Tensor]:
    cells = output.shape[-1]
    values = output[0].flatten(1).T
    scores = values[:, 0].clamp(min=1e-9) ** 0.6 * values[:, 5].clamp(min=1e-9) ** 0.4
    grid = torch.cartesian_prod(torch.arange(cells), torch.arange(cells)).flip(1)
    centred = torch.cat([(grid + values[:, 1:3].tanh()) / cells, values[:, 3:5].sigmoid()], dim=1)
    return scores, box_convert(centred, "cxcywh", "xyxy")


def _declare_batch_norm_ranks(model: onnx.ModelProto) -> None:
    """onnx2torch stops at a batch norm whose input has no known rank."""
    ranked = {info.name for info in model.graph.value_info if info.type.tensor_type.shape.dim}
    for node in model.graph.node:
        if node.op_type == "BatchNormalization" and node.input[0] not in ranked:
            model.graph.value_info.append(
                onnx.helper.make_tensor_value_info(
                    node.input[0], onnx.TensorProto.FLOAT, [None] * 4
                )
            )


@cache
def fastestdet() -> FastestDet:
    path = Path(os.environ.get("PRIVKIT_MODELS", ""), "FastestDet.onnx")
    if not path.is_file():
        raise SystemExit("Set PRIVKIT_MODELS to a folder that holds FastestDet.onnx.")
    return FastestDet(path)


FASTESTDET = Backend("fastestdet", roles=(DETECTOR,), load=lambda setup: fastestdet())
