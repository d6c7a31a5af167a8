"""A treated clip as a video file, with its input's timing and colour tags and nothing else."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import VideoReformatter
from PIL import Image

from privkit._media.labels.labels import NO_LABELS, Labels
from privkit._media.medium import Saved
from privkit._media.scratch import Scratch
from privkit._media.temporary_file import no_room
from privkit._media.videos.container import Opener, opened
from privkit._media.videos.formats import VideoFormat
from privkit._media.videos.read_video import EXACT_CONVERSION, Video, decode_video
from privkit._media.videos.sound import Sound, require_readable_sound
from privkit._types.clip import Clip, Pixels
from privkit._types.errors import PrivkitError, describe
from privkit._types.settings import Progress

# Constant rate factors: where no loss shows, and where a perturbation survives.
_QUALITY = {"libx264": (18, 10), "libvpx-vp9": (22, 8)}
_SPEED = {
    # Otherwise, with AVX-512, the bytes depend on unset memory, and a seed would not repeat them.
    "libx264": {"preset": "veryfast", "x264-params": "cpu-independent=1"},
    "libvpx-vp9": {"b": "0", "deadline": "good", "cpu-used": "5", "row-mt": "1"},
}
_GIF_TIME_BASE = Fraction(1, 100)
_SAME_TIME, _SAME_SHAPE = 0.0015, 0.01


class VideoMedium:
    def __init__(
        self,
        video: Video,
        output_format: VideoFormat,
        progress: Progress,
        *,
        keep_audio: bool,
        labels: Labels = NO_LABELS,
    ) -> None:
        labels.require_format(output_format.name)
        self._labels = labels
        self._video, self._format, self._progress = video, output_format, progress
        self._keeps_sound = keep_audio and video.has_sound and bool(output_format.sound)
        if self._keeps_sound:
            with opened(video.opener) as source:
                require_readable_sound(source)
        self._notices = [*video.notices, *labels.notices]
        if video.loops not in (None, -1) and output_format.codec != "gif":
            self._notices.append(
                f"{output_format.name} cannot say that it loops, so it plays once."
            )
        self.clip = video.clip
        if output_format.codec == "libx264" and (self.clip.width % 2 or self.clip.height % 2):
            self._notices.append("Its size is odd, so it is H.264 4:4:4, which some players lack.")
        if self._keeps_sound and output_format.muxer == "avi" and video.ticks[0] > 1:
            self._notices.append(
                "AVI starts picture and sound together, which may shift the sound."
            )
        if self._keeps_sound:
            self._notices.append("The sound is copied untreated. Voices identify people.")
        elif video.has_sound and keep_audio:
            self._notices.append(f"{output_format.name} holds no sound, so that was dropped.")
        elif video.has_sound:
            self._notices.append(
                "The sound was dropped, since voices identify people. --keep-audio copies it."
            )

    def save(self, treated: Clip, visible: Clip) -> Saved:
        scratch = Scratch()
        try:
            self._encode(scratch, treated, is_perturbed=treated is not visible)
        except av.error.PyAVCallbackError as error:
            raise no_room("it is full") from error
        except av.FFmpegError as error:
            raise PrivkitError(
                f"It cannot be saved as {self._format.name} ({describe(error)}). "
                "Try an .mp4 output."
            ) from error
        scratch = self._labels.signed_video(scratch, self._format.name)
        return replace(self._read_back(scratch.reader), data=scratch)

    def reopen(self, output: Path) -> Saved:
        return self._read_back(lambda: output.open("rb"))

    def _read_back(self, opener: Opener) -> Saved:
        notices = list(self._notices)
        saved = decode_video(
            opener, lambda _, done: self._progress("Reading it back", done), as_played=True
        )
        if (len(saved.clip), saved.clip.box) != (len(self.clip), self.clip.box):
            raise PrivkitError(f"{self._format.name} cannot hold these frames. Try an .mp4 output.")
        shift = np.abs(np.subtract(saved.clip.times, self.clip.times)).max()
        if shift > _SAME_TIME:
            notices.append(f"{self._format.name} moved frames by up to {1000 * shift:.0f} ms.")
        stretch = float(saved.pixel_aspect or 1) / float(self._video.pixel_aspect or 1)
        if abs(stretch - 1) > _SAME_SHAPE:
            notices.append(
                f"{self._format.name} did not keep its pixels' shape, so it looks stretched. "
                "Try an .mp4 output."
            )
        if lost := sorted(self._labels.tags.keys() - set(saved.metadata)):
            notices.append(f"{self._format.name} cannot hold these tags: {', '.join(lost)}.")
        with opener() as file:
            metadata = self._labels.unlisted(saved.metadata, None, file)
        metadata += ("sound",) * (saved.has_sound and not self._keeps_sound)
        return Saved(saved.clip, b"", False, metadata, tuple(notices))

    def _encode(self, scratch: Scratch, clip: Clip, *, is_perturbed: bool) -> None:
        # Exact bits leave out FFmpeg's version, and make a seed repeat the file.
        options = {"fflags": "+bitexact"}
        if self._format.codec == "gif":
            options["loop"] = str(self._video.loops or 0)
        if self._labels.tags and self._format.muxer in ("mp4", "mov"):
            options["movflags"] = "+use_metadata_tags"
        with ExitStack() as stack:
            output = stack.enter_context(
                av.open(scratch.file, "w", self._format.muxer, container_options=options)
            )
            output.metadata.update(self._labels.tags)
            stream = self._add_picture(output, is_perturbed=is_perturbed)
            sound = None
            if self._keeps_sound:
                sound = Sound(stack.enter_context(opened(self._video.opener)), output, self._format)
            for packet in self._packets(stream, clip):
                if sound and packet.pts is not None and packet.time_base:
                    sound.copy_until(float(packet.pts * packet.time_base))
                output.mux(packet)
            if sound:
                sound.finish()

    def _add_picture(self, output: OutputContainer, *, is_perturbed: bool) -> av.VideoStream:
        video, codec, colour = self._video, self._format.codec, self._video.colour
        options = dict(_SPEED.get(codec, {}))
        if codec in _QUALITY:
            options["crf"] = str(_QUALITY[codec][is_perturbed])
        time_base = _GIF_TIME_BASE if codec == "gif" else video.time_base
        if self._format.muxer == "avi" or np.ptp(np.diff(video.ticks)) > 1:
            # Only frames that are stored in the order in which they show keep uneven lengths.
            options["bf"] = "0"
        if self._format.muxer == "avi":
            # AVI has no timestamps: frames lie on a grid.
            time_base *= max(1, int(np.gcd.reduce(np.diff(video.ticks[:-1]))))
            if time_base < Fraction(1, 1000):
                time_base = Fraction(1, 600)
        stream = output.add_stream(codec, video.rate, options)
        assert isinstance(stream, av.VideoStream)
        context = stream.codec_context
        context.width, context.height = self.clip.width, self.clip.height
        context.time_base = stream.time_base = time_base
        if codec == "gif":
            context.pix_fmt = "pal8"
            return stream
        # H.264 has no odd sizes with halved colour.
        is_odd = codec == "libx264" and (self.clip.width % 2 or self.clip.height % 2)
        is_deep = colour.is_deep and codec == "libx264"
        context.pix_fmt = ("yuv444p" if is_odd else "yuv420p") + "10le" * is_deep
        context.colorspace, context.color_range = colour.matrix, colour.range
        context.color_trc, context.color_primaries = colour.transfer, colour.primaries
        context.thread_type = "AUTO"
        if video.pixel_aspect:
            context.sample_aspect_ratio = video.pixel_aspect
        return stream

    def _packets(self, stream: av.VideoStream, clip: Clip) -> Iterator[av.Packet[av.VideoStream]]:
        video, time_base = self._video, stream.codec_context.time_base
        # Sound keeps its own timestamps, so the picture must too.
        start = 0 if self._keeps_sound and self._format.muxer != "avi" else video.ticks[0]
        ticks: list[int] = []
        for tick in video.ticks:
            exact = round((tick - start) * video.time_base / time_base)
            ticks.append(max(exact, ticks[-1] + 1) if ticks else exact)
        lengths, converter = (
            dict(zip(ticks, np.diff(ticks).tolist(), strict=False)),
            VideoReformatter(),
        )

        def encoded(picture: av.VideoFrame | None) -> Iterator[av.Packet[av.VideoStream]]:
            for packet in stream.encode(picture):
                packet.duration = lengths.get(packet.pts or 0, 0)
                yield packet

        for frame in clip:
            self._progress("Writing the video", frame.index / len(clip))
            picture = self._convert(frame.pixels, stream.codec_context.pix_fmt, converter)
            picture.pts, picture.time_base = ticks[frame.index], time_base
            yield from encoded(picture)
        yield from encoded(None)

    def _convert(
        self, pixels: Pixels, pixel_format: str | None, converter: VideoReformatter
    ) -> av.VideoFrame:
        if pixel_format == "pal8":
            return _with_palette(pixels)
        colour = self._video.colour
        return converter.reformat(
            av.VideoFrame.from_ndarray(pixels, "rgb24"),
            format=pixel_format,
            dst_colorspace=colour.matrix,
            dst_color_range=colour.range,
            interpolation=EXACT_CONVERSION,
        )


def _with_palette(pixels: Pixels) -> av.VideoFrame:
    """Undithered, since dither would spread a cover's edge, and flicker."""
    image = Image.fromarray(pixels).quantize(256, dither=Image.Dither.NONE)
    colours = np.reshape(image.getpalette() or [], (-1, 3))
    palette = np.full((256, 4), 255, np.uint8)
    palette[: len(colours), 1:] = colours
    return av.VideoFrame.from_ndarray((np.asarray(image), palette), "pal8")  # type: ignore[arg-type]
