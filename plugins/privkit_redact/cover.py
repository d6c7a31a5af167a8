"""Painting the covers."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageFilter

from privkit import Box, Clip, Kind, Mask, Person, Pixels
from privkit_redact.options import CoverOptions

_MIN_CELL_PIXELS = 12


class Covers:
    """Where these people's covers lie in each frame of a clip."""

    def __init__(self, people: Sequence[Person], clip: Clip, options: CoverOptions) -> None:
        self._people, self._bounds, self._options = people, clip.box, options
        is_boxed = clip.kind == Kind.VIDEO and options.is_boxed
        self._boxes = _steady_boxes(people, clip.fps, options) if is_boxed else None

    def paint(self, canvas: Pixels, original: Pixels, index: int) -> None:
        for hidden, area in self._places(index):
            fill = _fill(original, hidden, area.box, self._options)
            where = True if area.pixels.all() else area.pixels[..., None]
            np.copyto(canvas[area.box.slices], fill, where=where)

    def _places(self, index: int) -> list[tuple[Mask, Mask]]:
        """What is to be hidden, and the larger area that gets covered.

        Large people come last, so that a second box around someone's head gets no finer cells.
        """
        if self._boxes is not None:
            boxes = sorted(self._boxes.get(index, ()), key=lambda box: (box.area, box))
            # Colours from within the outline alone would bring the outline back.
            areas = (Mask.filled(box.intersection(self._bounds)) for box in boxes)
            return [(area, area) for area in areas if area.box.area]
        present = (seen for each in self._people if (seen := each.sightings.get(index)))
        ordered = sorted(present, key=lambda seen: (seen.box.area, seen.box))
        return [self._options.places(seen, self._bounds) for seen in ordered]


def _steady_boxes(
    people: Sequence[Person], fps: float, options: CoverOptions
) -> dict[int, list[Box]]:
    from privkit_redact.steady import steadied

    by_frame = defaultdict(list)
    for person in people:
        parts: dict[int, dict[int, Box]] = defaultdict(dict)
        for index, seen in person.sightings.items():
            for part, box in enumerate(options.boxes(seen)):
                parts[part][index] = box
        for boxes in parts.values():
            for index, box in steadied(boxes, fps, options.steady_seconds).items():
                by_frame[index].append(box)
    return by_frame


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
