"""An input as the pipeline sees it: a clip, and a way to save a treated version of it."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from privkit._media.formats import OutputFormat
from privkit._media.read_photo import Photo, decode_photo
from privkit._media.scratch import Scratch
from privkit._types.clip import Clip, Pixels
from privkit._types.errors import PrivkitError, describe

Content: TypeAlias = bytes | Scratch | Mapping[str, bytes]
"""A file's bytes, in memory or not, or a folder's files by name."""


@dataclass(frozen=True)
class Saved:
    """An output that is not yet published."""

    clip: Clip
    """Decoded from `data`."""
    data: Content | None = None
    """None for arrays, which have no file."""
    lossless: bool = True
    metadata: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()


class Medium(Protocol):
    @property
    def clip(self) -> Clip: ...

    def save(self, treated: Clip, visible: Clip) -> Saved:
        """`visible` is the treated clip without the changes that people are not meant to see."""


@dataclass(frozen=True)
class ArrayMedium:
    clip: Clip

    def save(self, treated: Clip, visible: Clip) -> Saved:
        return Saved(treated)


class PhotoMedium:
    def __init__(self, photo: Photo, output_format: OutputFormat) -> None:
        self._photo = photo
        self._format = output_format
        self.clip = Clip.from_array(photo.pixels)

    def save(self, treated: Clip, visible: Clip) -> Saved:
        notices = list(self._photo.notices)
        (frame,), (seen,) = treated, visible
        # Built from pixels alone, so nothing of the input's file can ride along.
        image = Image.fromarray(frame.pixels)
        profile = self._photo.profile

        if self._photo.is_grey:
            if self._format.name != "WEBP" and (frame.pixels == frame.pixels[..., :1]).all():
                image = image.convert("L")
            elif profile:
                profile = None
                notices.append("The output is in colour, so the grey profile was dropped.")

        flattened = False
        if self._photo.alpha is not None:
            # Alpha can hold a person's outline or portrait, so it goes wherever they were covered.
            covered = _covered(self._photo.pixels, seen.pixels)
            alpha = Image.fromarray(np.where(covered, np.uint8(255), self._photo.alpha))
            if self._format.has_alpha:
                image.putalpha(alpha)
            elif flattened := alpha.getextrema() != (255, 255):
                image = Image.composite(image, Image.new(image.mode, image.size, "white"), alpha)
                notices.append(f"{self._format.name} has no transparency, so that became white.")

        data = self._encode(image, profile)
        decoded = decode_photo(io.BytesIO(data))
        lossless = self._format.lossless and not flattened
        return Saved(
            Clip.from_array(decoded.pixels), data, lossless, decoded.metadata, tuple(notices)
        )

    def _encode(self, image: Image.Image, profile: bytes | None) -> bytes:
        file = io.BytesIO()
        try:
            image.save(file, self._format.name, icc_profile=profile, **self._format.save_options)
        except (OSError, ValueError) as error:
            raise PrivkitError(
                f"It cannot be saved as {self._format.name} ({describe(error)}). Try a .png output."
            ) from error
        return file.getvalue()


def _covered(original: Pixels, treated: Pixels) -> NDArray[np.bool_]:
    """The changed pixels, and those among them that happened to have the cover's colour already.

    Otherwise a black box over a cut-out on transparent black would be opaque in the body's shape.
    """
    import cv2

    changed = np.asarray((original != treated).any(axis=2))
    covered = changed.copy()
    patches = cv2.connectedComponentsWithStats(changed.view(np.uint8))[2][1:]
    for left, top, width, height, _ in patches:
        place = np.s_[top : top + height, left : left + width]
        colours = treated[place] @ np.array([2**16, 2**8, 1], np.int32)
        covered[place] |= np.isin(colours, colours[changed[place]])
    return covered
