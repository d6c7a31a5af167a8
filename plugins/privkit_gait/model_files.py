"""A file that the user names for a gait role: an OpenGait checkpoint, or one of our own models."""

from collections.abc import Mapping
from pathlib import Path

from pydantic import ValidationError

from privkit import ModelError, Setup
from privkit_gait.networks.backends import load_backend

_ABILITIES = {
    "recognizer": ("embed", "threshold"),
    "classifier": ("logits", "classes"),
    "prior": ("encode", "decode", "noise", "schedule"),
    "view finder": ("azimuth",),
}


def open_as(kind: str, path: Path, settings: Mapping[str, str], setup: Setup) -> object:
    if not _is_safetensors(path):
        model = _open_checkpoint(path, settings, setup)
    elif settings:
        raise ModelError(f"{path} takes no '{min(settings)}'. Only OpenGait's checkpoints do.")
    else:
        model = load_backend(path, setup.device, setup.fast_dtype)
    kinds = [name for name, needs in _ABILITIES.items() if all(hasattr(model, n) for n in needs)]
    if kind not in kinds:
        raise ModelError(f"{path} is not a {kind}: it holds a gait {' and '.join(kinds)}.")
    return model


def _is_safetensors(path: Path) -> bool:
    """Such a file begins with the length of its JSON header, and then that header."""
    with path.open("rb") as file:
        return file.read(9)[8:] == b"{"


def _open_checkpoint(path: Path, given: Mapping[str, str], setup: Setup) -> object:
    # These import torchvision, which our own models do without.
    from privkit_gait.published.backends import Settings, backend_for
    from privkit_gait.published.checkpoint import read_checkpoint

    try:
        settings = Settings.model_validate(given)
    except ValidationError as error:
        key = str(error.errors()[0]["loc"][0])
        raise ModelError(
            f"{path} cannot take {key}={given[key]}. It takes classes=A+B+C, width=44 or 64, "
            "and threshold=COSINE, between -1 and 1."
        ) from error
    return backend_for(read_checkpoint(path), path, settings, setup)
