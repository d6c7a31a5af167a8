"""The photo formats that privkit reads and writes."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class OutputFormat:
    name: str
    """As Pillow calls it."""
    lossless: bool
    has_alpha: bool = True
    save_options: Mapping[str, object] = field(default_factory=dict)
    has_16_bits: bool = False


_JPEG = OutputFormat("JPEG", False, False, {"quality": 95, "subsampling": 0})
_TIFF = OutputFormat("TIFF", True, has_16_bits=True)

WRITTEN = {
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
    ".png": OutputFormat("PNG", True, has_16_bits=True),
    ".webp": OutputFormat("WEBP", True, save_options={"lossless": True, "exact": True}),
    ".avif": OutputFormat("AVIF", False, save_options={"quality": 92, "subsampling": "4:4:4"}),
    ".tif": _TIFF,
    ".tiff": _TIFF,
}

# Suffixes that are read but not written, with the nearest that is.
_CONVERTED = {
    ".heic": ".jpg",
    ".heif": ".jpg",
    ".hif": ".jpg",
    ".jpe": ".jpg",
    ".mpo": ".jpg",
    ".jfif": ".jpg",
    ".apng": ".png",
    ".gif": ".png",
    ".bmp": ".png",
}

# Naming the decoders keeps a file from reaching any of Pillow's others, such as Ghostscript.
READ = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "GIF", "BMP")
ANIMATED = ("PNG", "WEBP", "AVIF")
ANIMATION_SUFFIXES = (".png", ".webp", ".avif")


PHOTO_SUFFIXES = WRITTEN.keys() | _CONVERTED.keys()


def output_suffix(suffix: str) -> str:
    """The input's own suffix where we can write that, otherwise the nearest."""
    return suffix if suffix.lower() in WRITTEN else _CONVERTED.get(suffix.lower(), ".png")
