"""Any ordinary video as a clip of upright 8-bit RGB, decoded afresh for each pass."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, islice
from pathlib import Path
from typing import IO

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import Interpolation, VideoReformatter

from privkit._media.limits import FRAME_MEGAPIXELS, refuse_large_frame
from privkit._media.photos.read_photo import opened_file
from privkit._media.sorts import is_animation
from privkit._media.videos.animation import Animation, read_animation
from privkit._media.videos.damage import Damage, RoughStart, intact_frames
from privkit._media.videos.formats import DEMUXERS
from privkit._media.videos.passes import Passes
from privkit._types.clip import Clip, Frame, Kind, Pixels
from privkit._types.errors import PrivkitError
from privkit._types.settings import Progress, no_progress

_USUAL_RATE = Fraction(25)
_MOST_REORDERED = 16
# BT.709's matrix and primaries in the limited range, with sRGB's curve.
_SRGB = (1, 1, 13, 1)
# Without these, every trip through RGB darkens the picture by a level or two.
EXACT_CONVERSION = (
    Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
)
# What FFmpeg reports of a file that holds nothing but its streams.
_PLAIN_TAGS = {
    *("major_brand", "minor_version", "compatible_brands", "encoder", "handler_name"),
    *("language", "vendor_id", "duration"),
}

Opener = Callable[[], IO[bytes]]


@dataclass(frozen=True)
class Colour:
    """FFmpeg's numbers for the tags."""

    matrix: int
    range: int
    transfer: int
    primaries: int
    is_deep: bool


@dataclass(frozen=True)
class Video:
    opener: Opener
    clip: Clip
    ticks: list[int]
    """When each frame begins and the last one ends, in units of `time_base`."""
    time_base: Fraction
    rate: Fraction
    colour: Colour
    pixel_aspect: Fraction | None
    has_sound: bool
    metadata: tuple[str, ...]
    """Tags and streams besides the picture and one sound."""
    notices: tuple[str, ...]


def read_video(path: Path, progress: Progress = no_progress) -> Video:
    with opened_file(path):
        if is_animation(path):
            return _as_video(read_animation(lambda: path.open("rb")))
        return decode_video(lambda: path.open("rb"), progress)


def _as_video(animation: Animation) -> Video:
    clip, ticks = animation.clip, animation.milliseconds
    notices = ["Transparency was dropped."] * animation.is_see_through
    notices += ["The colour profile was dropped."] * bool(animation.profile)
    return Video(
        opener=animation.opener,
        clip=clip,
        ticks=ticks,
        time_base=Fraction(1, 1000),
        rate=Fraction(1000 * len(clip), ticks[-1]).limit_denominator(1001),
        colour=Colour(*_SRGB, is_deep=False),
        pixel_aspect=None,
        has_sound=False,
        metadata=animation.metadata,
        notices=tuple(notices),
    )


@contextmanager
def opened(opener: Opener) -> Iterator[InputContainer]:
    options = {"format_whitelist": DEMUXERS}
    # Opening decodes a frame, whatever its size. Decoders pad the sides, hence the room.
    decoding = {"max_pixels": str(round(1.2e6 * FRAME_MEGAPIXELS))}
    with opener() as file:
        try:
            container = av.open(
                file, "r", options=decoding, container_options=options, metadata_errors="ignore"
            )
        except (av.FFmpegError, EOFError) as error:
            raise PrivkitError(
                "It is not a video in a known format, or is truncated or damaged so that it "
                "breaks at 0:00.00, as an unfinished recording or copy does."
            ) from error
        with container:
            yield container


def decode_video(opener: Opener, progress: Progress, *, as_played: bool = False) -> Video:
    """Decodes all of it once, so that damage shows before any work.

    `as_played` converts the colours as players do, which is ten times quicker and less exact.
    """
    try:
        return _probed(opener, progress, as_played=as_played, strict=True)
    except RoughStart:
        return _probed(opener, progress, as_played=as_played, strict=False)


def _probed(opener: Opener, progress: Progress, *, as_played: bool, strict: bool) -> Video:
    with opened(opener) as container:
        stream = _main_picture(container)
        stamps: list[tuple[int | None, int]] = []
        sizes = set()
        for frame in intact_frames(container, stream, opener, progress, strict=strict):
            if not stamps:
                first = frame
            stamps.append((frame.pts, frame.duration))
            sizes.add((frame.width, frame.height))
            refuse_large_frame(frame.width, frame.height)
        if not stamps:
            raise Damage(0)
        time_base = stream.time_base or 1 / _USUAL_RATE
        rate = stream.average_rate or stream.guessed_rate or _USUAL_RATE
        aspect, index = stream.sample_aspect_ratio, stream.index
        metadata, notices = _tags(container), _left_out(container)
        has_sound = bool(container.streams.audio)

    ticks = _ticks(stamps, max(1, round(1 / (rate * time_base))))
    times = [float((tick - ticks[0]) * time_base) for tick in ticks[:-1]]
    upright = _Upright(first, Interpolation.BILINEAR if as_played else EXACT_CONVERSION)
    colour = _colour_of(first)
    if len(sizes) > 1:
        notices.append("The picture changes size, so every frame got the size of the first.")
    if not strict:
        notices.append("Its first frames do not decode cleanly, so damage may have gone unnoticed.")
    if first.interlaced_frame:
        notices.append("It is interlaced, and the output is not marked so. Motion may look combed.")
    if colour.is_deep:
        notices.append("Reduced to the precision of 8 bits a channel.")
    if first.format.name != "pal8" and upright.is_see_through(first):
        notices.append("Transparency was dropped.")

    def decode(start: int) -> Iterator[Frame]:
        with opened(opener) as container:
            container.streams[index].codec_context.thread_type = "AUTO"
            converter = VideoReformatter()
            for at, decoded in islice(enumerate(container.decode(index)), start, len(times)):
                assert isinstance(decoded, av.VideoFrame)
                yield Frame(upright.pixels(decoded, converter), at, times[at])

    frames = Passes(decode, len(times)).__iter__
    width, height = upright.size
    clip = Clip(frames, kind=Kind.VIDEO, width=width, height=height, length=len(times), times=times)
    if aspect and upright.swaps_sides:
        aspect = 1 / aspect
    return Video(
        opener, clip, ticks, time_base, rate, colour, aspect, has_sound, metadata, tuple(notices)
    )


