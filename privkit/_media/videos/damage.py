"""Telling a whole video from one that is cut short or damaged. FFmpeg itself plays what it can."""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import IO

import av
from av.container import InputContainer

from privkit._media.videos.formats import clock
from privkit._types.errors import PrivkitError
from privkit._types.settings import Progress

# How far the frames may end before the length in the header: in frames, and at least in seconds.
_SLACK_FRAMES, _SLACK_SECONDS = 2.5, 0.1
_GIF_TRAILER = b";"
_OPENING_PACKETS = 8

_logging = threading.RLock()


class RoughStart(Exception):
    """The first frames refer to earlier ones, as in a video that was cut without encoding again."""


class Damage(PrivkitError):
    def __init__(self, seconds: float) -> None:
        super().__init__(
            f"The video is truncated or damaged: it breaks at {clock(seconds)}. "
            "Copy it again, or cut it before that."
        )


def intact_frames(
    container: InputContainer,
    stream: av.VideoStream,
    opener: Callable[[], IO[bytes]],
    progress: Progress,
    limits: Mapping[str, str],
    *,
    strict: bool,
) -> Iterator[av.VideoFrame]:
    """Every frame of the stream, or `Damage` where it breaks.

    Unless `strict`, the decoder may paper over faults inside a frame.
    """
    stream.codec_context.options = {**limits, "err_detect": "explode"} if strict else dict(limits)
    stated, reached, start, step = _stated_seconds(container, stream), 0.0, None, 0.0
    packets, count = container.demux(stream), 0
    try:
        while packet := _next_packet(packets, container, reached):
            count += 1
            for frame in _decoded(stream, packet[0], is_early=strict and count <= _OPENING_PACKETS):
                if frame.is_corrupt:
                    raise Damage(reached)
                step = float(frame.duration * (stream.time_base or 0)) or step
                if frame.pts is not None:
                    start = frame.time if start is None else start
                    reached = max(reached, frame.time - start + step)
                progress("Reading the video", min(1, reached / stated) if stated else None)
                yield frame
    except av.FFmpegError as error:
        raise Damage(reached) from error
    step = max(step, 1 / float(stream.average_rate or 25))
    ends_early = reached + max(0, start or 0) < stated - max(_SLACK_SECONDS, _SLACK_FRAMES * step)
    if ends_early or (container.format.name == "gif" and not _has_gif_trailer(opener)):
        raise Damage(reached)


def _decoded(
    stream: av.VideoStream, packet: av.Packet[av.VideoStream], *, is_early: bool
) -> list[av.VideoFrame]:
    try:
        return stream.decode(packet)
    except av.InvalidDataError as error:
        if is_early:
            raise RoughStart from error
        raise


def _next_packet(
    packets: Iterator[av.Packet[av.VideoStream]], container: InputContainer, reached: float
) -> list[av.Packet[av.VideoStream]]:
    """In a list, since the empty packet that drains the decoder would count as none."""
    with captured_log() as errors:
        packet = next(packets, None)
    # Matroska's reader skips what it cannot parse, and says so only in its log.
    has_skipped = "matroska" in container.format.name and bool(errors)
    # Where two transport streams are joined, the packets' count starts again. The decoder knows.
    is_corrupt = packet is not None and packet.is_corrupt and container.format.name != "mpegts"
    if has_skipped or is_corrupt:
        raise Damage(reached)
    return [] if packet is None else [packet]


@contextmanager
def captured_log(down_to: int = av.logging.ERROR) -> Iterator[list[tuple[int, str, str]]]:
    """The level belongs to the whole process, so threads take turns."""
    with _logging:
        level, skips = av.logging.get_level(), av.logging.get_skip_repeated()
        av.logging.set_level(down_to)
        av.logging.set_skip_repeated(False)
        try:
            with av.logging.Capture() as lines:
                yield lines
        finally:
            av.logging.set_level(level)
            av.logging.set_skip_repeated(skips)


def _stated_seconds(container: InputContainer, stream: av.VideoStream) -> float:
    """By the header. 0 where there is none, as in MPEG streams and browsers' recordings."""
    if "mpeg" in container.format.name:
        return 0
    if container.format.name == "avi":
        return float(stream.frames * (stream.time_base or 0))
    if stream.duration:
        return float(stream.duration * (stream.time_base or 0))
    if parts := re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", "")):
        hours, minutes, seconds = map(float, parts.groups())
        return 3600 * hours + 60 * minutes + seconds
    return 0


def _has_gif_trailer(opener: Callable[[], IO[bytes]]) -> bool:
    with opener() as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - 64))
        return b"\0" + _GIF_TRAILER in file.read()
