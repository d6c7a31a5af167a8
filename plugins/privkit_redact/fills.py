"""What a cover is filled with: one colour, or a few of the hidden person's."""

import numpy as np
from PIL import Image, ImageFilter

from privkit import Box, Mask, Pixels
from privkit_redact.options import CoverOptions

_MIN_CELL_PIXELS = 12


def solid(box: Box, options: CoverOptions) -> Pixels:
    row = np.tile(np.array(options.rgb, np.uint8), (1, box.width, 1))
    return row.repeat(box.height, axis=0)


def coarse(original: Pixels, source: Mask, box: Box, options: CoverOptions) -> Pixels:
    """A blur or large pixels for the box, made from the pixels of `source` alone."""
    cells = _cell_colours(original[box.slices], source, box, options.cells)
    size = (box.width, box.height)
    if options.style == "pixelate":
        return np.asarray(cells.resize(size, Image.Resampling.NEAREST))
    # Blurred from the cells, so that no deblurring can recover more than they hold.
    smooth = cells.resize((cells.width * 8, cells.height * 8), Image.Resampling.BICUBIC)
    return np.asarray(smooth.filter(ImageFilter.GaussianBlur(4)).resize(size))


def _cell_colours(crop: Pixels, source: Mask, box: Box, count: int) -> Image.Image:
    cell = max(_MIN_CELL_PIXELS, max(box.width, box.height) / count)
    grid = (max(1, round(box.width / cell)), max(1, round(box.height / cell)))
    inside = source.within(box)
    if inside.any() and not inside.all():
        crop = np.where(inside[..., None], crop, crop[inside].mean(axis=0).astype(np.uint8))
    return Image.fromarray(crop).resize(grid, Image.Resampling.BOX)
