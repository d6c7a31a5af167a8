"""Painting the covers."""

from collections.abc import Iterable

import numpy as np
from PIL import Image, ImageFilter

from privkit import Box, Mask, Pixels, Sighting
from privkit_redact.options import CoverOptions

_MIN_CELL_PIXELS = 12


def paint(
    canvas: Pixels, original: Pixels, people: Iterable[Sighting], options: CoverOptions
) -> None:
    bounds = Box(0, 0, original.shape[1], original.shape[0])
    # Large people last, so that a second box around someone's head does not get finer cells.
    for sighting in sorted(people, key=lambda each: (each.box.area, each.box)):
        hidden, area = options.places(sighting, bounds)
        fill = _fill(original, hidden, area.box, options)
        np.copyto(canvas[area.box.slices], fill, where=area.pixels[..., None])


def _fill(original: Pixels, region: Mask, box: Box, options: CoverOptions) -> Pixels:
    if options.style == "solid":
        return np.array(options.rgb, np.uint8)
    cells = _cell_colours(original[box.slices], region, box, options.cells)
    size = (box.width, box.height)
    if options.style == "pixelate":
        return np.asarray(cells.resize(size, Image.Resampling.NEAREST))
    # Blurred from the cells, so that no deblurring can recover more than they hold.
    smooth = cells.resize((cells.width * 8, cells.height * 8), Image.Resampling.BICUBIC)
    return np.asarray(smooth.filter(ImageFilter.GaussianBlur(4)).resize(size))


def _cell_colours(crop: Pixels, region: Mask, box: Box, count: int) -> Image.Image:
    """Averages of the person's own pixels, so that nothing of a neighbour shows in their cover."""
    cell = max(_MIN_CELL_PIXELS, max(box.width, box.height) / count)
    grid = (max(1, round(box.width / cell)), max(1, round(box.height / cell)))
    inside = region.within(box)
    own = np.where(inside[..., None], crop, crop[inside].mean(axis=0).astype(np.uint8))
    return Image.fromarray(own).resize(grid, Image.Resampling.BOX)
