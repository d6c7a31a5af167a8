"""Loading a transformers model from a folder, quietly and strictly."""

from pathlib import Path
from typing import Any

from transformers.utils import logging

from privkit import ModelError


def load_pretrained(architecture: Any, folder: Path) -> Any:
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        model, loading = architecture.from_pretrained(
            folder, local_files_only=True, use_safetensors=True, output_loading_info=True
        )
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
    # transformers fills gaps with random weights, and such a model would find nobody.
    if loading["missing_keys"]:
        raise ModelError(
            f"{folder} does not hold a whole {architecture.__name__}: "
            f"{len(loading['missing_keys'])} weights are missing. Replace or remove that folder."
        )
    return model.eval().requires_grad_(False)
