"""A treated photo as a file. It is built from pixels alone, so nothing else can ride along."""

import io
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from privkit._media.labels.labels import NO_LABELS, Labels
from privkit._media.medium import Saved
from privkit._media.photos.encode import encode
from privkit._media.photos.formats import OutputFormat
from privkit._media.photos.photo import Photo
from privkit._media.photos.read_photo import decode_page
from privkit._types.clip import Clip, Pixels


class PhotoMedium:
    def __init__(
        self, photo: Photo, output_format: OutputFormat, labels: Labels = NO_LABELS
    ) -> None:
        labels.require_format(output_format.name)
        self._labels = labels
        self._photo = photo
        self._format = output_format
        self._deep = photo.deep if output_format.has_16_bits else None
        self._unsearched = self._deep.unsearchable() if self._deep else np.False_
        self._seen = photo.seen
        self.clip = Clip.from_array(self._seen)

    def save(self, treated: Clip, visible: Clip) -> Saved:
        photo, name, notices = self._photo, self._format.name, list(self._photo.notices)
        (frame,), (seen,) = treated, visible
        colour, alpha = self._layers(frame.pixels, seen.pixels)
        if photo.deep and not self._deep:
            brightened = ", and brightened" * (photo.deep.bits < 16)
            notices.append(f"Reduced to 8 bits a channel{brightened}.")
        if self._unsearched.any():
            notices.append("Shadows too dark to be searched were reduced to 8 bits a channel.")
        if alpha is not None and not self._format.has_alpha:
            if alpha.min() < 255:
                colour = _on_white(colour, alpha)
                notices.append(f"{name} has no transparency, so that became white.")
            alpha = None

        profile = photo.profile
        can_be_grey = name != "WEBP" and not (self._deep and alpha is not None)
        if photo.is_grey and can_be_grey and (colour == colour[..., :1]).all():
            colour = colour[..., 0]
        elif profile and _is_grey_profile(profile):
            profile = None
            notices.append("The output is in colour, so the grey profile was dropped.")
        bands = colour if alpha is None else np.dstack([colour, alpha])
        data = self._labels.signed(encode((bands, profile, self._labels.xmp), self._format), name)
        return replace(self._read_back(data), notices=(*notices, *self._labels.notices))

    def reopen(self, output: Path) -> Saved:
        return self._read_back(output.read_bytes())

    def _layers(self, treated: Pixels, seen: Pixels) -> tuple[NDArray[Any], NDArray[Any] | None]:
        photo, deep = self._photo, self._deep
        if photo.alpha is None and not deep:
            return treated, None
        covered = covered_pixels(self._seen, seen)
        treated = photo.backdrop.removed(treated, photo.pixels, covered)
        alpha = deep.opacity if deep else photo.alpha
        if deep:
            changed = covered | self._unsearched | (treated != photo.pixels).any(axis=2)
            return deep.with_pixels(treated, changed), opaque_where(covered, alpha)
        return treated, opaque_where(covered, alpha)

    def _read_back(self, data: bytes) -> Saved:
        decoded = decode_page(io.BytesIO(data), 0, self._deep.bits if self._deep else None)
        seen = Clip.from_array(self._photo.backdrop.showing(decoded.pixels, decoded.alpha))
        metadata = self._labels.unlisted(decoded.metadata, decoded.xmp, io.BytesIO(data))
        return Saved(seen, data, self._format.lossless, metadata)


def opaque_where(covered: NDArray[np.bool_], alpha: NDArray[Any] | None) -> NDArray[Any] | None:
    """Alpha can hold a person's outline or portrait, so it goes wherever they were covered."""
    return None if alpha is None else np.where(covered, np.iinfo(alpha.dtype).max, alpha)


def covered_pixels(original: Pixels, treated: Pixels) -> NDArray[np.bool_]:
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


def _on_white(colour: Pixels, alpha: NDArray[np.uint8]) -> Pixels:
    darkness = (255 - colour).astype(np.uint16) * alpha[..., None]
    return np.asarray(255 - (darkness + 127) // 255, np.uint8)


def _is_grey_profile(profile: bytes) -> bool:
    return profile[16:20] == b"GRAY"
