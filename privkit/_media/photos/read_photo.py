"""Opening picture files, with a plain message for whatever is wrong with one."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import IO

import pillow_heif
from PIL import Image, ImageSequence, UnidentifiedImageError

from privkit._media import limits
from privkit._media.photos.depth import interleaved, is_in_planes
from privkit._media.photos.formats import READ
from privkit._media.photos.metadata import metadata_of
from privkit._media.photos.photo import Photo, photo_of
from privkit._types.errors import PrivkitError, describe

pillow_heif.register_heif_opener()

# The other pictures in these are previews, depth maps and the like, and are dropped.
_ONE_MAIN_PICTURE = ("MPO", "HEIF")
_SUBFILE_TYPE, _REDUCED_OR_MASK = 254, 0b101


def read_photo(path: Path) -> Photo:
    with opened_file(path) as file:
        return decode_photo(file)


def decode_photo(file: IO[bytes]) -> Photo:
    first, *others = pages_in(file)
    if others:
        raise PrivkitError(
            f"It has {len(others) + 1} frames or pages, and one photo is needed here. "
            "Save each one as a file of its own."
        )
    return decode_page(file, first)


def decode_page(file: IO[bytes], page: int, bits: int | None = None) -> Photo:
    """`bits` is that of the photo that this file was made from."""
    with opened_picture(file) as image:
        image.seek(page)
        if is_in_planes(image):
            photo = decode_page(interleaved(file, page), 0, bits)
            return replace(photo, metadata=metadata_of(image))
        return photo_of(image, file, bits)


def pages_in(file: IO[bytes]) -> list[int]:
    """Without a TIFF's thumbnails and masks."""
    with opened_picture(file) as image:
        if image.format in _ONE_MAIN_PICTURE:
            return [image.tell()]
        if image.format != "TIFF":
            return list(range(min(getattr(image, "n_frames", 1), limits.MOST_PAGES)))
        pages = []
        for index, page in enumerate(islice(ImageSequence.Iterator(image), limits.MOST_PAGES + 1)):
            limits.refuse_large_photo(*page.size)
            limits.refuse_many_pages(index + 1)
            if not page.getexif().get(_SUBFILE_TYPE, 0) & _REDUCED_OR_MASK:
                pages.append(index)
        return pages or [0]


@contextmanager
def opened_file(path: Path) -> Iterator[IO[bytes]]:
    try:
        if path.is_dir():
            next(path.iterdir(), None)
        if path.exists() and not path.is_file():
            raise PrivkitError("This is not a regular file.")
        with path.open("rb") as file:
            if not file.peek(1):
                raise PrivkitError("The file is empty.")
            yield file
    except OSError as error:
        raise PrivkitError(f"Cannot read it: {describe(error)}.") from error


@contextmanager
def opened_picture(file: IO[bytes]) -> Iterator[Image.Image]:
    try:
        # Pillow warns about large photos and damaged EXIF, and neither matters here.
        with (
            limits.photo_limit_in_pillow(),
            warnings.catch_warnings(action="ignore"),
            Image.open(file, formats=READ) as image,
        ):
            limits.refuse_large_photo(*image.size)
            yield image
    except PrivkitError:
        raise
    except Image.DecompressionBombError as error:
        raise limits.too_large_photo() from error
    except UnidentifiedImageError as error:
        raise PrivkitError("This is not a photo or video in a known format.") from error
    except Exception as error:
        raise PrivkitError(f"The file is truncated or damaged ({describe(error)}).") from error
