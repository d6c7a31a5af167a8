"""A video's people as a picture: one frame with rulers, and a strip of moments for each track."""

import math
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont

from privkit._media.previews.numbered import BACKGROUND, colour_of, numbered_page
from privkit._media.videos.formats import clock
from privkit._types.clip import Clip, Frame
from privkit._types.person import Person, Sighting, finds_of

_MOMENTS = 10
_CELL = (116, 160)
_LABEL = 84
_CAPTION = 20
# Some formats hold no taller picture.
_MOST_ROWS = 80


def strips_page(clip: Clip, people: Sequence[Person]) -> Image.Image:
    moments = [_moments(person) for person in people]
    fullest = max(range(len(clip)), key=lambda at: sum(_is_found(p, at) for p in people))
    width, height = _LABEL + _MOMENTS * _CELL[0], _CELL[1] + _CAPTION
    columns = max(1, math.ceil(len(people) / _MOST_ROWS))
    rows = math.ceil(len(people) / columns)
    strips = Image.new("RGB", (columns * width, rows * height), BACKGROUND)
    draw, small = ImageDraw.Draw(strips), ImageFont.load_default(13)
    corners = [(place // rows * width, place % rows * height) for place in range(len(people))]
    for person, (left, top) in zip(people, corners, strict=True):
        middle = (left + _LABEL / 2, top + _CELL[1] / 2)
        draw.text(middle, str(person.number), colour_of(person.number), None, "mm", font_size=34)
    for frame in clip:
        if frame.index == fullest:
            found = {p.number: p.sightings[fullest] for p in people if _is_found(p, fullest)}
            head = numbered_page(frame.pixels, found)
            ImageDraw.Draw(head).text((8, 8), f"at {clock(frame.time)}", "white", small)
        for person, shown, (left, top) in zip(people, moments, corners, strict=True):
            if frame.index in shown:
                across = left + _LABEL + shown.index(frame.index) * _CELL[0]
                cell = _cell(frame, person.sightings[frame.index], colour_of(person.number))
                strips.paste(cell, (across, top))
                draw.text((across + 2, top + _CELL[1] + 1), clock(frame.time), "white", small)
    page = Image.new(
        "RGB", (max(head.width, strips.width), head.height + strips.height), BACKGROUND
    )
    page.paste(head)
    page.paste(strips, (0, head.height))
    return page


def _is_found(person: Person, index: int) -> bool:
    return index in person.sightings and person.sightings[index].basis == "found"


def _moments(person: Person) -> list[int]:
    frames = sorted(finds_of(person))
    return sorted({frames[round(i * (len(frames) - 1) / (_MOMENTS - 1))] for i in range(_MOMENTS)})


def _cell(frame: Frame, seen: Sighting, colour: str) -> Image.Image:
    """With some of the surroundings, so that the box shows who is meant."""
    box, (width, height) = seen.box, (_CELL[0] - 4, _CELL[1])
    zoom = min(width / box.width, height / box.height) / 1.2
    left, top = (
        (box.left + box.right - width / zoom) / 2,
        (box.top + box.bottom - height / zoom) / 2,
    )
    window = (left, top, left + width / zoom, top + height / zoom)
    cell = Image.fromarray(frame.pixels).crop(window).resize((width, height))
    edges = [(edge - origin) * zoom for edge, origin in zip(box, (left, top) * 2, strict=True)]
    ImageDraw.Draw(cell).rectangle(edges, outline=colour)
    return cell
