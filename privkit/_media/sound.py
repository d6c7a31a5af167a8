"""Copies a video's first sound track, and converts it where the output's format needs that."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress

import av
from av.container import InputContainer, OutputContainer

from privkit._media.video_formats import VideoFormat

_RATE = 48_000


class Sound:
    def __init__(self, source: InputContainer, output: OutputContainer, kind: VideoFormat) -> None:
        self._source, self._output = source, output
        self._track = track = source.streams.audio[0]
        if track.codec_context.codec.canonical_name in kind.copied_sound:
            self._stream = output.add_stream_from_template(track)
            self._packets = self._copied()
        else:
            layout = "mono" if track.channels == 1 else "stereo"
            stream = output.add_stream(kind.sound or "", _RATE, layout=layout)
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
        for packet in self._source.demux(self._track):
            if packet.dts is not None:
                packet.stream = self._stream
                yield packet

    def _converted(self) -> Iterator[av.Packet[av.AudioStream]]:
        for packet in self._source.demux(self._track):
            # A track that was cut out of a longer one often begins with half a packet.
            with suppress(av.InvalidDataError):
                for frame in self._track.decode(packet):
                    yield from self._stream.encode(frame)
        yield from self._stream.encode(None)
