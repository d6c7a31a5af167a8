"""Pictures with 16 bits a channel. Protectors see the top 8, and the rest stay if unpainted."""

import io
from dataclasses import dataclass
from typing import IO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from privkit._types.clip import Pixels

# Cameras store 10, 12 or 14 bits in 16, and the top byte of those would look black to a finder.
_FULL_FROM = 2**14
_BLACK_BELOW = 4
_SMALLEST_PATCH = (9, 9)
_BITS_TAG, _PHOTOMETRIC_TAG, _ORIENTATION_TAG, _PLANES_TAG = 258, 262, 274, 284
_AV1_HIGH_DEPTH = 0x40


@dataclass(frozen=True)
class Deep:
    colour: NDArray[np.uint16]
    opacity: NDArray[np.uint16] | None
    bits: int
    """How many of the 16 the colours use."""

    @property
    def pixels(self) -> Pixels:
        return np.asarray(np.minimum(self.colour >> (self.bits - 8), 255), np.uint8)

    @property
    def alpha(self) -> NDArray[np.uint8] | None:
        return None if self.opacity is None else (self.opacity >> 8).astype(np.uint8)

    def with_pixels(self, pixels: Pixels, where: NDArray[np.bool_]) -> NDArray[np.uint16]:
        colour, wide = self.colour.copy(), pixels[where].astype(np.uint16) * 257
        colour[where] = wide >> (16 - self.bits)
        return colour

    def unsearchable(self) -> NDArray[np.bool_]:
        """Patches that are black to a finder, with detail that brightening would show."""
        import cv2

        dark = (self.pixels.max(axis=2) < _BLACK_BELOW).view(np.uint8)
        patches = cv2.morphologyEx(dark, cv2.MORPH_OPEN, np.ones(_SMALLEST_PATCH, np.uint8))
        has_detail = (self.colour % 2 ** (self.bits - 8)).any(axis=2)
        return np.asarray(patches.view(bool) & has_detail)


def is_in_planes(image: Image.Image) -> bool:
    """16-bit colours, one after the other. Pillow would take each byte of them for a pixel."""
    tags = getattr(image, "tag_v2", {})
    is_planar = tags.get(_PLANES_TAG) == 2 and len(image.getbands()) > 1
    return is_planar and max(tags.get(_BITS_TAG, [8])) > 8


def interleaved(file: IO[bytes], page: int) -> IO[bytes]:
    import tifffile

    file.seek(0)
    copy = io.BytesIO()
    with tifffile.TiffFile(file) as tiff:
        stored = tiff.pages[page]
        tifffile.imwrite(
            copy,
            np.moveaxis(stored.asarray(), 0, 2),
            photometric=stored.photometric,
            planarconfig="contig",
            extrasamples=stored.extrasamples or None,
            iccprofile=stored.iccprofile,
            extratags=[(_ORIENTATION_TAG, "H", 1, stored.tags.valueof(_ORIENTATION_TAG, 1))],
        )
    return copy


def is_deep(image: Image.Image, header: bytes) -> bool:
    """Pillow narrows deep colour as it decodes, and only the raw mode or the header tells."""
    if image.format == "AVIF":
        return bool(int.from_bytes(header.partition(b"av1C")[2][2:3]) & _AV1_HIGH_DEPTH)
    raw_modes = [str(tile.args) for tile in getattr(image, "tile", [])]
    is_packed = image.format == "BMP"
    has_16 = image.mode.startswith("I;16") or any(";16" in mode for mode in raw_modes)
    return (has_16 and not is_packed) or image.info.get("bit_depth", 8) > 8


def read_deep(
    image: Image.Image, file: IO[bytes], page: int, orientation: int, bits: int | None
) -> Deep | None:
    """`image` is Pillow's upright reading. None where all the bits cannot be had."""
    opacity = None
    if image.mode.startswith("I;16"):
        colour = np.repeat(np.asarray(image).astype(np.uint16)[..., None], 3, axis=2)
        if getattr(image, "tag_v2", {}).get(_PHOTOMETRIC_TAG) == 0:
            colour = ~colour
        if (clear := image.info.get("transparency")) is not None:
            opacity = (colour[..., 0] != clear).astype(np.uint16) * 65535
    elif image.format in ("PNG", "TIFF") and image.mode in ("RGB", "RGBA"):
        bands = _decoded(file, page, orientation)
        top_bytes = np.asarray(image)
        if bands is None or not np.array_equal(bands[..., : top_bytes.shape[2]] >> 8, top_bytes):
            return None
        has_alpha = bands.shape[2] == 4 and image.has_transparency_data
        colour, opacity = bands[..., :3], bands[..., 3] if has_alpha else None
    else:
        return None
    return Deep(colour, opacity, bits or _bits_used(colour))


def _bits_used(colour: NDArray[np.uint16]) -> int:
    import cv2

    # A sensor's hot pixels do not count.
    peak = int(cv2.medianBlur(colour.max(axis=2), 3).max())
    return 16 if peak >= _FULL_FROM else max(8, peak.bit_length())


def _decoded(file: IO[bytes], page: int, orientation: int) -> NDArray[np.uint16] | None:
    import cv2

    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    file.seek(0)
    data = np.frombuffer(file.read(), np.uint8)
    _, pages = cv2.imdecodemulti(data, cv2.IMREAD_UNCHANGED, range=(page, page + 1))
    if not pages or pages[0].dtype != np.uint16 or pages[0].ndim != 3:
        return None
    order = (2, 1, 0, 3)[: pages[0].shape[2]]
    return np.dstack([_upright(pages[0][..., band], orientation) for band in order])


def _upright(band: NDArray[np.generic], orientation: int) -> NDArray[np.uint16]:
    image = Image.fromarray(band)
    image.getexif()[0x0112] = orientation
    return np.asarray(ImageOps.exif_transpose(image))
