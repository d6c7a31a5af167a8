"""Seconds for `privkit body remove` with its models loaded and its audit, and where they go."""

import statistics
import time
from collections import defaultdict
from pathlib import Path

from PIL import Image, ImageOps

import privkit
from benchmarks.common import RESULTS, held_out_photos, plan_for, print_table

FOLDER = RESULTS / "removal-speed"
STEPS = {
    "Finding people": "Finding",
    "Outlining people": "Outlining",
    "Filling in": "Filling",
    "Searching again for anyone missed": "Audit",
    "Checking the saved output": "Audit",
}


def timed(photo: Path, plan: privkit.Plan | None = None) -> dict[str, float]:
    marks = [("", time.perf_counter())]
    privkit.protect(
        photo,
        FOLDER / "out.jpg",
        others="remove",
        plan=plan,
        force=True,
        redo=True,
        seed=0,
        progress=lambda text, fraction: marks.append((text, time.perf_counter())),
    )
    ends = [*(at for _, at in marks[1:]), time.perf_counter()]
    seconds: dict[str, float] = defaultdict(float)
    for (text, start), end in zip(marks, ends, strict=True):
        seconds["Total"] += end - start
        seconds[STEPS.get(text, "")] += end - start
    return seconds


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    small = [photo for photo in held_out_photos() if Image.open(photo).size == (640, 480)]
    large = [FOLDER / photo.name for photo in small]
    for photo, path in zip(small, large, strict=True):
        ImageOps.fit(Image.open(photo), (4000, 3000)).save(path, quality=92)
    timed(small[0])
    runs = {
        f"{len(small)} photos of 640x480": [timed(photo) for photo in small],
        "The same, from a plan": [timed(photo, plan_for(photo)) for photo in small],
        "The same, enlarged to 12 MP": [timed(photo) for photo in large],
    }
    steps = ["Total", *dict.fromkeys(STEPS.values())]
    medians = (
        [
            label,
            *(f"{statistics.median(run[step] for run in times):.1f}" for step in steps),
            ", ".join(f"{total:.0f}" for total in sorted(run["Total"] for run in times)),
        ]
        for label, times in runs.items()
    )
    print_table([["Median seconds", *steps, "Each photo"], *medians])


if __name__ == "__main__":
    main()
