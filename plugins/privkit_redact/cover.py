"""Painting the covers: one for each person, the nearer over the further."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from privkit import Box, Clip, Kind, Mask, Person, Pixels, Sighting
from privkit_redact import fills
from privkit_redact.options import CoverOptions, RedactFaceOptions
from privkit_redact.shapes import Edges, Shape

# The line that tells a cover from those behind it. Its width is a share of the picture's.
_RIM, _MIN_RIM_PIXELS = 0.0014, 1.25
_RIM_CONTRAST = 0.3
_LIGHT_FROM = 160


class Covers:
    """Where these people's covers lie in each frame of a clip."""

    def __init__(self, people: Sequence[Person], clip: Clip, options: CoverOptions) -> None:
        self._people, self._bounds, self._options = people, clip.box, options
        self._is_for_faces = isinstance(options, RedactFaceOptions)
        has_rim = options.rim and options.style == "solid"
        self._rim = has_rim * max(_MIN_RIM_PIXELS, _RIM * max(clip.width, clip.height))
        self._rim_level = 0 if np.mean(options.rgb) >= _LIGHT_FROM else 255
        self._steady: dict[int, list[tuple[Edges, Box]]] | None = None
        if clip.kind == Kind.VIDEO and options.is_steady:
            self._steady = defaultdict(list)
            for person in people:
                for index, edges in options.steadied(person, clip.fps).items():
                    self._steady[index].append((edges, self._limit(person.sightings.get(index))))

    def paint(self, canvas: Pixels, original: Pixels, index: int) -> None:
        """A solid cover does not read `original`."""
        covered = np.zeros(canvas.shape[:2], bool)
        for shape, source in self._shapes(index):
            if not shape.box.area:
                continue
            if self._options.style == "solid":
                fill = fills.solid(shape.box, self._options)
            else:
                # In a steady cover, colours from within the outline would bring the outline back.
                source_or_all = source or Mask.filled(shape.box)
                fill = fills.coarse(original, source_or_all, shape.box, self._options)
            self._lay(canvas[shape.box.slices], covered[shape.box.slices], shape, fill)

    def _shapes(self, index: int) -> Iterator[tuple[Shape, Mask | None]]:
        """From the furthest to the nearest, each with the pixels that give a blur its colours."""
        options = self._options
        if self._steady is not None:
            places = sorted(self._steady.get(index, ()), key=lambda each: options.nearness(each[0]))
            yield from ((options.steady_shape(*place), None) for place in places)
            return
        present = (seen for each in self._people if (seen := each.sightings.get(index)))
        for seen in sorted(present, key=lambda each: options.nearness(options.hidden(each).box)):
            yield options.fitted_shape(seen, self._limit(seen)), options.hidden(seen)

    def _limit(self, seen: Sighting | None) -> Box:
        """A face's margin is for its finder's errors. Around a box on a body it would be huge."""
        is_exact = seen and seen.face and seen.face.is_drawn and self._is_for_faces
        return seen.box.intersection(self._bounds) if seen and is_exact else self._bounds

    def _lay(self, canvas: Pixels, covered: NDArray[np.bool_], shape: Shape, fill: Pixels) -> None:
        import cv2

        inside = shape.depth >= self._rim + 0.5
        edge = np.nonzero((shape.depth > -0.5) & ~inside)
        depth, colours = shape.depth[edge][:, None], fill[edge].astype(np.float32)
        rim = (np.minimum(self._rim + 0.5 - depth, self._rim)).clip(0, 1) * covered[edge][:, None]
        colours += _RIM_CONTRAST * rim * (self._rim_level - colours)
        opacity = (depth + 0.5).clip(0, 1)
        canvas[edge] = (opacity * colours + (1 - opacity) * canvas[edge]).round()
        cv2.copyTo(fill, inside.view(np.uint8), canvas)
        covered |= shape.depth >= 0
