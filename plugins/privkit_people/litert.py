"""Running one of MediaPipe's networks on a square picture."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

from privkit import ModelError, Pixels

_MOST_THREADS = 4


class LiteNetwork:
    def __init__(self, weights: Path, outputs: Sequence[str], what: str) -> None:
        """`what` names the model in the error for a file that lacks these outputs."""
        try:
            with _quietly():
                threads = min(cv2.getNumThreads(), _MOST_THREADS)
                self._interpreter = Interpreter(
                    model_content=weights.read_bytes(), num_threads=threads
                )
                self._interpreter.allocate_tensors()
            self._input = self._interpreter.get_input_details()[0]["index"]
            named = {each["name"]: each["index"] for each in self._interpreter.get_output_details()}
            self._outputs = [named[name] for name in outputs]
        except (ValueError, RuntimeError, KeyError) as error:
            raise ModelError(
                f"{weights} is not {what}, or is damaged. Replace or remove it."
            ) from error
        self._lock = Lock()

    def run(self, crop: Pixels) -> list[NDArray[np.float32]]:
        with self._lock:
            self._interpreter.set_tensor(self._input, crop[None] / np.float32(255))
            self._interpreter.invoke()
            return [self._interpreter.get_tensor(index) for index in self._outputs]


@contextmanager
def _quietly() -> Iterator[None]:
    """LiteRT's native code announces itself on standard error, and has no switch for that."""
    if sys.__stderr__ is None:
        yield
        return
    saved = os.dup(2)
    try:
        with open(os.devnull, "w") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


def with_true_depth(
    points: NDArray[np.float32], metres: NDArray[np.float32]
) -> NDArray[np.float32]:
    """The networks also give each joint in metres, and only there is the depth to scale."""
    spreads = [float(each[:, :2].std(axis=0).sum()) for each in (points, metres)]
    depth = metres[:, 2] * spreads[0] / max(spreads[1], 1e-6)
    return np.column_stack([points[:, :2], depth]).astype(np.float32)
