"""The default finder for photos: DETR decides who is there, and YOLOX tells it where to look."""

from collections.abc import Sequence

from privkit import Pixels, Sighting
from privkit_people import search
from privkit_people.detr import Detr
from privkit_people.yolox import Yolox


class PairedFinder:
    def __init__(self, detr: Detr, yolox: Yolox) -> None:
        self._detr, self._yolox = detr, yolox

    def find(self, pixels: Pixels) -> Sequence[Sighting]:
        return search.find(self._detr.lens, self._yolox.lens, pixels)

    def find_in_video(self, pixels: Pixels) -> Sequence[Sighting]:
        return self._yolox.find_in_video(pixels)

    def sweep(self, pixels: Pixels) -> Sequence[Sighting]:
        return self._detr.sweep(pixels)
