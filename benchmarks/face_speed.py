"""Seconds for the face commands with their models loaded and their audit."""

import statistics
import time
from pathlib import Path

from PIL import Image, ImageOps

import privkit
from benchmarks.common import RESULTS, print_table
from benchmarks.faces import folder, lfw_people, photos_of

FOLDER = RESULTS / "face-speed"
_PHOTOS = 8


def _resized(photos: list[Path], size: tuple[int, int]) -> list[Path]:
    copies = [FOLDER / f"{size[0]}-{photo.name}" for photo in photos]
    for photo, copy in zip(photos, copies, strict=True):
        ImageOps.fit(Image.open(photo), size).save(copy, quality=92)
    return copies


def _timed(photo: Path, choice: str) -> tuple[float, int]:
    start = time.perf_counter()
    (result,) = privkit.protect(
        photo, FOLDER / "out.jpg", others=choice, force=True, redo=True
    ).results
    swapped = sum(person.treated_by == ["face"] for person in result.people)
    return time.perf_counter() - start, swapped


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    portraits = photos_of(lfw_people())[::4][:_PHOTOS]
    groups = sorted(folder("wider").glob("*.jpg"))
    sets = {
        "LFW portraits at 640x480": _resized(portraits, (640, 480)),
        "WIDER at 640x480": _resized(groups, (640, 480)),
        "WIDER at 12 MP": _resized(groups[::4], (4000, 3000)),
    }
    _timed(portraits[0], "face")
    rows = [["Seconds, median / longest", "Photos", "`face replace`", "Swapped", "`face redact`"]]
    for label, photos in sets.items():
        removing, swapped = zip(*(_timed(photo, "face") for photo in photos), strict=True)
        redacting = [_timed(photo, "redact-face")[0] for photo in photos]
        remove, redact = (
            f"{statistics.median(t):.2f} / {max(t):.2f}" for t in (removing, redacting)
        )
        rows.append([label, str(len(photos)), remove, str(sum(swapped)), redact])
    print_table(rows)


if __name__ == "__main__":
    main()
