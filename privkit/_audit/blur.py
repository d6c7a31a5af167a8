"""Telling that another tool only blurred or pixelated someone, which passes and can be undone."""

import numpy as np
from PIL import Image

from privkit._people.scene import Scene
from privkit._types.clip import Clip, Pixels
from privkit._types.geometry import Mask

_CELLS = 4
_SAME_LAYOUT = 0.7
_SOFTER = 0.5
_FLAT_LEVELS = 3


def blur_notices(scene: Scene, saved: Clip) -> list[str]:
    """By the frame in which each hidden person is largest."""
    largest = {
        person.number: max(person.sightings.items(), key=lambda each: each[1].box.area)
        for person in scene.hidden
    }
    blurred = sorted(
        number
        for before, after in zip(scene.clip, saved, strict=True)
        for number, (index, seen) in largest.items()
        if index == before.index
        and _keeps_layout(before.pixels, after.pixels, seen.region)
        and _detail(after.pixels, seen.region) < _SOFTER * _detail(before.pixels, seen.region)
    )
    if not blurred:
        return []
    return [
        f"The rough light and shade of person {', '.join(map(str, blurred))} are still there, as "
        "after a blur. Blurred and pixelated people can be re-identified. A solid cover is safer."
    ]


def _keeps_layout(original: Pixels, saved: Pixels, region: Mask) -> bool:
    def cells(plane: np.ndarray) -> np.ndarray:
        inside = Image.fromarray((plane * region.pixels).astype(np.float32))
        return np.asarray(inside.resize((_CELLS, _CELLS), Image.Resampling.BOX))

    shares = cells(region.pixels)
    filled = shares > 0.5
    before, after = (
        cells(each[region.box.slices].mean(axis=2))[filled] / shares[filled]
        for each in (original, saved)
    )
    if filled.sum() < _CELLS or min(before.std(), after.std()) < _FLAT_LEVELS:
        return False
    return bool(np.corrcoef(before, after)[0, 1] > _SAME_LAYOUT)


def _detail(pixels: Pixels, region: Mask) -> float:
    """A new face keeps the light too, but is sharp. The median passes over a mosaic's edges."""
    bends = np.abs(np.diff(pixels[region.box.slices].mean(axis=2), 2))
    return float(np.median(bends[region.pixels[:, 1:-1]]))
