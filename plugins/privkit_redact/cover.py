"""Painting the covers."""

from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image, ImageFilter

from privkit import Box, Clip, Kind, Mask, Person, Pixels
from privkit_redact.options import CoverOptions

_MIN_CELL_PIXELS = 12


class Covers:
    """Where these people's covers lie in each frame of a clip."""

    def __init__(self, people: Sequence[Person], clip: Clip, options: CoverOptions) -> None:
        self._people, self._bounds, self._options = people, clip.box, options
        self._boxes: dict[int, dict[int, Box]] = {}
        if clip.kind == Kind.VIDEO and options.is_boxed:
            from privkit_redact.steady import steadied

            for person in people:
                boxes = {at: options.box(seen) for at, seen in person.sightings.items()}
                self._boxes[person.number] = steadied(boxes, clip.fps, options.steady_seconds)

    def paint(self, canvas: Pixels, original: Pixels, index: int) -> None:
        for hidden, area in self._places(index):
            fill = _fill(original, hidden, area.box, self._options)
            where = True if area.pixels.all() else area.pixels[..., None]
            np.copyto(canvas[area.box.slices], fill, where=where)

    def _places(self, index: int) -> Iterator[tuple[Mask, Mask]]:
        """What is to be hidden, and the larger area that gets covered."""
        present = [(p.sightings[index], p.number) for p in self._people if index in p.sightings]
        # Large people last, so that a second box around someone's head does not get finer cells.
        for seen, number in sorted(
            present, key=lambda each: (each[0].box.area, each[0].box, each[1])
        ):
            if boxes := self._boxes.get(number):
                # Colours from within the outline would bring it back.
                area = Mask.filled(boxes[index].intersection(self._bounds))
                yield area, area
            else:
                yield self._options.places(seen, self._bounds)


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
