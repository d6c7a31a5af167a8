"""Any ordinary photo to upright 8-bit RGB, with its alpha and colour profile set aside."""

import io
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np
import pi_heif
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from privkit._media.formats import READ
from privkit._types.clip import Pixels
from privkit._types.errors import PrivkitError, describe

pi_heif.register_heif_opener()

MAX_MEGAPIXELS = 175
# The other pictures in these are previews, depth maps and the like, and are dropped.
_ONE_MAIN_PICTURE = ("MPO", "HEIF")
_GREY_MODES = ("1", "L", "LA", "I;16", "I;16B", "I;16L")
# What Pillow reports of a file that holds only pixels and a profile. Anything else is metadata.
_PLAIN_INFO = {
    *("icc_profile", "jfif", "jfif_version", "jfif_unit", "jfif_density", "dpi", "resolution"),
    *("compression", "loop", "background", "timestamp", "duration"),
    *("gamma", "srgb", "chromaticity", "interlace", "aspect", "transparency"),
    *("progressive", "progression", "adobe", "adobe_transform"),
}
_PLAIN_TIFF_TAGS = {
    *(256, 257, 258, 259, 262, 273, 277, 278, 279),
    *(282, 283, 284, 296, 317, 338, 339, 34675),
}


@dataclass(frozen=True)
class Photo:
    pixels: Pixels
    alpha: NDArray[np.uint8] | None
    profile: bytes | None
    is_grey: bool
    metadata: tuple[str, ...]
    """The kinds of metadata that the file holds. """
    notices: tuple[str, ...]


def read_photo(path: Path) -> Photo:
    try:
        if path.exists() and not path.is_file():
            raise PrivkitError("This is not a regular file.")
        with path.open("rb") as file:
            if not file.peek(1):
                raise PrivkitError("The file is empty.")
            return decode_photo(file)
    except OSError as error:
        raise PrivkitError(f"Cannot read it: {describe(error)}.") from error


def decode_photo(file: IO[bytes]) -> Photo:
    too_large = PrivkitError(f"The photo is over the limit of {MAX_MEGAPIXELS} megapixels.")
    try:
        # Pillow warns about large photos and damaged EXIF, and neither matters here.
        with warnings.catch_warnings(action="ignore"), Image.open(file, formats=READ) as image:
            if image.width * image.height > MAX_MEGAPIXELS * 1e6:
                raise too_large
            return _convert(image)
    except PrivkitError:
        raise
    except Image.DecompressionBombError as error:
        raise too_large from error
    except UnidentifiedImageError as error:
        raise PrivkitError(f"This is not a photo in a known format ({', '.join(READ)}).") from error
    except Exception as error:
        raise PrivkitError(f"The file is truncated or damaged ({describe(error)}).") from error


def _convert(image: Image.Image) -> Photo:
    frames = getattr(image, "n_frames", 1)
    if frames > 1 and image.format not in _ONE_MAIN_PICTURE:
        raise PrivkitError(
            f"It has {frames} frames or pages, and only still photos are read. "
            "Save each one as a file of its own."
        )
    if image.mode in ("I", "F"):
        raise PrivkitError("It has 32-bit or signed pixels. Save it with 8 or 16 bits.")
    notices = ["Reduced to 8 bits a channel."] if _is_deep(image) else []
    ImageOps.exif_transpose(image, in_place=True)
    tags = getattr(image, "tag_v2", {}).keys() - _PLAIN_TIFF_TAGS
    metadata = tuple(sorted(map(str, image.info.keys() - _PLAIN_INFO | tags)))
    profile = image.info.get("icc_profile") or None
    is_grey = image.mode in _GREY_MODES

    if image.mode in ("CMYK", "LAB"):
        notices.append(f"Converted from {image.mode} to sRGB.")
        image, profile = _to_srgb(image, profile), None
    elif image.mode.startswith("I;16"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))

    alpha = None
    if image.has_transparency_data:
        image = image.convert("RGBA")
        alpha = np.asarray(image.getchannel("A"))
    pixels = np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
    return Photo(pixels, alpha, profile, is_grey, metadata, tuple(notices))


def _is_deep(image: Image.Image) -> bool:
    """Pillow narrows 16-bit colour as it decodes, and only the raw mode tells beforehand."""
    raw_modes = [str(tile.args) for tile in getattr(image, "tile", [])]
    return any(";16" in mode for mode in raw_modes) or image.info.get("bit_depth", 8) > 8


def _to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile is None:
        return image.convert("RGB")
    source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
    converted = ImageCms.profileToProfile(
        image, source, ImageCms.createProfile("sRGB"), outputMode="RGB"
    )
    assert converted is not None
    return converted
