"""What a website does to an uploaded photo."""

import io

import numpy as np
from PIL import Image

from privkit import Pixels


def jpeg(pixels: Pixels, quality: int) -> Pixels:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=quality, subsampling="4:2:0")
    return np.asarray(Image.open(file))


def shrink(pixels: Pixels, scale: float) -> Pixels:
    height, width = (max(1, round(side * scale)) for side in pixels.shape[:2])
    return np.asarray(Image.fromarray(pixels).resize((width, height), Image.Resampling.LANCZOS))


def cropped(pixels: Pixels, share: float) -> Pixels:
    """Without this share at the top and at the left."""
    return np.ascontiguousarray(pixels[int(share * len(pixels)) :, int(share * pixels.shape[1]) :])
