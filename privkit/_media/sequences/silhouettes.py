"""From stored values in any range to a clip of silhouettes, refusing what is not one."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from privkit._types.clip import Clip, Frame, Kind
from privkit._types.errors import PrivkitError

Planes: TypeAlias = Callable[[], Iterable[NDArray[Any]]]
"""Gives each frame's values, with shape (height, width), as often as it is called."""

_FRAMES_PER_SECOND = 25
# Of the area of a usual frame's body.
_SPECK_BELOW = 0.015


def body_of(frame: Frame) -> NDArray[np.bool_]:
    return frame.pixels[..., 0] > 127


def check_shape(array: NDArray[Any]) -> None:
    # The narrowest side would be colour channels, or the coordinates of a skeleton's joints.
    if array.ndim != 3 or not len(array) or min(array.shape[1:]) < 8:
        raise PrivkitError(
            f"Silhouettes have shape (frames, height, width), at least 8x8, not {array.shape}."
        )
    if array.dtype.kind not in "biuf":
        raise PrivkitError(f"Silhouettes are booleans or numbers, not {array.dtype.name}.")


def body_value(planes: Planes) -> float:
    """The value that stands for the body: the largest, or for floats 1 or 255."""
    peak, is_float, has_ones = 0.0, False, False
    for plane in planes():
        if not np.isfinite(plane).all() or plane.min() < -0.25 * max(1, plane.max()):
            raise PrivkitError("It holds negative values or NaN. The background must be 0.")
        peak, is_float = max(peak, float(plane.max())), plane.dtype.kind == "f"
        has_ones |= bool(plane.max() == 1)
    if has_ones and peak > 2:
        raise PrivkitError(
            f"The brightest value is 1 in some frames and {peak:g} in others. "
            "Give the body one value throughout."
        )
    # Resizing can overshoot a little.
    usual = [top for top in (1.0, 255.0) if top / 2 < peak <= 1.25 * top]
    if peak == 0 or (is_float and peak <= 0.5):
        raise PrivkitError("Every frame is blank. A silhouette is white on black.")
    return usual[0] if is_float and usual else peak


def silhouette_clip(planes: Planes, top: float) -> Clip:
    """Held compressed, which makes even thousands of large frames small."""
    packed, areas, shape = [], [], (0, 0)
    lit = grey = lit_edge = lit_both_edges = 0.0
    for plane in planes():
        values = (plane.astype(np.float32) * (255 / top)).round().clip(0, 255).astype(np.uint8)
        packed.append(zlib.compress(values.tobytes(), 1))
        areas.append(np.count_nonzero(values > 127))
        shape = values.shape
        lit += np.count_nonzero(values > 24)
        grey += np.count_nonzero((values > 24) & (values < 200))
        edges = np.mean(values[:, [0, -1]] > 127, axis=0)
        lit_edge += edges.mean()
        lit_both_edges += edges.min()
    if grey > 0.6 * lit:
        raise PrivkitError("These look like photos or label maps, not white silhouettes on black.")
    if lit_edge > 0.6 * len(packed):
        raise PrivkitError("The background is white. Invert it: a silhouette is white on black.")
    if lit_both_edges * shape[0] * shape[1] > lit / 2:
        raise PrivkitError(
            "The white runs from one side of the frames to the other. Crop any border, and give "
            "an array the shape (frames, height, width), not (height, width, frames)."
        )
    # Aligned, a speck would fill the canvas, and be taken for the person.
    least = _SPECK_BELOW * np.percentile([int(area) for area in areas if area] or [0], 75)
    blank = zlib.compress(bytes(shape[0] * shape[1]), 1)
    packed = [blank if 0 < area < least else data for data, area in zip(packed, areas, strict=True)]

    def frames() -> Iterator[Frame]:
        for index, data in enumerate(packed):
            values = np.frombuffer(zlib.decompress(data), np.uint8).reshape(*shape, 1)
            yield Frame(np.broadcast_to(values, (*shape, 3)), index, index / _FRAMES_PER_SECOND)

    return Clip(frames, kind=Kind.SILHOUETTES, width=shape[1], height=shape[0], length=len(packed))
