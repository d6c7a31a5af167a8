"""Loading a transformers or diffusers model from a folder, quietly and strictly."""

from importlib import import_module
from pathlib import Path
from typing import Any

from privkit._types.errors import ModelError


def load_pretrained(architecture: Any, folder: Path, **settings: object) -> Any:
    """A frozen model from safetensors. `settings` go to its `from_pretrained`."""
    library = "diffusers" if architecture.__module__.startswith("diffusers") else "transformers"
    logging = import_module(f"{library}.utils.logging")
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        model, loading = architecture.from_pretrained(
            folder,
            local_files_only=True,
            use_safetensors=True,
            output_loading_info=True,
            **settings,
        )
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
    # Both libraries fill gaps with random weights, and such a model would find nobody.
    if loading["missing_keys"]:
        raise ModelError(
            f"{folder} does not hold a whole {architecture.__name__}: "
            f"{len(loading['missing_keys'])} weights are missing. Replace or remove that folder."
        )
    return model.eval().requires_grad_(False)
