"""What another tool's picture file can hold and not show: a clip, a thumbnail, the original."""

import io
from typing import IO

from privkit._media.photos.read_photo import opened_picture, pages_in


def stowaways(file: IO[bytes]) -> tuple[str, ...]:
    shown = len(pages_in(file))
    with opened_picture(file) as image:
        has_more = getattr(image, "n_frames", 1) > shown
    file.seek(0)
    trailer = ("data after the picture's end",) * _has_trailer(file.read())
    return trailer + ("another picture",) * has_more


def _has_trailer(data: bytes) -> bool:
    """For JPEG, PNG and WebP, which mark their end. Some writers pad with zeros."""
    if data.startswith(b"\xff\xd8"):
        file = io.BytesIO(data)
        # Opening reads up to the pixels, past any thumbnail with an end marker of its own.
        with opened_picture(file):
            rest = data[file.tell() :].partition(b"\xff\xd9")[2]
    elif data.startswith(b"\x89PNG"):
        rest = data.partition(b"IEND\xaeB`\x82")[2]
    elif data.startswith(b"RIFF"):
        rest = data[8 + int.from_bytes(data[4:8], "little") :]
    else:
        return False
    return bool(rest.strip(b"\0"))
