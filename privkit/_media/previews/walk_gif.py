"""An animation of a silhouette sequence, its output and their difference, side by side."""

import io
from itertools import islice

import numpy as np
from PIL import Image, ImageDraw

from privkit._media.sequences.silhouettes import body_of
from privkit._types.clip import Clip

_MOST_FRAMES = 250
_HEIGHT = 256
_CAPTION_HEIGHT = 20
_CAPTIONS = ("source", "result", "red removed, blue added")
# Background, removed, added, unchanged and white.
_PALETTE = bytes([0, 0, 0, 235, 70, 60, 70, 140, 255, 90, 90, 90, 255, 255, 255])
_WHITE = 4


def preview_gif(original: Clip, saved: Clip) -> bytes:
    width = max(1, round(original.width * _HEIGHT / original.height))
    pages = []
    for frames in islice(zip(original, saved, strict=True), _MOST_FRAMES):
        before, after = (body_of(frame).astype(np.uint8) for frame in frames)
        page = Image.new("P", (3 * width, _CAPTION_HEIGHT + _HEIGHT))
        page.putpalette(_PALETTE)
        for place, colours in enumerate((before * _WHITE, after * _WHITE, before + 2 * after)):
            panel = Image.fromarray(colours).resize((width, _HEIGHT), Image.Resampling.NEAREST)
            page.paste(panel, (place * width, _CAPTION_HEIGHT))
            middle = ((place + 0.5) * width, _CAPTION_HEIGHT / 2)
            ImageDraw.Draw(page).text(middle, _CAPTIONS[place], _WHITE, anchor="mm", font_size=13)
        pages.append(page)
    file = io.BytesIO()
    pages[0].save(file, "GIF", save_all=True, append_images=pages[1:], duration=40, loop=0)
    return file.getvalue()
