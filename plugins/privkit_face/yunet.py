"""YuNet, through OpenCV."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

from privkit import Box, Face, ModelError, Pixels
from privkit_face.search import FaceSearch

_OVERLAP_SUPPRESSED = 0.3
_SMALLEST_INPUT = 32


def load_yunet(weights: Path) -> FaceSearch:
    def look(pixels: Pixels, threshold: float) -> list[Face]:
        padding = [(0, max(0, _SMALLEST_INPUT - side)) for side in pixels.shape[:2]]
        image = np.pad(pixels[..., ::-1], [*padding, (0, 0)])
        detector.setInputSize(image.shape[1::-1])
        detector.setScoreThreshold(threshold)
        rows = detector.detect(image)[1]
        return [] if rows is None else [_as_face(row) for row in rows if np.isfinite(row).all()]

    try:
        with _quietly():
            detector = cv2.FaceDetectorYN.create(str(weights), "", (0, 0), 1, _OVERLAP_SUPPRESSED)
            look(np.zeros((64, 64, 3), np.uint8), 1)
    except cv2.error as error:
        raise ModelError(f"{weights} is not YuNet, or is damaged. Replace or remove it.") from error
    return FaceSearch(look, doubtful=0.4, sure=0.8)


def _as_face(row: np.ndarray) -> Face:
    left, top, width, height, *points, score = row.tolist()
    landmarks = tuple(zip(points[::2], points[1::2], strict=True))
    return Face(Box.around(left, top, left + width, top + height), landmarks, score)


@contextmanager
def _quietly() -> Iterator[None]:
    """OpenCV warns about a setting of its own at every load."""
    level = cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    try:
        yield
    finally:
        cv2.utils.logging.setLogLevel(level)
