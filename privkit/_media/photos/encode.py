"""Arrays to picture files. Pillow writes neither 16-bit colour nor a profile for each page."""

import io
from collections.abc import Iterable
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from privkit._media.photos.formats import OutputFormat
from privkit._types.errors import PrivkitError, describe

Page = tuple[NDArray[Any], bytes | None]
"""Grey or RGB, with or without alpha, and a colour profile."""


def encode(bands: NDArray[Any], profile: bytes | None, output: OutputFormat) -> bytes:
    file = io.BytesIO()
    try:
        if output.name == "TIFF":
            write_tiff(file, [(bands, profile)])
        elif bands.dtype == np.uint16 and bands.ndim == 3:
            return _deep_png(bands, profile)
        else:
            image = Image.fromarray(bands)
            image.save(file, output.name, icc_profile=profile, **output.save_options)
    except (OSError, ValueError) as error:
        raise PrivkitError(
            f"It cannot be saved as {output.name} ({describe(error)}). Try a .png output."
        ) from error
    return file.getvalue()


def write_tiff(file: IO[bytes], pages: Iterable[Page]) -> None:
    from tifffile import TiffWriter

    with TiffWriter(file) as writer:
        for bands, profile in pages:
            count = bands.shape[2] if bands.ndim == 3 else 1
            writer.write(
                bands,
                photometric="rgb" if count > 2 else "minisblack",
                planarconfig="contig" if count > 1 else None,
                extrasamples=["unassalpha"] if count in (2, 4) else None,
                compression="adobe_deflate",
                iccprofile=profile,
                metadata=None,
                software=False,
            )


def _deep_png(bands: NDArray[np.uint16], profile: bytes | None) -> bytes:
    import cv2

    kinds = [cv2.IMAGE_METADATA_ICCP] if profile else []
    blocks = [np.frombuffer(profile, np.uint8)] if profile else []
    blue_first = bands[..., [2, 1, 0, 3][: bands.shape[2]]]
    return cv2.imencodeWithMetadata(".png", blue_first, kinds, blocks)[1].tobytes()
