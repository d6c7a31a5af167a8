"""Drawn videos, in which people carry their texture with them."""

from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from privkit import Box, Sighting
from privkit.testing import FakeModel
from tests import helpers

SIZE = (200, 120)
COVER = 96


def texture(seed, width, height, tint=(0, 0, 0)):
    cells = np.random.default_rng(seed).integers(
        50, 150, (height // 6 + 1, width // 6 + 1), np.uint8
    )
    grey = cv2.resize(cells, (width, height), interpolation=cv2.INTER_LINEAR)
    return grey[..., None] + np.array(tint, np.uint8)


def scene(people, backdrop=0, size=SIZE):
    """`people` maps an identity to its left edge. Odd ones are much redder than even ones."""
    width, height = size
    pixels = np.pad(texture(backdrop, width, height), [(0, 0), (60, 60), (0, 0)])
    for identity, left in people.items():
        tint = (100, 0, 0) if identity % 2 else (40, 0, 0)
        pixels[20:90, left + 60 : left + 84] = texture(100 + identity, 24, 70, tint)
    return np.ascontiguousarray(pixels[:, 60:-60])


def redness(pixels):
    return pixels[..., 0].astype(int) - pixels[..., 1]


def shown(pixels):
    """How many pixels of a person are to be seen."""
    return int(np.count_nonzero(cv2.medianBlur((redness(pixels) > 25).view(np.uint8), 5)))


class Eyes(FakeModel):
    """Tells touching people apart by their tint, and counts its searches."""

    def __init__(self):
        self.searches = 0

    def find(self, pixels):
        self.searches += 1
        return self.sweep(pixels)

    def sweep(self, pixels):
        finds = []
        for low, high in ((25, 60), (75, 255)):
            tinted = ((low < redness(pixels)) & (redness(pixels) < high)).view(np.uint8)
            solid = cv2.morphologyEx(tinted, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
            for left, top, width, height, _ in cv2.connectedComponentsWithStats(solid)[2][1:]:
                finds.append(Sighting(Box.around(left, top, left + width, top + height)))
        return finds


def write(path, frames, *, rate=25, ticks=None, sound=None, options=None, **tags):
    """`ticks` are milliseconds. Sound, if any, is the first stream, in the codec of that name."""
    codec = "libvpx-vp9" if str(path).endswith(".webm") else "libx264"
    with av.open(str(path), "w", options=options or {}) as container:
        container.metadata["title"] = "At home"
        voice = container.add_stream(sound, 48_000, layout="mono") if sound else None
        if len(frames):
            stream = container.add_stream(codec, rate, {"crf": "12", "bf": "0"})
            stream.height, stream.width = frames[0].shape[:2]
            stream.pix_fmt = "yuv444p"
            if ticks:
                stream.codec_context.time_base = Fraction(1, 1000)
            if turn := tags.pop("turn", None):
                stream.set_display_rotation(*turn)
            for name, value in tags.items():
                setattr(stream.codec_context, name, value)
        for index, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame.pts = ticks[index] if ticks else index
            container.mux(stream.encode(frame))
        if len(frames):
            container.mux(stream.encode())
        if voice:
            tone = (8000 * np.sin(np.arange(48_000) / 10)).astype(np.int16)[None]
            samples = av.AudioFrame.from_ndarray(tone, "s16", "mono")
            samples.rate, samples.pts = 48_000, 0
            container.mux([*voice.encode(samples), *voice.encode()])
    return Path(path)


def read(path):
    with av.open(str(path)) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


def times(path):
    with av.open(str(path)) as container:
        return [frame.time for frame in container.decode(video=0)]


def protect(source, output=None, **settings):
    """One input, with the finder that the fixture `eyes` installs."""
    return helpers.protect(source, output, use={"finder": "eyes"}, **settings).results[0]
