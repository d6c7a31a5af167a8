"""A decoded frame as players show it: cropped, turned and mirrored, at the first frame's size."""

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from privkit._media.crop import Crop
from privkit._types.clip import Pixels


class Upright:
    def __init__(self, first: av.VideoFrame, crop: Crop, conversion: int) -> None:
        self._conversion, self._crop = conversion, crop
        self._stored = first.width, first.height
        matrix = first.side_data.get("DISPLAYMATRIX")
        xx, xy, _, yx, yy = (
            np.frombuffer(bytes(matrix), np.int32)[:5] if matrix else (1, 0, 0, 0, 1)
        )
        self.swaps_sides = bool(abs(xy) > abs(xx))
        self._across, self._down = (
            -1 if factor < 0 else 1 for factor in ((yx, xy) if self.swaps_sides else (xx, yy))
        )
        width, height = crop.size(*self._stored)
        self.size = (height, width) if self.swaps_sides else (width, height)

    def pixels(self, frame: av.VideoFrame, converter: VideoReformatter) -> Pixels:
        import cv2

        pixels = self._crop.pixels(self._fitted(frame, converter))
        if self.swaps_sides:
            pixels = np.asarray(cv2.transpose(pixels), np.uint8)
        return np.ascontiguousarray(pixels[:: self._down, :: self._across])

    def _fitted(self, frame: av.VideoFrame, converter: VideoReformatter) -> Pixels:
        """Between black bars if its shape has changed, since finders miss a stretched face."""
        full_width, full_height = self._stored
        zoom = min(full_width / frame.width, full_height / frame.height)
        width, height = (max(1, round(side * zoom)) for side in (frame.width, frame.height))
        rgb = converter.reformat(frame, width, height, "rgb24", interpolation=self._conversion)
        pixels = np.asarray(rgb.to_ndarray(), np.uint8)
        spare = (full_height - height, full_width - width, 0)
        return np.pad(pixels, [(n // 2, n - n // 2) for n in spare]) if any(spare) else pixels
