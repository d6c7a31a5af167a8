"""The restorer that stands in when GFPGAN cannot be had."""

from privkit import Face, Pixels


class Unrestored:
    def restore(self, pixels: Pixels, face: Face) -> Pixels:
        return pixels.copy()
