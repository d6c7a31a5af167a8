"""Any frame of a photo or video as a JPEG. Browsers read few of the formats, and seek roughly."""

import io
import time
import weakref
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from threading import Lock

from PIL import Image

from privkit import Clip, Frame, Kind, PrivkitError, read_clip, temporary_file
from privkit_review.stamps import Stamp

_PHOTO_SIDE, _VIDEO_SIDE, _LONG_VIDEO_SIDE = 4096, 1280, 854
_LONG_VIDEO_FRAMES = 3000
_QUALITY = 88
# Longer would tie up the few connections that a browser opens, which choices need too.
_SECONDS_PER_TURN = 0.4


class NotYetError(Exception):
    """The frame has not been reached. Asking again goes on from here."""


class NoSuchFrameError(Exception):
    """The clip ends before it."""


class Reel:
    """A clip can only be read in order, so its frames wait in an unnamed file."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._clip: Clip | None = None
        self._frames: Iterator[Frame] = iter(())
        self._ends = [0]
        self._spool = temporary_file()
        weakref.finalize(self, self._spool.close)
        self._decoding, self._spooling = Lock(), Lock()

    def times(self) -> Sequence[float]:
        return (self._clip or self._decode_through(0)).times

    def jpeg(self, index: int) -> bytes:
        if index + 1 >= len(self._ends):
            self._decode_through(index)
        with self._spooling:
            self._spool.seek(self._ends[index])
            return self._spool.read(self._ends[index + 1] - self._ends[index])

    def picture(self, index: int, side: int = _PHOTO_SIDE // 2) -> Image.Image:
        picture = Image.open(io.BytesIO(self.jpeg(index)))
        picture.thumbnail((side, side), Image.Resampling.BILINEAR, reducing_gap=1)
        return picture

    def _decode_through(self, index: int) -> Clip:
        if not self._decoding.acquire(timeout=_SECONDS_PER_TURN):
            raise NotYetError
        try:
            if self._clip is None:
                clip = read_clip(self._path)
                self._frames, self._clip = iter(clip), clip
            clip, deadline = self._clip, time.monotonic() + _SECONDS_PER_TURN
            if index >= len(clip):
                raise NoSuchFrameError
            while index + 1 >= len(self._ends):
                if time.monotonic() > deadline:
                    raise NotYetError
                self._store_next(clip)
            return clip
        finally:
            self._decoding.release()

    def _store_next(self, clip: Clip) -> None:
        try:
            jpeg = _as_jpeg(next(self._frames), _longest_side(clip))
            with self._spooling:
                self._spool.seek(self._ends[-1])
                self._spool.write(jpeg)
                self._ends.append(self._spool.tell())
        except Exception as error:
            # Going on past a lost frame would put every later outline on the wrong picture.
            self._frames = iter(())
            _reel.cache_clear()
            raise PrivkitError(f"Cannot show frame {len(self._ends)}: {error}") from error


_opening = Lock()


def reel_of(path: Path, stamp: Stamp) -> Reel:
    with _opening:
        return _reel(path, stamp)


@lru_cache(maxsize=4)
def _reel(path: Path, stamp: Stamp) -> Reel:
    return Reel(path)


def _longest_side(clip: Clip) -> int:
    if clip.kind == Kind.PHOTO:
        return _PHOTO_SIDE
    return _LONG_VIDEO_SIDE if len(clip) > _LONG_VIDEO_FRAMES else _VIDEO_SIDE


def _as_jpeg(frame: Frame, side: int) -> bytes:
    image, file = Image.fromarray(frame.pixels), io.BytesIO()
    image.thumbnail((side, side), Image.Resampling.BILINEAR)
    image.save(file, "JPEG", quality=_QUALITY)
    return file.getvalue()
