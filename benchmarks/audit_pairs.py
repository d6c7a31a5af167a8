"""Which edits `privkit audit` lets pass, made with the labelled masks as another tool might."""

from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

import privkit
from benchmarks.common import (
    SMALL_BELOW,
    Record,
    cloak_photos,
    labelled_people,
    load,
    number_of,
    plan_for,
    print_table,
    recorded,
    share,
)
from privkit import Box, Pixels

Edit = Callable[[Pixels, Box], NDArray[np.generic]]
"""Gives a whole picture, of which the person's part is used."""


def _size(box: Box) -> int:
    return max(box.width, box.height)


def _rows_above(pixels: Pixels, box: Box, fraction: float) -> NDArray[np.bool_]:
    return (np.arange(len(pixels)) < box.top + fraction * box.height)[:, None, None]


EDITS: dict[str, Edit] = {
    "Unchanged": lambda pixels, box: pixels,
    "Moved by 3%": lambda pixels, box: np.roll(pixels, max(1, _size(box) // 33), (0, 1)),
    "Only the top fifth covered": lambda pixels, box: pixels * ~_rows_above(pixels, box, 1 / 5),
    "All but the top fifth covered": lambda pixels, box: pixels * _rows_above(pixels, box, 1 / 5),
    "Blurred by 1%": lambda pixels, box: cv2.GaussianBlur(pixels, (0, 0), 0.01 * _size(box)),
    "Blurred by 4%": lambda pixels, box: cv2.GaussianBlur(pixels, (0, 0), 0.04 * _size(box)),
    "Covered": lambda pixels, box: pixels * 0,
}


def measure(photo: Path, folder: Path) -> Record:
    plan, original, people = plan_for(photo), load(photo), labelled_people(photo)
    numbers = [
        n for box, mask in people if mask.sum() >= SMALL_BELOW and (n := number_of(box, plan))
    ]
    outcomes = {}
    for name, edit in EDITS.items():
        edited = original.copy()
        for box, mask in people:
            inside = cv2.dilate(mask.view(np.uint8), np.ones((5, 5), np.uint8)) > 0
            edited[inside] = edit(original, box)[inside]
        Image.fromarray(edited).save(folder / "edited.jpg", quality=90)
        (result,) = privkit.audit(photo, folder / "edited.jpg", plan=plan, others="any").results
        failed = [check for check in result.checks if not check.passed]
        outcomes[name] = [
            {
                "fails": any(check.person == number and check.required for check in failed),
                "warns": any(check.person == number for check in failed),
            }
            for number in numbers
        ]
    return outcomes


def main() -> None:
    records = [recorded("audit-pairs", photo, measure) for photo in cloak_photos()]
    rows = [["Edit", "People who fail", "Fail or get a warning"]]
    for name in EDITS:
        people = [person for record in records for person in record[name]]
        rows.append(
            [name, *(share(sum(p[key] for p in people), len(people)) for key in ("fails", "warns"))]
        )
    print_table(rows)


if __name__ == "__main__":
    main()
