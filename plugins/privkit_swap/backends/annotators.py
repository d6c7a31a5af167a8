"""Importing controlnet-aux, and vetting the pickled weights that it loads."""

import sys
from importlib import import_module
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch

from privkit_swap.backends.loading import quietly, wrong_weights


def import_annotator(name: str) -> Any:
    """The package crashes on import beside a current mediapipe, so that is hidden meanwhile."""
    modules: dict[str, Any] = sys.modules
    mediapipe = modules.get("mediapipe")
    modules["mediapipe"] = None
    try:
        with quietly():
            return import_module(f"controlnet_aux.{name}")
    finally:
        del modules["mediapipe"]
        if mediapipe:
            modules["mediapipe"] = mediapipe


def read_tensors(weights: Path, expected: str) -> Any:
    """The package's own loaders leave `weights_only` to a default that others can change."""
    try:
        return torch.load(weights, map_location="cpu", weights_only=True)
    except UnpicklingError as error:
        raise wrong_weights(weights, expected, "it is not a file of tensors alone") from error
