"""Draws examples/walk: a synthetic walker who crosses the frame, as a camera would record it."""

from pathlib import Path

import numpy as np
from PIL import Image

from privkit_gait.walker.render import render
from privkit_gait.walker.traits import Scene, draw_traits

FRAMES, PIXELS_FOR_EACH_FRAME = 40, 3

if __name__ == "__main__":
    rng, folder = np.random.default_rng(3), Path(__file__).with_name("walk")
    masks = render(draw_traits(rng), Scene(90, faults=0.4), np.arange(FRAMES, dtype=float), rng)
    folder.mkdir(exist_ok=True)
    for number, mask in enumerate(masks):
        margins = PIXELS_FOR_EACH_FRAME * (FRAMES - number), PIXELS_FOR_EACH_FRAME * number
        frame = np.pad(mask, ((0, 0), margins)) * np.uint8(255)
        Image.fromarray(frame).save(folder / f"{number + 1}.png")
