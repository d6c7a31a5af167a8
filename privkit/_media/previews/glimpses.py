"""A few small pictures of a file, as a viewer would show it, without decoding all of it."""

import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from PIL import Image, ImageCms

from privkit._media.photos.photo import Photo, photo_of
from privkit._media.photos.read_photo import opened_file, opened_picture, pages_in
from privkit._media.sequences.read_sequence import open_sequence
from privkit._media.sequences.silhouettes import body_of
from privkit._media.videos.formats import clock

T = TypeVar("T")

_FEW = 4
_POSES = 6
# Six poses then span about one step.
_FRAMES_BETWEEN_POSES = 3


class Glimpses(NamedTuple):
    pictures: list[Image.Image]
    which: str = ""
    """The pages, frames or times that they show, where there is a choice."""


def of_pictures(path: Path, side: int) -> Glimpses:
    """For a photo, the pages of a TIFF, or an animation."""
    with opened_file(path) as file:
        pages, pictures = pages_in(file), []
        chosen = _spread(range(len(pages)))
        for place in chosen:
            with opened_picture(file) as image:
                image.seek(pages[place])
                image.draft(None, (side, side))
                unit = "Pages" if image.format == "TIFF" else "Frames"
                pictures.append(_as_seen(photo_of(image, file), side))
    numbers = ", ".join(str(place + 1) for place in chosen)
    return Glimpses(pictures, f"{unit} {numbers}" if len(pages) > 1 else "")


def of_video(path: Path, side: int) -> Glimpses:
    moments = dict(_moments(path, side))
    return Glimpses(list(moments.values()), f"At {', '.join(map(clock, moments))}")


def of_silhouettes(path: Path, side: int) -> Glimpses:
    """Each is cut to the figure, which in raw footage is a small part of the frame."""
    clip = open_sequence(path).clip
    shown = [frame.index for frame in clip if body_of(frame).any()]
    first = max(0, (len(shown) - _POSES * _FRAMES_BETWEEN_POSES) // 2)
    chosen = shown[first::_FRAMES_BETWEEN_POSES][:_POSES]
    pictures = []
    for frame in clip:
        if frame.index in chosen:
            whole = Image.fromarray(body_of(frame).astype(np.uint8) * 255)
            left, top, right, bottom = whole.getbbox() or (0, 0, *whole.size)
            rim = (bottom - top) // 16
            reach = max(right - left, round(0.7 * (bottom - top))) // 2 + rim
            middle = (left + right) // 2
            figure = whole.crop((middle - reach, top - rim, middle + reach, bottom + rim))
            figure.thumbnail((side, side))
            pictures.append(figure)
    numbers = ", ".join(str(index + 1) for index in chosen)
    return Glimpses(pictures, f"Frames {numbers} of {len(clip)}")


def _spread(things: Sequence[T]) -> list[T]:
    count = min(_FEW, len(things))
    return [things[int((place + 0.5) * len(things) / count)] for place in range(count)]


def _as_seen(photo: Photo, side: int) -> Image.Image:
    """In sRGB, since the profile will not go with it, and on white where it is transparent."""
    picture = Image.fromarray(photo.pixels)
    if photo.alpha is not None:
        white = Image.new("RGB", picture.size, "white")
        picture = Image.composite(picture, white, Image.fromarray(photo.alpha))
    picture.thumbnail((side, side))
    if photo.profile and not photo.is_grey:
        with suppress(ImageCms.PyCMSError, OSError):
            profile = ImageCms.ImageCmsProfile(io.BytesIO(photo.profile))
            ImageCms.profileToProfile(
                picture, profile, ImageCms.createProfile("sRGB"), inPlace=True
            )
    return picture


def _moments(path: Path, side: int) -> Iterator[tuple[float, Image.Image]]:
    import av

    from privkit._media.videos.container import opened

    with opened(lambda: path.open("rb")) as container:
        stream = container.streams.video[0]
        start, length = container.start_time or 0, container.duration or 0
        for place in range(_FEW):
            wanted = start + round((place + 0.5) * length / _FEW)
            container.seek(wanted)
            frame = None
            for frame in container.decode(stream):
                if (frame.time or 0) * av.time_base >= wanted:
                    break
            if frame is not None:
                width = round(frame.width * (stream.sample_aspect_ratio or 1))
                picture = frame.to_image(width=width).rotate(frame.rotation, expand=True)
                picture.thumbnail((side, side))
                yield max(0, (frame.time or 0) - start / av.time_base), picture
