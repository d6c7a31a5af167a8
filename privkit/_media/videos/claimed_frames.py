"""How many frames an MP4 or MOV claims. On opening, FFmpeg can take minutes to list them."""

import os
import struct
from collections.abc import Iterator
from itertools import islice
from typing import IO

_HOLDERS = (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"moof", b"traf")
# Where in its box the count lies.
_COUNTS = {b"stsz": 8, b"stz2": 8, b"trun": 4}
_DEEPEST, _MOST_BOXES = 6, 10**6
# Old files count each sample of packed sound.
_SOUND_SAMPLES_A_BYTE = 16


def claimed_frames(file: IO[bytes]) -> int:
    """In the longest track. 0 for any other format."""
    size, most, is_sound = file.seek(0, os.SEEK_END), 0, False
    for name, start in islice(_boxes(file, 0, size, _DEEPEST), _MOST_BOXES):
        file.seek(start)
        body = file.read(12)
        if name == b"hdlr" and body[8:] in (b"soun", b"vide"):
            is_sound = body[8:] == b"soun"
        elif offset := _COUNTS.get(name):
            count = int.from_bytes(body[offset : offset + 4])
            if not is_sound or count > _SOUND_SAMPLES_A_BYTE * size:
                most = max(most, count)
    return most


def _boxes(file: IO[bytes], start: int, end: int, depth: int) -> Iterator[tuple[bytes, int]]:
    """Each with the place of its content."""
    while depth and start + 16 <= end:
        file.seek(start)
        size, name, long_size = struct.unpack(">I4sQ", file.read(16))
        size, content = (long_size, start + 16) if size == 1 else (size or end - start, start + 8)
        if size < 8 or not name.isascii():
            return
        yield name, content
        if name in _HOLDERS:
            yield from _boxes(file, content, min(end, start + size), depth - 1)
        start += size
