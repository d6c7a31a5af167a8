"""A photo with its people outlined and numbered, and rulers to read new boxes from."""

from collections.abc import Mapping

from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont

from privkit._types.clip import Pixels
from privkit._types.geometry import Box
from privkit._types.person import Sighting

BACKGROUND = "#202020"
_SIDES = (1200, 2000)
_RULER = 44
_TICKS_APART = 70
_BADGE = 28
_COLOURS = ("#ffd60a", "#4cc9f0", "#ff70a6", "#80ed99", "#ff9f1c", "#c8b6ff", "#ffffff")


def colour_of(number: int) -> str:
    return _COLOURS[(number - 1) % len(_COLOURS)]


def numbered_page(pixels: Pixels, people: Mapping[int, Sighting]) -> Image.Image:
    photo = Image.fromarray(pixels)
    scale = min(max(_SIDES[0], max(photo.size)), _SIDES[1]) / max(photo.size)
    width, height = (max(1, round(side * scale)) for side in photo.size)
    page = Image.new("RGB", (width + 2 * _RULER, height + 2 * _RULER), BACKGROUND)
    page.paste(photo.resize((width, height)), (_RULER, _RULER))
    draw = ImageDraw.Draw(page)
    _draw_rulers(draw, photo.size, scale)

    def placed(box: Box) -> Box:
        return Box.around(*(edge * scale for edge in box)).moved(_RULER, _RULER)

    colours = {number: colour_of(number) for number in people}
    for number, seen in people.items():
        _draw_outline(
            page, Image.fromarray(seen.region.pixels), placed(seen.region.box), colours[number]
        )
        draw.rectangle(placed(seen.box), outline=colours[number])
    badges: list[Box] = []
    font = ImageFont.load_default(_BADGE - 8)
    for number, seen in people.items():
        badges.append(_free_badge(placed(seen.box), badges))
        left, top, right, bottom = badges[-1]
        draw.rectangle(badges[-1], colours[number], "black")
        draw.text(((left + right) / 2, (top + bottom) / 2), str(number), "black", font, "mm")
    return page


def _draw_outline(page: Image.Image, mask: Image.Image, place: Box, colour: str) -> None:
    inside = mask.convert("L").resize((place.width, place.height), Image.Resampling.NEAREST)
    inside = inside.crop((-3, -3, place.width + 3, place.height + 3))
    rim = ImageChops.subtract(inside, inside.filter(ImageFilter.MinFilter(5)))
    tint = ImageChops.lighter(rim, inside.point(lambda level: level // 6))
    page.paste(colour, (place.left - 3, place.top - 3), tint)


def _free_badge(box: Box, taken: list[Box]) -> Box:
    """Above the box's left corner, or down its side where another number is in the way."""
    badge = Box(box.left, box.top - _BADGE, box.left + _BADGE + 6, box.top)
    while any(badge.intersection(other).area for other in taken):
        badge = badge.moved(0, _BADGE // 4)
    return badge


def _draw_rulers(draw: ImageDraw.ImageDraw, size: tuple[int, int], scale: float) -> None:
    """Below and to the left, where no number can cover them."""
    steps = (digit * 10**power for power in range(9) for digit in (1, 2, 5))
    step = next(step for step in steps if step * scale >= _TICKS_APART)
    font, floor = ImageFont.load_default(13), _RULER + size[1] * scale
    for value in range(0, size[0] + 1, step):
        x = _RULER + value * scale
        draw.line((x, floor, x, floor + 6), "white")
        draw.text((x, floor + 9), str(value), "white", font, "ma")
    for value in range(0, size[1] + 1, step):
        y = _RULER + value * scale
        draw.line((_RULER - 6, y, _RULER, y), "white")
        draw.text((_RULER - 8, y), str(value), "white", font, "rm")
