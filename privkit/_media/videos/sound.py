"""Copies a video's first sound track, and converts it where the output's format needs that."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import av
from av.container import InputContainer, OutputContainer

from privkit._media.videos.formats import VideoFormat
from privkit._types.errors import PrivkitError

_RATE = 48_000


def require_readable_sound(source: InputContainer) -> None:
    if source.streams.audio[0].codec_context is None:
        raise PrivkitError("Its sound is in a codec that cannot be read. Leave out --keep-audio.")


class Sound:
    def __init__(self, source: InputContainer, output: OutputContainer, kind: VideoFormat) -> None:
        self._source, self._output = source, output
        self._track = track = source.streams.audio[0]
        if track.codec_context.codec.canonical_name in kind.copied_sound:
            self._stream = output.add_stream_from_template(track)
            self._packets = self._copied()
        else:
            self._layout = "mono" if track.channels == 1 else "stereo"
            stream = output.add_stream(kind.sound or "", _RATE, layout=self._layout)
            assert isinstance(stream, av.AudioStream)
            self._stream = stream
            self._packets = self._converted()
        self._stream.metadata.clear()

    def copy_until(self, seconds: float) -> None:
        """Bit by bit, or the muxer would hold one of the two tracks in memory."""
        for packet in self._packets:
            time = float((packet.pts or 0) * (packet.time_base or 0))
            self._output.mux(packet)
            if time >= seconds:
                return

    def finish(self) -> None:
        self.copy_until(math.inf)

    def _copied(self) -> Iterator[av.Packet[av.AudioStream]]:
        """What an edit list trims off is left out, but for the packet that the first one needs."""
        clock, lead_in = _Onwards(), []
        for packet in self._source.demux(self._track):
            if packet.dts is None:
                continue
            if packet.is_discard:
                lead_in = [packet]
                continue
            for each in (*lead_in, packet):
                each.pts = each.dts = clock.place(each.dts or 0, each.duration or 1)
                each.stream = self._stream
                yield each
            lead_in = []

    def _converted(self) -> Iterator[av.Packet[av.AudioStream]]:
        clock, form, converter = _Onwards(), None, None
        for packet in self._source.demux(self._track):
            # A track that was cut out of a longer one often begins with half a packet.
            with suppress(av.InvalidDataError):
                for frame in self._track.decode(packet):
                    # A resampler is fixed by its first frame, and joined files differ.
                    if not converter or form != (frame.rate, frame.layout.name, frame.format.name):
                        form = frame.rate, frame.layout.name, frame.format.name
                        converter = av.AudioResampler("s16", self._layout, _RATE)
                    for each in converter.resample(frame):
                        each.pts = clock.place(round((each.time or 0) * _RATE), each.samples)
                        each.time_base = Fraction(1, _RATE)
                        yield from self._stream.encode(each)
        yield from self._stream.encode(None)


class _Onwards:
    """Muxers refuse time that runs backwards, as it does where two files were joined."""

    def __init__(self) -> None:
        self._next: int | None = None

    def place(self, tick: int, length: int) -> int:
        tick = tick if self._next is None else max(tick, self._next)
        self._next = tick + length
        return tick
