"""What the backends of the gait roles must return. Listing these must not import torch."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

from privkit import ContractError, expect_floats, expect_number

if TYPE_CHECKING:
    from torch import Tensor

Method: TypeAlias = Callable[..., Any]

# Wide enough for a model that computes in 16 bits.
_LENGTH_SLACK = 0.02


def _embed(embed: Method, walks: Tensor) -> Tensor:
    """A short vector resembles nothing, and so would pass the audit."""
    vectors: Tensor = expect_floats(embed(walks), "vectors", (len(walks), None))
    for length, walk in zip(vectors.detach().norm(dim=1).tolist(), walks, strict=True):
        if abs(length - 1) > _LENGTH_SLACK and walk.any():
            raise ContractError("vectors of length 1", f"one of length {length:.3g}")
    return vectors


def _threshold(value: object) -> float | None:
    return None if value is None else expect_number(value, "a cosine", -1, 1)


def _encode(encode: Method, frames: Tensor) -> Any:
    return expect_floats(encode(frames), "latents", (len(frames), None, None, None))


def _decode(decode: Method, latents: Tensor, width: int) -> Any:
    return expect_floats(decode(latents, width), "frames", (len(latents), 64, width))


def _noise(noise: Method, latents: Tensor, timestep: int) -> Any:
    return expect_floats(noise(latents, timestep), "noise", latents.shape)


RECOGNIZER_CONTRACT: dict[str, Method] = {"threshold": _threshold, "embed": _embed}
PRIOR_CONTRACT: dict[str, Method] = {"encode": _encode, "decode": _decode, "noise": _noise}
CLASSIFIER_CONTRACT = {
    "logits": lambda logits, walks: expect_floats(logits(walks), "logits", (len(walks), None))
}
VIEW_FINDER_CONTRACT = {
    "azimuth": lambda azimuth, walk: expect_number(azimuth(walk), "degrees", -360, 360)
}
