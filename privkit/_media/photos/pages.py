"""A TIFF of several pages. Each is a photo of its own, and they are bound again afterwards."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from privkit._media.photos.encode import Page, write_tiff
from privkit._media.photos.formats import WRITTEN
from privkit._media.photos.read_photo import decode_page, opened_file, pages_in
from privkit._media.photos.write_photo import PhotoMedium
from privkit._types.errors import PrivkitError


class Pages:
    def __init__(self, path: Path, indexes: Sequence[int]) -> None:
        self._path = path
        self._indexes = indexes

    def __len__(self) -> int:
        return len(self._indexes)

    def read(self, place: int) -> PhotoMedium:
        with opened_file(self._path) as file:
            return PhotoMedium(decode_page(file, self._indexes[place]), WRITTEN[".tif"])


def bind(pages: Sequence[bytes]) -> bytes:
    """The pages were audited one by one, so the whole must decode to just what they do."""
    file = io.BytesIO()
    write_tiff(file, map(_unbound, pages))
    for index, page in zip(pages_in(file), pages, strict=True):
        bound, alone = decode_page(file, index), decode_page(io.BytesIO(page), 0)
        if not np.array_equal(bound.pixels, alone.pixels) or bound.metadata != alone.metadata:
            raise PrivkitError(f"Page {index + 1} changed when the pages were joined.")
    return file.getvalue()


def _unbound(page: bytes) -> Page:
    from tifffile import TiffFile

    with TiffFile(io.BytesIO(page)) as tiff:
        return tiff.pages.first.asarray(), tiff.pages.first.iccprofile
