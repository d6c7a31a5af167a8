"""A TIFF of several pages. Each is a photo of its own, and they are bound again afterwards."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from privkit._media.labels.labels import Labels
from privkit._media.photos.encode import Page, write_tiff
from privkit._media.photos.formats import WRITTEN
from privkit._media.photos.photo import Photo
from privkit._media.photos.read_photo import decode_page, opened_file, pages_in
from privkit._media.photos.write_photo import PhotoMedium
from privkit._types.errors import PrivkitError


def each_page(path: Path) -> Iterator[Photo]:
    """One for an ordinary photo."""
    with opened_file(path) as file:
        for index in pages_in(file):
            yield decode_page(file, index)


class Pages:
    def __init__(self, path: Path, labels: Labels) -> None:
        if labels.key:
            raise PrivkitError("A file of several pages cannot be signed. Save each page apart.")
        self._path, self._labels = path, labels
        with opened_file(path) as file:
            self._indexes = pages_in(file)

    def __len__(self) -> int:
        return len(self._indexes)

    def read(self, place: int) -> PhotoMedium:
        with opened_file(self._path) as file:
            photo = decode_page(file, self._indexes[place])
        return PhotoMedium(photo, WRITTEN[".tif"], self._labels)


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
        first = tiff.pages.first
        return first.asarray(), first.iccprofile, first.tags.valueof("XMP")
