"""The contracts of the roles that give pictures, or vectors that describe them."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from privkit._types.clip import Pixels
from privkit._types.contracts.values import (
    ContractError,
    expect_floats,
    expect_number,
    expect_picture,
    shown,
)
from privkit._types.person import Face

Method: TypeAlias = Callable[..., Any]

# Wide enough for a model that computes in 16 bits.
_LENGTH_SLACK = 0.02
_BLANK_LEVELS = 8


def _embed(embed: Method, pixels: Pixels, inside: NDArray[np.bool_]) -> Any:
    return _unit_vector(embed(pixels, inside), lambda: pixels[inside])


def _embed_face(embed: Method, pixels: Pixels, face: Face) -> Any:
    return _unit_vector(embed(pixels, face), lambda: pixels[face.box.slices])


def _embed_with_gradient(embed: Method, image: Any, face: Face) -> Any:
    vector = embed(image, face)
    expect_floats(vector, "a vector", (None,))
    return vector


def _unit_vector(vector: Any, place: Callable[[], Pixels]) -> Any:
    """A short vector resembles nothing, and so would pass every check."""
    expect_floats(vector, "a vector", (None,))
    length = float((vector * vector).sum()) ** 0.5
    if abs(length - 1) > _LENGTH_SLACK and not (length == 0 and _is_blank(place())):
        raise ContractError("a vector of length 1", f"one of length {length:.3g}")
    return vector


def _is_blank(place: Pixels) -> bool:
    """Where there is no texture to describe, zeros are a fair answer."""
    return not place.size or bool(place.reshape(-1, 3).std(axis=0).min() < _BLANK_LEVELS)


def _cosine(value: object) -> float:
    return expect_number(value, "a cosine", -1, 1)


def _inpaint(
    inpaint: Method,
    pixels: Pixels,
    hole: NDArray[np.bool_],
    seed: int,
    progress: Callable[[float], None],
) -> Pixels:
    return expect_picture(inpaint(pixels, hole, seed, progress), pixels)


def _side(value: Any) -> Any:
    if not value >= 1:
        raise ContractError("a number of pixels from 1", shown(value))
    return value


def _align(align: Method, mask: NDArray[np.bool_]) -> NDArray[np.uint8]:
    canvas = np.asarray(align(mask))
    if canvas.dtype != np.uint8 or canvas.ndim != 2 or not canvas.size:
        raise ContractError("uint8 with shape (height, width)", shown(canvas))
    if canvas.max() == 1:
        raise ContractError("255 for the body", "1")
    return canvas


EMBEDDER_CONTRACT: dict[str, Method] = {"threshold": _cosine, "embed": _embed}
FACE_EMBEDDER_CONTRACT: dict[str, Method] = {
    "threshold": _cosine,
    # Above 1 it is never reached, and then nobody is kept by mistake.
    "sure_threshold": lambda value: expect_number(value, "a cosine"),
    "embed_face": _embed_face,
    "embed_with_gradient": _embed_with_gradient,
}
INPAINTER_CONTRACT: dict[str, Method] = {"side": _side, "inpaint": _inpaint}
ALIGNER_CONTRACT = {"align": _align}
