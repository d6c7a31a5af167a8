"""The largest inputs that privkit takes. Each is refused from its header, before it is decoded."""

import math
from collections.abc import Sequence

from PIL import Image

from privkit._types.errors import PrivkitError

PHOTO_MEGAPIXELS = 250
FRAME_MEGAPIXELS = 36
MOST_PAGES = 1000
MOST_SILHOUETTES = 100_000
SEQUENCE_GIGABYTES = 2

# Pillow's own limit is below the 200 megapixels of some phones.
if Image.MAX_IMAGE_PIXELS:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, PHOTO_MEGAPIXELS * 10**6)


def too_large_photo() -> PrivkitError:
    return PrivkitError(f"The photo is over the limit of {PHOTO_MEGAPIXELS} megapixels.")


def refuse_large_photo(width: int, height: int) -> None:
    if width * height > PHOTO_MEGAPIXELS * 1e6:
        raise too_large_photo()


def refuse_large_animation(width: int, height: int, frames: int) -> None:
    """Its encoder holds every frame at once."""
    refuse_large_frame(width, height)
    if width * height * frames > PHOTO_MEGAPIXELS * 1e6:
        raise PrivkitError(
            f"Its frames together are over the limit of {PHOTO_MEGAPIXELS} megapixels. "
            "Convert it to a video."
        )


def refuse_large_frame(width: int, height: int) -> None:
    if width * height > FRAME_MEGAPIXELS * 1e6:
        raise PrivkitError(f"Its frames are over the limit of {FRAME_MEGAPIXELS} megapixels.")


def refuse_many_pages(pages: int) -> None:
    if pages > MOST_PAGES:
        raise PrivkitError(f"It is over the limit of {MOST_PAGES:,} pages. Split it.")


def refuse_large_sequence(*, frames: int = 0, size: int = 0) -> None:
    if frames > MOST_SILHOUETTES:
        raise PrivkitError(f"It is over the limit of {MOST_SILHOUETTES:,} frames. Split it.")
    if size > SEQUENCE_GIGABYTES * 1e9:
        raise PrivkitError(f"It is over the limit of {SEQUENCE_GIGABYTES} GB. Split it.")


def refuse_large_array(shape: Sequence[int], item_size: int) -> None:
    if len(shape) == 3:
        refuse_large_sequence(frames=shape[0])
        refuse_large_frame(*shape[1:])
    refuse_large_sequence(size=math.prod(shape) * item_size)
