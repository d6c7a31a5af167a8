"""Small pictures of published outputs, and of nothing else."""

import base64
import io
import math
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from privkit._media.previews import glimpses
from privkit._media.sequences.find_sequences import ARRAY_SUFFIXES
from privkit._media.sorts import is_animation, is_video
from privkit._output.receipts import is_aid, is_ours
from privkit._types.errors import PrivkitError
from privkit._types.report import Result, Status

MOST_BYTES = 30_000_000
"""Of all the thumbnails on a page, so that a browser still opens it."""

# For up to so many outputs, a thumbnail's longer side.
_SIDES = ((20, 640), (300, 400), (math.inf, 240))
_GAP = 2


@dataclass(frozen=True)
class Thumbnail:
    caption: str
    """What it shows, or why there is none."""
    address: str = ""
    width: int = 0
    height: int = 0
    is_strip: bool = False


class Thumbnails:
    """Serves one page, with one picture in memory at a time."""

    def __init__(self, count: int) -> None:
        self._side = next(side for most, side in _SIDES if count <= most)
        self._bytes_left = MOST_BYTES

    def of(self, result: Result) -> Thumbnail | None:
        if result.status not in (Status.PUBLISHED, Status.PASSED) or not result.output:
            return None
        if self._bytes_left <= 0:
            return Thumbnail("No thumbnail: the page has no room for more.")
        try:
            thumbnail = self._make(_vouched_for(result))
        except PrivkitError as error:
            return Thumbnail(f"No thumbnail. {error}")
        except Exception:  # Decoders raise many types, and none may cost the report.
            return Thumbnail("No thumbnail. The file could not be read.")
        self._bytes_left -= len(thumbnail.address)
        return thumbnail

    def _make(self, path: Path) -> Thumbnail:
        if path.is_dir() or path.suffix.lower() in ARRAY_SUFFIXES:
            poses, which = glimpses.of_silhouettes(path, self._side // 5)
            strip = _sheet(poses, len(poses), "black").convert("L")
            return Thumbnail(which, _address(strip, "png"), *strip.size, is_strip=True)
        is_film = is_video(path) and not is_animation(path) and path.suffix.lower() != ".gif"
        pictures, which = (glimpses.of_video if is_film else glimpses.of_pictures)(path, self._side)
        sheet = _sheet(pictures, min(2, len(pictures)), "white")
        sheet.thumbnail((self._side, self._side))
        return Thumbnail(which, _address(sheet, "jpeg"), *sheet.size)


def _vouched_for(result: Result) -> Path:
    """Hours can lie between an output and the report, and its name may since hold anything."""
    path = Path(result.output or "")
    if result.status == Status.PUBLISHED and (not is_ours(path) or is_aid(path)):
        raise PrivkitError("The file is gone, or has changed since it was saved.")
    if result.status == Status.PASSED and path.samefile(result.input or ""):
        raise PrivkitError("This file is the original.")
    return path


def _sheet(pictures: list[Image.Image], columns: int, ground: str) -> Image.Image:
    """A new image, which inherits nothing but pixels."""
    if not pictures:
        raise PrivkitError("It shows nothing.")
    width, height = (max(each.size[axis] for each in pictures) + _GAP for axis in (0, 1))
    rows = math.ceil(len(pictures) / columns)
    sheet = Image.new("RGB", (columns * width - _GAP, rows * height - _GAP), ground)
    for place, picture in enumerate(pictures):
        row, column = divmod(place, columns)
        left = column * width + (width - _GAP - picture.width) // 2
        sheet.paste(picture, (left, row * height + (height - _GAP - picture.height) // 2))
    return sheet


def _address(picture: Image.Image, kind: str) -> str:
    file = io.BytesIO()
    picture.save(file, kind, quality=80, optimize=True)
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"