def _main_picture(container: InputContainer) -> av.VideoStream:
    """Phones add tracks of a few stills, and music files a cover."""
    cover = av.stream.Disposition.attached_pic
    streams = [each for each in container.streams.video if not each.disposition & cover]
    if not streams:
        sound = "only sound" if container.streams.audio else "nothing"
        raise PrivkitError(f"It holds {sound} and no picture. privkit does not treat voices.")
    stream = max(streams, key=lambda each: each.frames)
    if stream.codec_context is None:
        raise PrivkitError("Its picture is in a codec that cannot be decoded.")
    refuse_large_frame(stream.width, stream.height)
    return stream


def _ticks(stamps: list[tuple[int | None, int]], usual: int) -> list[int]:
    """AVI gives them in the order of decoding, and some files give none, or the same one twice."""
    known: list[int] = []
    offset = latest = 0
    for tick in (tick for tick, _ in stamps if tick is not None):
        # Where two files were joined, the clock starts again.
        if known and tick + offset < latest - _MOST_REORDERED * usual:
            offset = latest + usual - tick
        latest = max(latest, tick + offset) if known else tick
        known.append(tick + offset)
    known.sort()
    if len(known) < len(stamps):
        known = [(known or [0])[0] + usual * index for index in range(len(stamps))]
    ticks = known[:1]
    for tick in known[1:]:
        ticks.append(max(tick, ticks[-1] + 1))
    return [*ticks, ticks[-1] + (stamps[-1][1] or usual)]


def _colour_of(frame: av.VideoFrame) -> Colour:
    is_deep = frame.format.components[0].bits > 8
    if frame.format.is_rgb or frame.format.has_palette:
        return Colour(*_SRGB, is_deep)
    return Colour(
        frame.colorspace, frame.color_range, frame.color_trc, frame.color_primaries, is_deep
    )


def _tags(container: InputContainer) -> tuple[str, ...]:
    streams = list(container.streams)
    keys = {key.lower() for key in chain(container.metadata, *(each.metadata for each in streams))}
    extra = len(streams) - 1 - bool(container.streams.audio)
    return (*sorted(keys - _PLAIN_TAGS), *["another stream"] * extra)


def _left_out(container: InputContainer) -> list[str]:
    streams = container.streams
    extras = {
        "further picture": len(streams.video) - 1,
        "further sound": len(streams.audio[1:]),
        "subtitle": len(streams.subtitles),
    }
    return [f"Dropped {n} {kind} track{'s' * (n > 1)}." for kind, n in extras.items() if n]


class _Upright:
    """Turns and mirrors frames as the first one's display matrix says."""

    def __init__(self, first: av.VideoFrame, conversion: int) -> None:
        self._conversion = conversion
        self._stored = first.width, first.height
        matrix = first.side_data.get("DISPLAYMATRIX")
        xx, xy, _, yx, yy = (
            np.frombuffer(bytes(matrix), np.int32)[:5] if matrix else (1, 0, 0, 0, 1)
        )
        self.swaps_sides = bool(abs(xy) > abs(xx))
        self._across, self._down = (
            -1 if factor < 0 else 1 for factor in ((yx, xy) if self.swaps_sides else (xx, yy))
        )
        self.size = self._stored[::-1] if self.swaps_sides else self._stored

    def pixels(self, frame: av.VideoFrame, converter: VideoReformatter) -> Pixels:
        import cv2

        rgb = converter.reformat(frame, *self._stored, "rgb24", interpolation=self._conversion)
        pixels = np.asarray(rgb.to_ndarray(), np.uint8)
        if self.swaps_sides:
            pixels = np.asarray(cv2.transpose(pixels), np.uint8)
        return np.ascontiguousarray(pixels[:: self._down, :: self._across])

    @staticmethod
    def is_see_through(frame: av.VideoFrame) -> bool:
        has_alpha = any(component.is_alpha for component in frame.format.components)
        return has_alpha and bool(frame.to_ndarray(format="rgba")[..., 3].min() < 255)
