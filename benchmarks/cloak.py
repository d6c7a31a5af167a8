"""Whether detectors still find people after `privkit body remove --mode adversarial`."""

import argparse
import io
import statistics
import time
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

import privkit
from benchmarks.common import Record, cloak_photos, load, print_columns, recorded, share
from benchmarks.fastestdet import FASTESTDET, FastestDet, fastestdet
from benchmarks.stock_detr import stock_detr
from privkit import Box, Pixels, Sighting
from privkit.testing import installed

RUNS: dict[str, dict[str, Any]] = {
    "default": {},
    "tog": {"options": {"cloak": {"recipe": "tog", "steps": 10}}},
    "with-fastestdet": {"use": {"detector": ["detr", "fastestdet"]}},
}
# Looser than the usual 0.5, so that a box that has merely shifted still counts against us.
SAME_PERSON_IOU = 0.3


def upload(pixels: Pixels, scale: float, codec: str, quality: int) -> Pixels:
    """Through OpenCV's resizing, which the attack does not use."""
    resized = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    file = io.BytesIO()
    Image.fromarray(resized).save(file, codec, quality=quality)
    return np.asarray(Image.open(file))


def detections(pixels: Pixels) -> dict[str, list[Sighting]]:
    """What the judges find under each condition, in the coordinates of `pixels`."""
    detect = partial(stock_detr().detect, threshold=0.5)

    def uploaded(scale: float, codec: str, quality: int) -> list[Sighting]:
        finds = detect(upload(pixels, scale, codec, quality))
        return [Sighting(Box.around(*(edge / scale for edge in find.box))) for find in finds]

    down, right = pixels.shape[0] // 20, pixels.shape[1] // 20
    saved = detect(pixels, threshold=0.3)
    return {
        "Saved file, score 0.5": [find for find in saved if find.score >= 0.5],
        "Saved file, score 0.3": list(saved),
        "JPEG 75": uploaded(1, "JPEG", 75),
        "Half size and JPEG 75": uploaded(0.5, "JPEG", 75),
        "70% size and WebP 75": uploaded(0.7, "WEBP", 75),
        "5% cropped from top and left": [
            Sighting(find.box.moved(right, down)) for find in detect(pixels[down:, right:].copy())
        ],
        "DETR at input size 600": list(detect(pixels, side=600)),
        "FastestDet": list(fastestdet().detect(pixels, FastestDet.threshold)),
    }


@cache
def people_before(photo: Path) -> dict[str, Sequence[Sighting]]:
    pixels = load(photo)
    finds = stock_detr().detect(pixels, 0.3)
    return {
        "": [find for find in finds if find.score >= 0.5],
        "Saved file, score 0.3": finds,
        "FastestDet": fastestdet().detect(pixels, FastestDet.threshold),
    }


def measure(settings: dict[str, Any], photo: Path, folder: Path) -> Record:
    """A withheld output is scored like any other."""
    before, original = people_before(photo), load(photo)
    start = time.perf_counter()
    (result,) = privkit.protect(
        photo,
        folder / photo.name,
        others="cloak",
        seed=0,
        keep_failed=True,
        force=True,
        redo=True,
        **settings,
    ).results
    seconds = time.perf_counter() - start
    if result.exit_code in (1, 2):
        raise SystemExit(result.verdict)
    saved = load(result.output or result.failed_output or photo)
    found = detections(saved)
    counts = {}
    for condition, finds in found.items():
        people = before.get(condition, before[""])
        still = sum(any(old.box.iou(new.box) >= SAME_PERSON_IOU for new in finds) for old in people)
        counts[condition] = (still, len(people))
    return {
        "status": result.status,
        "seconds": seconds,
        "size": sorted(original.shape[:2]),
        "psnr": cv2.PSNR(original, saved),
        "counts": counts,
        "boxes_left": len(found["Saved file, score 0.3"]),
    }


def load_models(settings: dict[str, Any]) -> None:
    sample = load(Path(privkit.__file__).with_name("sample.jpg"))
    use = settings.get("use", {})
    privkit.protect_array(sample, others="cloak", use=use, options={"cloak": {"steps": 1}})


def run(name: str, settings: dict[str, Any], photos: Sequence[Path]) -> list[Record]:
    warm_up: Callable[[], None] = cache(partial(load_models, settings))

    def measure_warm(photo: Path, folder: Path) -> Record:
        warm_up()
        return measure(settings, photo, folder)

    return [recorded(name, photo, measure_warm) for photo in photos]


def column(records: list[Record]) -> dict[str, str]:
    rows = {
        condition: share(*np.sum([record["counts"][condition] for record in records], axis=0))
        for condition in records[0]["counts"]
    }
    psnr = [record["psnr"] for record in records]
    seconds = [record["seconds"] for record in records]
    vga = [record["seconds"] for record in records if record["size"] == [480, 640]]
    return rows | {
        "Person boxes anywhere at 0.3": str(sum(record["boxes_left"] for record in records)),
        "PSNR, mean / lowest": f"{statistics.mean(psnr):.1f} / {min(psnr):.1f} dB",
        "Published": share(sum(r["status"] == "published" for r in records), len(records)),
        "Seconds, median / longest": f"{statistics.median(seconds):.0f} / {max(seconds):.0f}",
        "Seconds at 640x480": " ".join(f"{each:.0f}" for each in sorted(vga)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", action="append", choices=RUNS, help="default: all of them")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth photo")
    arguments = parser.parse_args()
    names, photos = arguments.run or RUNS, cloak_photos()[:: arguments.every]
    with installed(FASTESTDET):
        runs = {name: run(f"cloak-{name}", RUNS[name], photos) for name in names}
    print_columns({name: column(records) for name, records in runs.items()})


if __name__ == "__main__":
    main()
