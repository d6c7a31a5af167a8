"""Opening weights, with errors that name the file, the cause and the remedy."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from privkit import ModelError, Pixels, Setup

Shape = tuple[int, ...]

_CUDA, _CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
# Errors arrive as exceptions, and the published graphs draw many harmless warnings.
_FATAL_ONLY = 4


def import_extra(module: str, weights: Path) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise ModelError(
            f"{weights} is run by {module.partition('.')[0]}, which cannot be imported ({error}). "
            "It is in the extra 'paper'. In privkit's checkout, run: pip install '.[paper]'"
        ) from error


def wrong_weights(weights: Path, kind: str, cause: str) -> ModelError:
    return ModelError(
        f"{weights} is not {kind}: {cause}. "
        "Replace it with the published file, or remove it to have that downloaded."
    )


def open_graph(
    weights: Path, kind: str, setup: Setup, *, takes: Sequence[Shape], gives: Sequence[Shape]
) -> Any:
    """A session that has proved, in a trial run, to take and give these shapes in this order."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = _FATAL_ONLY
    # The arena would hold its peak for as long as the model stays loaded.
    options.enable_cpu_mem_arena = False
    providers = _providers(setup)
    try:
        session = onnxruntime.InferenceSession(weights, options, providers)
    except Exception as error:
        cause = f"it is cut short, damaged or no ONNX graph ({_gist(error)})"
        raise wrong_weights(weights, kind, cause) from error

    inputs = session.get_inputs()
    declared = [tuple(each.shape) for each in inputs]
    if len(declared) != len(takes) or not all(map(_admits, declared, takes)):
        raise wrong_weights(weights, kind, f"it takes {_spelt(declared)}, not {_spelt(takes)}")
    blanks = {
        each.name: np.zeros(shape, np.float32) for each, shape in zip(inputs, takes, strict=True)
    }
    try:
        given = [np.shape(output) for output in session.run(None, blanks)]
    except Exception as error:
        raise wrong_weights(weights, kind, f"it does not run ({_gist(error)})") from error
    if given != list(gives):
        raise wrong_weights(weights, kind, f"it gives {_spelt(given)}, not {_spelt(gives)}")
    return session


def planes_of(pixels: Pixels) -> NDArray[np.float32]:
    """A batch of one RGB picture, in 0-255."""
    return np.ascontiguousarray(pixels.transpose(2, 0, 1)[None], np.float32)


def run(session: Any, *inputs: NDArray[Any]) -> Any:
    """By position, since the published graphs name their inputs differently."""
    names = (each.name for each in session.get_inputs())
    return session.run(None, dict(zip(names, inputs, strict=True)))


def _providers(setup: Setup) -> list[Any]:
    # In this order, since asking for the device imports torch.
    if _CUDA in onnxruntime.get_available_providers() and setup.device.type == "cuda":
        # The default search times every algorithm anew for each size of picture.
        options = {"device_id": setup.device.index or 0, "cudnn_conv_algo_search": "HEURISTIC"}
        return [(_CUDA, options), _CPU]
    return [_CPU]


def _admits(declared: Sequence[object], shape: Shape) -> bool:
    return len(declared) == len(shape) and all(
        side == wanted or not isinstance(side, int)
        for side, wanted in zip(declared, shape, strict=True)
    )


def _spelt(shapes: Sequence[Sequence[object]]) -> str:
    return " + ".join("x".join(map(str, shape)) for shape in shapes) or "nothing"


def _gist(error: Exception) -> str:
    """onnxruntime puts its codes and the path before the reason."""
    reason = str(error).strip().partition("\n")[0].split(" : ", 3)[-1]
    return reason.rpartition(" failed:")[2].strip(" .")
