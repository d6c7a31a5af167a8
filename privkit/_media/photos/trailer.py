"""Bytes after the end of a picture: a motion clip, or an original that an editor left behind."""

import io

from PIL import Image


def has_trailer(data: bytes) -> bool:
    """For JPEG, PNG and WebP, which mark their end. Some writers pad with zeros."""
    if data.startswith(b"\xff\xd8"):
        file = io.BytesIO(data)
        # Opening reads up to the pixels, past any thumbnail with an end marker of its own.
        with Image.open(file, formats=["JPEG"]):
            rest = data[file.tell() :].partition(b"\xff\xd9")[2]
    elif data.startswith(b"\x89PNG"):
        rest = data.partition(b"IEND\xaeB`\x82")[2]
    elif data.startswith(b"RIFF"):
        rest = data[8 + int.from_bytes(data[4:8], "little") :]
    else:
        return False
    return bool(rest.strip(b"\0"))
