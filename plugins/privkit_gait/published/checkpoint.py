"""Reading an OpenGait checkpoint. Its keys say which network it holds."""

import re
import warnings
from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor

from privkit import ModelError
from privkit_gait.published.networks import DeepGaitV2, GaitBase, Network, SwinGait

_CLASS_KEY = "BNNecks.fc_bin"
_KNOWN = "OpenGait's GaitBase, DeepGaitV2 (P3D), SwinGait or ScoNet"


def read_checkpoint(path: Path) -> Network:
    """Frozen, in float32, on the CPU."""
    weights = _weights_in(path)
    network = _empty_network_for(weights)
    if network is None:
        raise ModelError(
            f"{path} holds another architecture than {_KNOWN}: its first key is "
            f"{next(iter(weights))!r}."
        )
    if misfit := _first_misfit(weights, network.state_dict()):
        raise ModelError(
            f"{path} holds another architecture than {_KNOWN}: it is nearest to "
            f"{type(network).__name__}, but {misfit}."
        )
    # NaN would come out as a similarity that is above no limit and near to nobody.
    if spoilt := next((key for key, value in weights.items() if not value.isfinite().all()), None):
        raise ModelError(f"{path} is damaged, or its training diverged: {spoilt!r} is not finite.")
    network.load_state_dict(weights, strict=True, assign=True)
    return network.float().eval().requires_grad_(False)


def _weights_in(path: Path) -> Mapping[str, Tensor]:
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            content = torch.load(file, map_location="cpu", weights_only=True)
    except MemoryError:
        raise
    # Bytes that are no checkpoint can fail anywhere in the unpickler, in any way.
    except Exception as error:
        if code := re.search(r"GLOBAL ([\w.]+)", str(error)):
            raise _more_than_tensors(path, f"it asks for {code[1]}") from error
        raise ModelError(
            f"{path} is cut short, damaged, or neither an OpenGait checkpoint nor a model made by "
            "'privkit gait train'."
        ) from error
    weights = content.get("model", content) if isinstance(content, Mapping) else None
    if not isinstance(weights, Mapping) or not any(map(torch.is_tensor, weights.values())):
        raise ModelError(f"{path} is not an OpenGait checkpoint: it has no weights under 'model'.")
    for key, value in weights.items():
        if not (isinstance(key, str) and isinstance(value, Tensor)):
            raise _more_than_tensors(path, f"{key!r} is of the type {type(value).__name__}")
    return weights


def _more_than_tensors(path: Path, cause: str) -> ModelError:
    return ModelError(
        f"{path} holds more than tensors: {cause}. Nothing in it was run. "
        "Ask its maker for a file of the network's state dict alone."
    )


def _empty_network_for(weights: Mapping[str, Tensor]) -> Network | None:
    if _CLASS_KEY not in weights or weights[_CLASS_KEY].ndim != 3:
        return None
    for architecture in (GaitBase, SwinGait, DeepGaitV2):
        depths = [
            len({key.removeprefix(stage).split(".")[0] for key in weights if key.startswith(stage)})
            for stage in architecture.stages
        ]
        if all(depths):
            with torch.device("meta"):
                return architecture(depths, weights[_CLASS_KEY].shape[2])
    return None


def _first_misfit(found: Mapping[str, Tensor], wanted: Mapping[str, Tensor]) -> str | None:
    for key, model in wanted.items():
        if key not in found:
            return f"it lacks {key!r}"
        if found[key].shape != model.shape:
            return f"{key!r} has the shape {list(found[key].shape)}, not {list(model.shape)}"
        if found[key].is_floating_point() != model.is_floating_point():
            return f"{key!r} is of the type {found[key].dtype}"
    return next((f"it also has {key!r}" for key in found if key not in wanted), None)
