"""Arrays to picture files. Pillow writes neither 16-bit colour nor a profile for each page."""

import io
from collections.abc import Iterable
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, PngImagePlugin

from privkit._media.photos.formats import OutputFormat
from privkit._types.errors import PrivkitError, describe

Page = tuple[NDArray[Any], bytes | None, bytes | None]
"""Grey or RGB, with or without alpha; a colour profile; and XMP."""

_XMP_TAG, _XMP_KEY = 700, "XML:com.adobe.xmp"
_PNG_HEADER = 33
# Its encoder takes more, and no reader opens that.
_LONGEST_IN_AVIF = 32_768


def encode(page: Page, output: OutputFormat) -> bytes:
    (bands, profile, xmp), file = page, io.BytesIO()
    try:
        if output.name == "AVIF" and max(bands.shape) > _LONGEST_IN_AVIF:
            raise PrivkitError(f"a side has over {_LONGEST_IN_AVIF:,} pixels")
        if output.name == "TIFF":
            write_tiff(file, [page])
        elif bands.dtype == np.uint16 and bands.ndim == 3:
            return _deep_png(page)
        else:
            Image.fromarray(bands).save(file, output.name, **save_options(output, profile, xmp))
    except (OSError, ValueError, RuntimeError, PrivkitError) as error:
        raise PrivkitError(
            f"It cannot be saved as {output.name} ({describe(error)}). Try a .png output."
        ) from error
    return file.getvalue()


def save_options(output: OutputFormat, profile: bytes | None, xmp: bytes | None) -> dict[str, Any]:
    options = {"icc_profile": profile, **output.save_options}
    if xmp and output.name == "PNG":
        texts = PngImagePlugin.PngInfo()
        texts.add_itxt(_XMP_KEY, xmp)
        return {**options, "pnginfo": texts}
    return {**options, "xmp": xmp} if xmp else options


def write_tiff(file: IO[bytes], pages: Iterable[Page]) -> None:
    from tifffile import TiffWriter

    with TiffWriter(file) as writer:
        for bands, profile, xmp in pages:
            count = bands.shape[2] if bands.ndim == 3 else 1
            writer.write(
                bands,
                photometric="rgb" if count > 2 else "minisblack",
                planarconfig="contig" if count > 1 else None,
                extrasamples=["unassalpha"] if count in (2, 4) else None,
                compression="adobe_deflate",
                iccprofile=profile,
                extratags=[(_XMP_TAG, "B", len(xmp), xmp)] if xmp else None,
                metadata=None,
                software=False,
            )


def _deep_png(page: Page) -> bytes:
    import cv2

    bands, profile, xmp = page
    kinds = [cv2.IMAGE_METADATA_ICCP] if profile else []
    blocks = [np.frombuffer(profile, np.uint8)] if profile else []
    blue_first = bands[..., [2, 1, 0, 3][: bands.shape[2]]]
    data, text = (
        cv2.imencodeWithMetadata(".png", blue_first, kinds, blocks)[1].tobytes(),
        io.BytesIO(),
    )
    if xmp:
        # OpenCV would write it as Latin-1 text, where no reader looks for it.
        PngImagePlugin.putchunk(text, b"iTXt", _XMP_KEY.encode(), bytes(5), xmp)
    return data[:_PNG_HEADER] + text.getvalue() + data[_PNG_HEADER:]
