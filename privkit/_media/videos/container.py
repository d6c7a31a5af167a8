"""Opening a video file, and what it says about itself."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import IO

import av
from av.container import InputContainer

from privkit._media.limits import FRAME_MEGAPIXELS, refuse_large_frame, refuse_long_video
from privkit._media.videos.claimed_frames import claimed_frames
from privkit._media.videos.damage import Damage, captured_log
from privkit._media.videos.formats import DEMUXERS
from privkit._types.errors import PrivkitError

# What FFmpeg reports of a file that holds nothing but its streams.
_PLAIN_TAGS = {
    *("major_brand", "minor_version", "compatible_brands", "encoder", "handler_name"),
    *("language", "vendor_id", "duration"),
}

# Decoders pad the sides, hence the room.
DECODING = {"max_pixels": str(round(1.2e6 * FRAME_MEGAPIXELS))}
_MOST_STILLS = 4
_WAYS_TO_SHOW = {
    "Spherical Mapping": "Its panorama tag cannot be kept, so players will show the output flat.",
    "Stereo 3D": "Its 3D tag cannot be kept, so players will show both eyes' pictures.",
}

Opener = Callable[[], IO[bytes]]


@contextmanager
def opened(opener: Opener) -> Iterator[InputContainer]:
    options = {"format_whitelist": DEMUXERS}
    with opener() as file:
        refuse_long_video(claimed_frames(file))
        file.seek(0)
        try:
            # Opening reads ahead, and decodes a frame whatever its size.
            with captured_log() as errors:
                container = av.open(
                    file, "r", options=DECODING, container_options=options, metadata_errors="ignore"
                )
        except (av.FFmpegError, EOFError) as error:
            raise PrivkitError(
                "It is not a video in a known format, or is truncated or damaged so that it "
                "breaks at 0:00.00, as an unfinished recording or copy does."
            ) from error
        with container:
            if any("matroska" in speaker for _, speaker, _ in errors):
                raise Damage(0)
            yield container


def main_picture(container: InputContainer) -> av.VideoStream:
    """The one that players show. Phones add tracks of a few stills, and music files a cover."""
    marks = av.stream.Disposition
    streams = [
        each for each in container.streams.video if not each.disposition & marks.attached_pic
    ]
    if not streams:
        sound = "only sound" if container.streams.audio else "nothing"
        raise PrivkitError(f"It holds {sound} and no picture. privkit does not treat voices.")
    moving = [each for each in streams if not 0 < each.frames <= _MOST_STILLS]
    shown = [each for each in moving if each.disposition & marks.default]
    stream = max(shown or streams, key=lambda each: each.frames)
    if stream.codec_context is None:
        raise PrivkitError("Its picture is in a codec that cannot be decoded.")
    refuse_large_frame(stream.width, stream.height)
    return stream


def described(container: InputContainer, index: int | None = None) -> str:
    """FFmpeg's account of the file or of one stream. PyAV has no other way to its side data."""
    with captured_log(av.logging.INFO):
        text: str = container.dumps_format()  # type: ignore[attr-defined]
    if index is None:
        return text
    streams = re.split(r"^ {2,4}Stream #0:", text, flags=re.M)[1:]
    return next((each for each in streams if re.match(rf"{index}\b", each)), "")


def viewing_notices(description: str) -> list[str]:
    return [
        notice
        for name, notice in _WAYS_TO_SHOW.items()
        if re.search(rf"^ {{6}}{name}: (?!2D)", description, re.M)
    ]


def tags_of(container: InputContainer) -> tuple[str, ...]:
    streams = list(container.streams)
    keys = {key.lower() for key in chain(container.metadata, *(each.metadata for each in streams))}
    extra = len(streams) - 1 - bool(container.streams.audio)
    return (*sorted(keys - _PLAIN_TAGS), *["another stream"] * extra)


def left_out(container: InputContainer) -> list[str]:
    streams = container.streams
    extras = {
        "further picture": len(streams.video) - 1,
        "further sound": len(streams.audio[1:]),
        "subtitle": len(streams.subtitles),
    }
    return [f"Dropped {n} {kind} track{'s' * (n > 1)}." for kind, n in extras.items() if n]
