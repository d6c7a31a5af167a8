"""Animated PNG, WebP and AVIF in and out. In between, they are videos like any other."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from privkit._media import limits
from privkit._media.crop import Crop
from privkit._media.labels.labels import Labels
from privkit._media.medium import Saved
from privkit._media.photos.backdrop import Backdrop
from privkit._media.photos.encode import save_options
from privkit._media.photos.formats import OutputFormat
from privkit._media.photos.metadata import metadata_of
from privkit._media.photos.photo import colour_and_alpha, crop_of, header_of
from privkit._media.photos.read_photo import opened_picture
from privkit._media.photos.write_photo import covered_pixels, opaque_where
from privkit._types.clip import Clip, Frame, Kind, Pixels
from privkit._types.errors import PrivkitError, describe

# What browsers give a frame that has no length.
_USUAL_MILLISECONDS = 100


@dataclass(frozen=True)
class Animation:
    opener: Callable[[], IO[bytes]]
    size: tuple[int, int]
    milliseconds: list[int]
    """When each frame begins and the last one ends."""
    loop: int
    profile: bytes | None
    is_see_through: bool
    metadata: tuple[str, ...]
    xmp: bytes | None
    crop: Crop

    def layers(self) -> Iterator[tuple[Pixels, NDArray[np.uint8] | None]]:
        with self.opener() as file, Image.open(file) as image:
            yield from map(colour_and_alpha, _upright_frames(image, self.crop))

    @property
    def clip(self) -> Clip:
        times = [each / 1000 for each in self.milliseconds[:-1]]

        def frames() -> Iterator[Frame]:
            for index, (time, layers) in enumerate(zip(times, self.layers(), strict=True)):
                yield Frame(Backdrop.behind(*layers).showing(*layers), index, time)

        width, height = self.size
        return Clip(
            frames, kind=Kind.VIDEO, width=width, height=height, length=len(times), times=times
        )


def read_animation(opener: Callable[[], IO[bytes]]) -> Animation:
    """Decodes all of it once, so that damage shows before any work."""
    lengths, is_see_through = [], False
    with opener() as file, opened_picture(file) as image:
        limits.refuse_large_animation(*image.size, getattr(image, "n_frames", 1))
        loop, profile = image.info.get("loop", 0), image.info.get("icc_profile") or None
        crop = crop_of(image, file, header_of(file))
        for frame in _upright_frames(image, crop):
            lengths.append(round(image.info.get("duration") or 0) or _USUAL_MILLISECONDS)
            alpha = colour_and_alpha(frame)[1]
            is_see_through |= alpha is not None and bool(alpha.min() < 255)
        starts = list(accumulate(lengths, initial=0))
        metadata, xmp = metadata_of(image) + crop.hidden, image.info.get("xmp")
        return Animation(
            opener, frame.size, starts, loop, profile, is_see_through, metadata, xmp, crop
        )


def _upright_frames(image: Image.Image, crop: Crop) -> Iterator[Image.Image]:
    """Without the picture that a PNG may hold for viewers that cannot animate."""
    for index in range(bool(image.info.get("default_image")), getattr(image, "n_frames", 1)):
        image.seek(index)
        yield ImageOps.exif_transpose(crop.picture(image))


class AnimationMedium:
    def __init__(self, animation: Animation, output_format: OutputFormat, labels: Labels) -> None:
        labels.require_format(output_format.name)
        self._labels = labels
        self._animation = animation
        self._format = output_format
        self.clip = animation.clip

    def save(self, treated: Clip, visible: Clip) -> Saved:
        animation, file = self._animation, io.BytesIO()
        first, *others = self._pictures(treated, visible)
        options = save_options(self._format, animation.profile, self._labels.xmp)
        options |= {"loop": animation.loop, "duration": np.diff(animation.milliseconds).tolist()}
        try:
            first.save(file, self._format.name, save_all=True, append_images=others, **options)
        except (OSError, ValueError, RuntimeError) as error:
            raise PrivkitError(
                f"It cannot be saved as {self._format.name} ({describe(error)}). "
                "Try an .mp4 output."
            ) from error
        return self._read_back(self._labels.signed(file.getvalue(), self._format.name))

    def reopen(self, output: Path) -> Saved:
        return self._read_back(output.read_bytes())

    def _pictures(self, treated: Clip, visible: Clip) -> Iterator[Image.Image]:
        layers = self._animation.layers()
        for frame, seen, (original, alpha) in zip(treated, visible, layers, strict=True):
            if not self._animation.is_see_through:
                yield Image.fromarray(frame.pixels)
                continue
            backdrop = Backdrop.behind(original, alpha)
            covered = covered_pixels(backdrop.showing(original, alpha), seen.pixels)
            picture = Image.fromarray(backdrop.removed(frame.pixels, original, covered))
            opacity = opaque_where(covered, alpha)
            picture.putalpha(255 if opacity is None else Image.fromarray(opacity))
            yield picture

    def _read_back(self, data: bytes) -> Saved:
        """Encoders join equal frames, so each is looked up by its time."""
        saved = read_animation(lambda: io.BytesIO(data))
        times = self._animation.milliseconds[:-1]
        shown = np.searchsorted(saved.milliseconds[:-1], times, side="right") - 1

        def frames() -> Iterator[Frame]:
            for frame in saved.clip:
                for index in np.flatnonzero(shown == frame.index).tolist():
                    yield replace(frame, index=index, time=self.clip.times[index])

        # WebP's encoder for animations recolours what is transparent.
        is_recoloured = self._format.name == "WEBP" and self._animation.is_see_through
        is_exact = self._format.lossless and not is_recoloured
        is_joined = len(saved.clip) < len(times)
        notices = ("Frames that came out equal were joined into longer ones.",) * is_joined
        metadata = self._labels.unlisted(saved.metadata, saved.xmp, io.BytesIO(data))
        notices += self._labels.notices
        return Saved(self.clip.with_frames(frames), data, is_exact, metadata, notices)
