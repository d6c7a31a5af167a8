"""The margins that a file tells players to cut off. What they hide is never published."""

import re
from typing import NamedTuple, Self

from PIL import Image

from privkit._types.clip import Pixels
from privkit._types.errors import PrivkitError


class Crop(NamedTuple):
    left: int = 0
    right: int = 0
    top: int = 0
    bottom: int = 0

    @classmethod
    def described_in(cls, description: str, size: tuple[int, int]) -> Self:
        """From FFmpeg's account of a stream."""
        found = re.search(r"^ {6}Frame Cropping: (\d+)/(\d+)/(\d+)/(\d+)", description, re.M)
        crop = cls(*map(int, found.groups())) if found else cls()
        if min(crop.size(*size)) < 1:
            raise PrivkitError("It is damaged: its crop leaves nothing of the picture.")
        return crop

    @property
    def hidden(self) -> tuple[str, ...]:
        """For the list of what a file holds besides the picture that it shows."""
        return ("a margin that a crop hides",) * any(self)

    def size(self, width: int, height: int) -> tuple[int, int]:
        return width - self.left - self.right, height - self.top - self.bottom

    def pixels(self, pixels: Pixels) -> Pixels:
        height, width = pixels.shape[:2]
        return pixels[self.top : height - self.bottom, self.left : width - self.right]

    def picture(self, image: Image.Image) -> Image.Image:
        if not any(self):
            return image
        cut = image.crop(
            (self.left, self.top, image.width - self.right, image.height - self.bottom)
        )
        cut.info["exif"] = image.getexif().tobytes()
        return cut
