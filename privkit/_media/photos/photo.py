"""Any ordinary picture as upright 8-bit RGB, with its alpha, depth and profile set aside."""

import io
from dataclasses import dataclass
from functools import cached_property, partial
from typing import IO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageOps

from privkit._media.crop import Crop
from privkit._media.photos.backdrop import Backdrop
from privkit._media.photos.depth import Deep, is_deep, read_deep
from privkit._media.photos.metadata import metadata_of, viewing_notices
from privkit._types.clip import Pixels
from privkit._types.errors import PrivkitError

_GREY_MODES = ("1", "L", "LA", "I;16", "I;16B", "I;16L")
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
    xmp: bytes | None = None

    @cached_property
    def backdrop(self) -> Backdrop:
        return Backdrop.behind(self.pixels, self.alpha)

    @property
    def seen(self) -> Pixels:
        """What is searched and treated: the colours, and whatever the alpha channel draws."""
        return self.backdrop.showing(self.pixels, self.alpha)


def photo_of(image: Image.Image, file: IO[bytes], bits: int | None = None) -> Photo:
    """`image` is opened from `file`, and not yet loaded."""
    if image.mode in ("I", "F"):
        raise PrivkitError("It has 32-bit or signed pixels. Save it with 8 or 16 bits.")
    header = header_of(file)
    has_more_bits, page = is_deep(image, header), image.tell()
    image.load()
    orientation, notices = image.getexif().get(0x0112, 1), viewing_notices(image)
    profile, xmp = image.info.get("icc_profile") or None, image.info.get("xmp")
    if not profile and _has_other_colours(image, header):
        notices.append("Its colour tags cannot be kept, so colours may look different.")
    crop = crop_of(image, file, header)
    ImageOps.exif_transpose(image := crop.picture(image), in_place=True)
    metadata = metadata_of(image) + crop.hidden
    photo = partial(Photo, is_grey=image.mode in _GREY_MODES, metadata=metadata, xmp=xmp)
    if deep := read_deep(image, file, page, orientation, bits) if has_more_bits else None:
        return photo(deep.pixels, deep.alpha, deep, profile, notices=tuple(notices))
    notices += ["Reduced to 8 bits a channel."] * has_more_bits
    if image.mode in ("CMYK", "LAB"):
        notices.append(f"Converted from {image.mode} to sRGB.")
        image, profile = _to_srgb(image, profile), None
    return photo(*colour_and_alpha(image), None, profile, notices=tuple(notices))


def header_of(file: IO[bytes]) -> bytes:
    place = file.tell()
    file.seek(0)
    header = file.read(_HEADER_BYTES)
    file.seek(place)
    return header


def crop_of(image: Image.Image, file: IO[bytes], header: bytes) -> Crop:
    """Pillow does not apply an AVIF's crop, and FFmpeg can tell what it is."""
    if image.format != "AVIF" or b"clap" not in header:
        return Crop()
    from privkit._media.videos.container import described, opened

    file.seek(0)
    with opened(partial(io.BytesIO, file.read())) as container:
        return Crop.described_in(described(container), image.size)


def colour_and_alpha(image: Image.Image) -> tuple[Pixels, NDArray[np.uint8] | None]:
    alpha = None
    if image.has_transparency_data:
        image = image.convert("RGBA")
        alpha = np.asarray(image.getchannel("A"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB")), alpha


def _has_other_colours(image: Image.Image, header: bytes) -> bool:
    """Whether tags, in place of a profile, say that it is not sRGB."""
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
