"""A mask that someone painted in an image editor, as a plan holds it."""

import base64
import io
from pathlib import Path

from PIL import Image, ImageOps, ImageStat

from privkit._types.errors import UsageError, describe
from privkit._types.geometry import Box

_HOW = "Paint the person white on black, or on a layer that is otherwise transparent."


def import_mask(path: Path, size: tuple[int, int], person: Box) -> tuple[Box, str]:
    """The box around the paint, and that part as a one-bit PNG in base64."""
    try:
        with Image.open(path) as stored:
            if sorted(stored.size) != sorted(size):
                raise _wrong_size(path, stored.size, size)
            picture = ImageOps.exif_transpose(stored).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise UsageError(f"Cannot read the mask {path}: {describe(error)}.") from error
    if picture.size != size:
        raise _wrong_size(path, picture.size, size)

    alpha = picture.getchannel("A")
    levels = alpha if _range(alpha)[0] == 0 else picture.convert("L")
    # Half of the brightest, since labelling tools mark a person with the level 1.
    least = max(1, _range(levels)[1] // 2)
    painted = levels.point(lambda level: 255 * (level >= least), "1")
    if not (edges := painted.getbbox()):
        raise UsageError(f"Nothing is painted in the mask {path}. {_HOW}")
    near = person.grown(max(person.width, person.height) // 4)
    if 2 * ImageStat.Stat(painted.crop(near)).sum[0] < ImageStat.Stat(painted).sum[0]:
        raise UsageError(f"Most of the mask {path} lies away from its person's box. {_HOW}")
    png = io.BytesIO()
    painted.crop(edges).save(png, "PNG", optimize=True)
    return Box(*edges), base64.b64encode(png.getvalue()).decode()


def _range(levels: Image.Image) -> tuple[int, int]:
    return ImageStat.Stat(levels).extrema[0]


def _wrong_size(path: Path, own: tuple[int, int], size: tuple[int, int]) -> UsageError:
    return UsageError(
        "The mask {} is {}x{}, and has to be the picture's size, {}x{}.".format(path, *own, *size)
    )
