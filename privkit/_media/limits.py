"""The largest inputs that privkit takes. Each is refused from its header, before it is decoded."""

import math
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from PIL import Image

from privkit._types.errors import PrivkitError

PHOTO_MEGAPIXELS = 250
LONGEST_SIDE = 100_000
FRAME_MEGAPIXELS = 36
MOST_FRAMES = 3_000_000
MOST_PAGES = 1000
MOST_SILHOUETTES = 100_000
SEQUENCE_GIGABYTES = 2

_pillows_limit = threading.RLock()


@contextmanager
def photo_limit_in_pillow() -> Iterator[None]:
    """Its own is below the 200 megapixels of some phones. The host program gets it back."""
    with _pillows_limit:
        theirs = Image.MAX_IMAGE_PIXELS
        Image.MAX_IMAGE_PIXELS = PHOTO_MEGAPIXELS * 10**6
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = theirs


def too_large_photo() -> PrivkitError:
    return PrivkitError(f"The photo is over the limit of {PHOTO_MEGAPIXELS} megapixels.")


def refuse_large_photo(width: int, height: int) -> None:
    if width * height > PHOTO_MEGAPIXELS * 1e6:
        raise too_large_photo()
    _refuse_long_side(width, height)


def _refuse_long_side(width: int, height: int) -> None:
    if max(width, height) > LONGEST_SIDE:
        raise PrivkitError(f"One of its sides is over the limit of {LONGEST_SIDE:,} pixels.")


def refuse_long_video(frames: int) -> None:
    if frames > MOST_FRAMES:
        raise PrivkitError(f"It is over the limit of {MOST_FRAMES:,} frames. Split it.")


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
    _refuse_long_side(width, height)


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
