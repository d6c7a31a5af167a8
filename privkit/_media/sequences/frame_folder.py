"""A silhouette sequence as a folder with a picture for each frame."""

import io
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from privkit._media.limits import refuse_large_frame
from privkit._types.errors import PrivkitError

_SAVE_OPTIONS: dict[str, dict[str, Any]] = {
    "PNG": {},
    "JPEG": {"quality": 100},
    "BMP": {},
    "TIFF": {},
    "GIF": {"optimize": False},
    "WEBP": {"lossless": True},
    "PPM": {},
}
_FITS_FROM = 0.96
_PLAIN_MODES = ("1", "L", "I;16", "I;16B", "I", "F")
_OTHER_MODES = ("P", "LA", "RGB", "RGBA")


class FrameFolder:
    """The files of one sequence by name, in order, and how to write others like them."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._files = files
        self.formats: dict[str, str] = {}
        self._sizes: list[tuple[int, int]] = []
        peak = -1.0
        for name, image in self._images():
            self.formats[name] = image.format or ""
            self._sizes.append((image.height, image.width))
            _refuse_colour(name, image)
            if (brightest := _brightness(image).max()) > peak:
                peak, self._example = brightest, image

        self._shape = tuple(np.max(self._sizes, axis=0).tolist())
        refuse_large_frame(*self._shape[::-1])

    @property
    def has_many_sizes(self) -> bool:
        return len(set(self._sizes)) > 1

    def planes(self) -> Iterator[NDArray[Any]]:
        """Frames that were cut to the figure are each laid in the middle of the largest."""
        for size, (_, image) in zip(self._sizes, self._images(), strict=True):
            own = _brightness(image)
            plane = np.zeros(self._shape, own.dtype)
            plane[self._middle(size)] = own
            yield plane

    def _middle(self, size: tuple[int, ...]) -> tuple[slice, ...]:
        pairs = zip(self._shape, size, strict=True)
        return tuple(slice((whole - own) // 2, (whole + own) // 2) for whole, own in pairs)

    def encode(self, bodies: Iterable[NDArray[np.bool_]]) -> dict[str, bytes]:
        """In the input's formats, with its colour mode and its values for body and background."""
        example = self._example
        if example.mode not in _PLAIN_MODES + _OTHER_MODES:
            example = example.convert("RGB")
        brightness = _brightness(example).ravel()
        stored = np.concatenate(np.asarray(example))
        levels = stored[[brightness.argmin(), brightness.argmax()]]
        files, sizes = {}, list[tuple[int, ...]](self._sizes)
        if self.has_many_sizes:
            bodies = list(bodies)
            # Another body does not fit the old one's boxes, which would show the old steps too.
            pairs = zip(bodies, sizes, strict=True)
            if any(
                each[self._middle(size)].sum() < _FITS_FROM * each.sum() for each, size in pairs
            ):
                sizes = [self._shape] * len(sizes)
        for (name, format_name), size, body in zip(
            self.formats.items(), sizes, bodies, strict=True
        ):
            image = Image.fromarray(levels[body[self._middle(size)].astype(np.uint8)])
            if example.mode == "P":
                palette = np.zeros((256, 3), np.uint8)
                palette[levels] = np.reshape(example.getpalette() or [], (-1, 3))[levels]
                image.putpalette(palette.tobytes())
            if format_name == "JPEG" and image.mode not in ("L", "RGB"):
                image = image.convert("L")
            file = io.BytesIO()
            image.save(file, format_name, **_SAVE_OPTIONS[format_name])
            files[name] = file.getvalue()
        return files

    def _images(self) -> Iterator[tuple[str, Image.Image]]:
        for name, data in self._files.items():
            try:
                image = Image.open(io.BytesIO(data), formats=list(_SAVE_OPTIONS))
                refuse_large_frame(*image.size)
                is_several = getattr(image, "n_frames", 1) > 1
                image.load()
            except PrivkitError:
                raise
            except Exception as error:  # Decoders raise many types.
                raise PrivkitError(f"{name} is damaged, too large, or not a picture.") from error
            if is_several:
                raise PrivkitError(f"{name} holds several pictures. Save one for each frame.")
            yield name, image


def _brightness(image: Image.Image) -> NDArray[Any]:
    if image.mode == "1":
        return np.asarray(image.convert("L"))
    if image.mode in _PLAIN_MODES:
        return np.asarray(image)
    red, green, blue, alpha = map(np.asarray, image.convert("RGBA").split())
    return np.asarray(np.minimum(np.maximum(np.maximum(red, green), blue), alpha))


def _refuse_colour(name: str, image: Image.Image) -> None:
    """A mask in one colour, as labelling tools save it, is welcome."""
    if image.mode in _PLAIN_MODES or (rgb := image.convert("RGB")).getcolors(2):
        return
    red, green, blue = (np.asarray(band, np.int16) for band in rgb.split())
    if np.mean(np.abs(red - green) + np.abs(blue - green) > 32) > 0.01:
        raise PrivkitError(f"{name} is a colour picture, not a white silhouette on black.")
