"""Any ordinary picture as upright 8-bit RGB, with its alpha, depth and profile set aside."""

import io
from dataclasses import dataclass
from typing import IO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageOps

from privkit._media.photos.depth import Deep, is_deep, read_deep
from privkit._types.clip import Pixels
from privkit._types.errors import PrivkitError

_GREY_MODES = ("1", "L", "LA", "I;16", "I;16B", "I;16L")
# What Pillow reports of a file that holds only pixels and a profile. Anything else is metadata.
_PLAIN_INFO = {
    *("icc_profile", "jfif", "jfif_version", "jfif_unit", "jfif_density", "dpi", "resolution"),
    *("compression", "loop", "background", "timestamp", "duration", "bbox", "disposal", "blend"),
    *("gamma", "srgb", "chromaticity", "interlace", "aspect", "transparency"),
    *("progressive", "progression", "adobe", "adobe_transform"),
}
_PLAIN_TIFF_TAGS = {
    *(256, 257, 258, 259, 262, 273, 277, 278, 279),
    *(282, 283, 284, 296, 317, 338, 339, 34675),
}
_SRGB_GAMMA = 0.45455
_SRGB_CHROMATICITY = (0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06)
# H.273's numbers for sRGB's primaries, and for none.
_SRGB_PRIMARIES = (1, 2)
_HEADER_BYTES = 2**16


@dataclass(frozen=True)
class Photo:
    pixels: Pixels
    alpha: NDArray[np.uint8] | None
    deep: Deep | None
    profile: bytes | None
    is_grey: bool
    metadata: tuple[str, ...]
    """The kinds of metadata that the file holds."""
    notices: tuple[str, ...]


def photo_of(image: Image.Image, file: IO[bytes], bits: int | None = None) -> Photo:
    """`image` is opened from `file`, and not yet loaded."""
    if image.mode in ("I", "F"):
        raise PrivkitError("It has 32-bit or signed pixels. Save it with 8 or 16 bits.")
    has_more_bits, page = is_deep(image), image.tell()
    image.load()
    orientation = image.getexif().get(0x0112, 1)
    ImageOps.exif_transpose(image, in_place=True)
    metadata, profile = metadata_of(image), image.info.get("icc_profile") or None
    is_grey = image.mode in _GREY_MODES

    notices = []
    if not profile and _has_other_colours(image, file):
        notices.append("Its colour tags cannot be kept, so colours may look different.")
    if deep := read_deep(image, file, page, orientation, bits) if has_more_bits else None:
        return Photo(deep.pixels, deep.alpha, deep, profile, is_grey, metadata, tuple(notices))
    notices += ["Reduced to 8 bits a channel."] * has_more_bits
    if image.mode in ("CMYK", "LAB"):
        notices.append(f"Converted from {image.mode} to sRGB.")
        image, profile = _to_srgb(image, profile), None
    return Photo(*colour_and_alpha(image), None, profile, is_grey, metadata, tuple(notices))


def colour_and_alpha(image: Image.Image) -> tuple[Pixels, NDArray[np.uint8] | None]:
    alpha = None
    if image.has_transparency_data:
        image = image.convert("RGBA")
        alpha = np.asarray(image.getchannel("A"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB")), alpha


def metadata_of(image: Image.Image) -> tuple[str, ...]:
    tags = getattr(image, "tag_v2", {}).keys() - _PLAIN_TIFF_TAGS
    return tuple(sorted(map(str, image.info.keys() - _PLAIN_INFO | tags)))


def _has_other_colours(image: Image.Image, file: IO[bytes]) -> bool:
    """Whether tags, in place of a profile, say that it is not sRGB."""
    file.seek(0)
    header = file.read(_HEADER_BYTES)
    if image.format in ("HEIF", "AVIF"):
        primaries = header.partition(b"colrnclx")[2][:2]
    else:
        primaries = header.partition(b"\0\0\0\4cICP")[2][:1] if image.format == "PNG" else b""
    tags = (
        image.info.get("gamma", _SRGB_GAMMA),
        *image.info.get("chromaticity", _SRGB_CHROMATICITY),
    )
    is_srgb = len(tags) == 9 and np.allclose(tags, (_SRGB_GAMMA, *_SRGB_CHROMATICITY), atol=0.01)
    return not is_srgb or int.from_bytes(primaries or b"\1") not in _SRGB_PRIMARIES


def _to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile is None:
        return image.convert("RGB")
    source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
    converted = ImageCms.profileToProfile(
        image, source, ImageCms.createProfile("sRGB"), outputMode="RGB"
    )
    assert converted is not None
    return converted
