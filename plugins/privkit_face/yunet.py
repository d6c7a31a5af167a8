"""YuNet, through onnxruntime, which runs it in about half the time that OpenCV takes."""

from pathlib import Path

import cv2
import numpy as np
import onnx
import onnxruntime

from privkit import ModelError, Pixels
from privkit_face.search.finds import Finds, joined

STRIDES = (8, 16, 32)
_HEADS = ("cls", "obj", "bbox", "kps")
_FATAL_ONLY = 4
_MOST_FRAMES_AT_ONCE = 4


class YuNet:
    doubtful, sure = 0.4, 0.8

    def __init__(self, weights: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = _FATAL_ONLY
        # Its layers are too small to share out well, so a video's frames run side by side.
        self.video_threads = min(cv2.getNumThreads(), _MOST_FRAMES_AT_ONCE)
        options.intra_op_num_threads = cv2.getNumThreads() // self.video_threads
        # A thread that spins between looks takes a core from decoding and encoding.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # It would plan, and keep, the memory for every size of picture.
        options.enable_mem_pattern = False
        try:
            graph = _for_any_size(weights.read_bytes())
            self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
            self.look(np.zeros((64, 96, 3), np.uint8), 1)
        except Exception as error:
            message = f"{weights} is not YuNet, or is damaged. Replace or remove it."
            raise ModelError(message) from error

    def look(self, pixels: Pixels, threshold: float) -> Finds:
        height, width = pixels.shape[:2]
        rows, columns = (side + -side % max(STRIDES) for side in (height, width))
        bgr = np.zeros((1, 3, rows, columns), np.float32)
        for channel, plane in enumerate(reversed(cv2.split(pixels))):
            bgr[0, channel, :height, :width] = plane
        names = [f"{head}_{stride}" for stride in STRIDES for head in _HEADS]
        outputs = iter(self._session.run(names, {"input": bgr}))

        finds = []
        for stride in STRIDES:
            classes, objects, boxes, points = (next(outputs)[0] for _ in _HEADS)
            scores = np.sqrt(classes * objects)[:, 0]
            (at,) = np.nonzero(scores >= threshold)
            cells = at % (columns // stride) + 1j * (at // (columns // stride))
            finds.append(
                Finds(
                    centres=(cells + boxes[at, :2] @ (1, 1j)) * stride,
                    sides=np.exp(boxes[at, 2:].astype(float)) * stride,
                    points=(cells[:, None] + points[at].reshape(-1, 5, 2) @ (1, 1j)) * stride,
                    scores=scores[at].astype(float),
                )
            )
        return joined(finds).unrepeated()


def _for_any_size(stored: bytes) -> bytes:
    """The published graph was exported for one size of picture."""
    model = onnx.load_model_from_string(stored)
    del model.graph.value_info[:]
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    height, width = model.graph.input[0].type.tensor_type.shape.dim[2:]
    height.dim_param, width.dim_param = "height", "width"
    return bytes(model.SerializeToString())
