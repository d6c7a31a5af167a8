"""Time and memory of whole commands: --help, and each method on 12 MP photos. Linux only."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from benchmarks.common import RESULTS, SMALL_BELOW, cloak_photos, labels, photos, print_table, share
from benchmarks.find_people import COVERED_FROM, covered_pixels
from privkit import Report

FOLDER = RESULTS / "whole-commands"
LARGE = (4000, 3000)
CELL = 640


def run(*arguments: str | Path) -> tuple[float, float]:
    """Seconds, and peak memory in GB."""
    start = time.perf_counter()
    command = [Path(sys.executable).with_name("privkit"), *arguments]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, _, usage = os.wait4(process.pid, 0)
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9


def make_mosaic(path: Path) -> list[tuple[tuple[slice, slice], Path]]:
    """COCO photos side by side at their own size, so that their people are small in 12 MP."""
    canvas, placed = Image.new("RGB", LARGE, "white"), []
    corners = [
        (left, top)
        for top in range(0, LARGE[1] - CELL + 1, CELL)
        for left in range(0, LARGE[0] - CELL + 1, CELL)
    ]
    for (left, top), photo in zip(corners, photos("coco"), strict=False):
        image = Image.open(photo)
        canvas.paste(image, (left, top))
        placed.append((np.s_[top : top + image.height, left : left + image.width], photo))
    canvas.save(path)
    return placed


def protect(label: str, source: Path, output: Path, *command: str) -> list[str]:
    report = output.with_suffix(".json")
    shared: list[str | Path] = [
        "--report",
        report,
        "--keep-failed",
        "--force",
        "--redo",
        "--seed",
        "0",
    ]
    seconds, memory = run(*command, source, "-o", output, *shared)
    (result,) = Report.load(report).results
    advisory = sum(not check.passed and not check.required for check in result.checks)
    outcome = f"{result.status}, {advisory} advisory failures"
    return [label, f"{seconds:.0f}", f"{memory:.1f} GB", outcome]


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    help_runs = [run("--help") for _ in range(11)]
    rows = [
        ["Command", "Seconds", "Peak memory", "Outcome"],
        ["--help, median of 11", f"{statistics.median(s for s, _ in help_runs):.2f}", "", ""],
    ]

    small = next(photo for photo in cloak_photos() if Image.open(photo).size == (640, 480))
    enlarged, mosaic = FOLDER / "enlarged.jpg", FOLDER / "mosaic.png"
    ImageOps.fit(Image.open(small), LARGE).save(enlarged, quality=92)
    placed = make_mosaic(mosaic)
    cloak, redact = (
        ("body", "remove", "--mode", "adversarial"),
        ("body", "redact", "--set=redact.rim=false"),
    )
    remove = ("body", "remove")
    rows += [
        protect("remove, 640x480", small, FOLDER / "small-remove.jpg", *remove),
        protect("remove, the same at 12 MP", enlarged, FOLDER / "large-remove.jpg", *remove),
        protect("remove, 12 MP mosaic", mosaic, FOLDER / "mosaic-remove.jpg", *remove),
        protect("cloak, 640x480", small, FOLDER / "small-cloak.jpg", *cloak),
        protect("cloak, the same at 12 MP", enlarged, FOLDER / "large-cloak.jpg", *cloak),
        protect("redact, the same at 12 MP", enlarged, FOLDER / "large-redact.jpg", *redact),
        protect("redact, 12 MP mosaic", mosaic, FOLDER / "mosaic-redact.png", *redact),
    ]
    print_table(rows)

    (result,) = Report.load(FOLDER / "mosaic-redact.json").results
    covered = covered_pixels(result)
    counts: dict[bool, list[bool]] = {True: [], False: []}
    for place, photo in placed:
        people, _ = labels(photo)
        for mask in (people == number for number in np.unique(people) if number):
            counts[mask.sum() >= SMALL_BELOW].append(covered[place][mask].mean() >= COVERED_FROM)
    for label, hits in zip(("32x32 and over", "smaller"), counts.values(), strict=True):
        print(f"Mosaic, people covered, {label}: {share(sum(hits), len(hits))}")


if __name__ == "__main__":
    main()
