"""The video formats that privkit reads and writes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class VideoFormat:
    name: str
    muxer: str
    codec: str = "libx264"
    sound: str | None = "aac"
    """The encoder for sound that cannot be copied as it is."""
    copied_sound: tuple[str, ...] = ("aac", "mp3", "ac3", "eac3", "alac")
    """Never Vorbis, whose header holds tags."""


_MP4 = VideoFormat("MP4", "mp4")
VIDEO_WRITTEN = {
    ".mp4": _MP4,
    ".m4v": _MP4,
    ".mov": VideoFormat("MOV", "mov"),
    ".mkv": VideoFormat(
        "MKV", "matroska", copied_sound=(*_MP4.copied_sound, "opus", "flac", "mp2")
    ),
    ".webm": VideoFormat("WebM", "webm", "libvpx-vp9", "libopus", ("opus",)),
    ".avi": VideoFormat("AVI", "avi", sound="pcm_s16le", copied_sound=("mp3", "ac3", "pcm_s16le")),
    ".gif": VideoFormat("GIF", "gif", "gif", None, ()),
}
_CONVERTED = (".mpg", ".mpeg", ".mts", ".m2ts", ".3gp")

# Naming the demuxers keeps a playlist with a video's suffix from opening other files or addresses.
DEMUXERS = "mov,matroska,avi,gif,mpeg,mpegts"


# A GIF may be a photo.
VIDEO_SUFFIXES = {*VIDEO_WRITTEN, *_CONVERTED} - {".gif"}


def clock(seconds: float) -> str:
    """As a player shows it."""
    minutes, hundredths = divmod(round(seconds * 100), 6000)
    return f"{minutes}:{hundredths / 100:05.2f}"
