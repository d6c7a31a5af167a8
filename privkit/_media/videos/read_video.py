"""Any ordinary video as a clip of upright 8-bit RGB, decoded afresh for each pass."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from pathlib import Path

import av
from av.video.reformatter import Interpolation, VideoReformatter

from privkit._media.crop import Crop
from privkit._media.limits import refuse_large_frame, refuse_long_video
from privkit._media.photos.read_photo import opened_file, opened_picture
from privkit._media.sorts import is_animation
from privkit._media.videos.animation import Animation, read_animation
from privkit._media.videos.container import (
    DECODING,
    Opener,
    described,
    left_out,
    main_picture,
    opened,
    tags_of,
    viewing_notices,
)
from privkit._media.videos.damage import Damage, RoughStart, intact_frames
from privkit._media.videos.passes import Passes
from privkit._media.videos.upright import Upright
from privkit._types.clip import Clip, Frame, Kind
from privkit._types.errors import PrivkitError
from privkit._types.settings import Progress, no_progress

_USUAL_RATE = Fraction(25)
_MOST_REORDERED = 16
_UNSPECIFIED = 2
# BT.709's matrix and primaries in the limited range, with sRGB's curve.
_SRGB = (1, 1, 13, 1)
# Without these, every trip through RGB darkens the picture by a level or two.
EXACT_CONVERSION = (
    Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
)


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
    loops: int | None = None
    """How often an animation repeats: 0 for ever, and -1 not at all. None for a video."""
    xmp: bytes | None = None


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
        xmp=animation.xmp,
        loops={0: 0, 1: -1}.get(animation.loop, animation.loop - 1),
    )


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
        stream = main_picture(container)
        stamps: list[tuple[int | None, int]] = []
        sizes = set()
        for frame in intact_frames(container, stream, opener, progress, DECODING, strict=strict):
            if not stamps:
                first = frame
            stamps.append((frame.pts, frame.duration))
            sizes.add((frame.width, frame.height))
            refuse_large_frame(frame.width, frame.height)
            refuse_long_video(len(stamps))
        if not stamps:
            raise Damage(0)
        time_base = stream.time_base or 1 / _USUAL_RATE
        rate = stream.average_rate or stream.guessed_rate or _USUAL_RATE
        aspect, index = stream.sample_aspect_ratio, stream.index
        description = described(container, index)
        crop = Crop.described_in(description, (first.width, first.height))
        is_trimmed = "mov" in container.format.name and stream.frames > len(stamps)
        metadata = tags_of(container) + crop.hidden + ("frames that a trim hides",) * is_trimmed
        notices = left_out(container) + viewing_notices(description)
        has_sound = bool(container.streams.audio)
        has_alpha_layer = "1" in map(stream.metadata.get, ("alpha_mode", "ALPHA_MODE"))
        loops = _loops(opener) if container.format.name == "gif" else None

    ticks = _ticks(stamps, max(1, round(1 / (rate * time_base))))
    times = [float((tick - ticks[0]) * time_base) for tick in ticks[:-1]]
    upright = Upright(first, crop, Interpolation.BILINEAR if as_played else EXACT_CONVERSION)
    _require_known_colours(first, upright)
    colour = _colour_of(first)
    if len(sizes) > 1:
        notices.append("The picture changes size, so every frame was fitted into the first.")
    if not strict:
        notices.append("Its first frames do not decode cleanly, so damage may have gone unnoticed.")
    if first.interlaced_frame:
        notices.append("It is interlaced, and the output is not marked so. Motion may look combed.")
    if colour.is_deep:
        notices.append("Reduced to the precision of 8 bits a channel.")
    if has_alpha_layer or _is_see_through(first):
        notices.append("Transparency was dropped.")

    def decode(start: int) -> Iterator[Frame]:
        with opened(opener) as container:
            decoder, converter = container.streams[index].codec_context, VideoReformatter()
            decoder.thread_type, decoder.options = "AUTO", dict(DECODING)
            try:
                for at, decoded in islice(enumerate(container.decode(index)), start, len(times)):
                    assert isinstance(decoded, av.VideoFrame)
                    yield Frame(upright.pixels(decoded, converter), at, times[at])
            finally:
                # Closing holds the GIL while it waits for FFmpeg's threads, which need it to log.
                decoder.flush_buffers()

    frames = Passes(decode, len(times)).__iter__
    width, height = upright.size
    clip = Clip(frames, kind=Kind.VIDEO, width=width, height=height, length=len(times), times=times)
    if aspect and upright.swaps_sides:
        aspect = 1 / aspect
    said = tuple(notices)
    return Video(
        opener, clip, ticks, time_base, rate, colour, aspect, has_sound, metadata, said, loops
    )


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
    # 0 would mean RGB, which these frames are not.
    matrix = frame.colorspace or _UNSPECIFIED
    return Colour(matrix, frame.color_range, frame.color_trc, frame.color_primaries, is_deep)


def _is_see_through(frame: av.VideoFrame) -> bool:
    if frame.format.name == "pal8" or not any(each.is_alpha for each in frame.format.components):
        return False
    return bool(frame.to_ndarray(format="rgba")[..., 3].min() < 255)


def _require_known_colours(first: av.VideoFrame, upright: Upright) -> None:
    try:
        upright.pixels(first, VideoReformatter())
    except av.FFmpegError as error:
        raise PrivkitError(
            "Its colours are stored in a rare way, such as YCgCo or ICtCp, that cannot be read. "
            "Convert it to BT.709 first."
        ) from error


def _loops(opener: Opener) -> int:
    """As FFmpeg counts a GIF's repeats: 0 for ever, and -1 for none."""
    with opener() as file, opened_picture(file) as image:
        return int(image.info.get("loop", -1))
