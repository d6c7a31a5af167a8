"""Who is still found after the cloak, by the models that it attacked and by those left out."""

import argparse
import io
import statistics
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

import privkit
from benchmarks.common import Record, cloak_photos, load, plan_for, print_table, recorded, share
from benchmarks.stock_detr import stock_detr
from privkit import Box, Pixels, Sighting

_QUICK = {"cloak": {"effort": "quick"}}
RUNS: dict[str, dict[str, Any]] = {
    "normal": {},
    "quick": {"options": _QUICK},
    "quick-without-yolox": {"options": _QUICK, "use": {"detector": "fastestdet,yunet-detector"}},
    "tog": {"options": {"cloak": {"recipe": "tog", "steps": 10}}, "use": {"detector": "detr"}},
}
_SMALL = ("yolox-nano", "yunet-detector", "fastestdet")
# Looser than the usual 0.5, so that a box that has merely shifted still counts against us.
SAME_PERSON_IOU = 0.3


def upload(pixels: Pixels, scale: float, quality: int = 75) -> Pixels:
    """Through OpenCV's resizing, which the attack does not use."""
    resized = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    file = io.BytesIO()
    Image.fromarray(resized).save(file, "JPEG", quality=quality)
    return np.asarray(Image.open(file))


def finds_of(judge: str, pixels: Pixels, *, resized: bool = False) -> Sequence[Sighting]:
    """`resized` runs it at another input size, where it has one."""
    if judge == "detr":
        return (
            stock_detr().detect(pixels, 0.5, side=600)
            if resized
            else stock_detr().detect(pixels, 0.5)
        )
    model: Any = privkit.load_backends(use={"detector": judge}).get(privkit.DETECTOR)
    if resized and hasattr(model, "look"):
        return list(model.look(pixels, 640, model.threshold))
    return list(model.detect(pixels, model.threshold))


def boxes_by_view(judge: str, pixels: Pixels, *, is_brief: bool) -> dict[str, list[Box]]:
    def uploaded(scale: float) -> list[Box]:
        finds = finds_of(judge, upload(pixels, scale))
        return [Box.around(*(edge / scale for edge in find.box)) for find in finds]

    if is_brief:
        return {"JPEG 75": uploaded(1)}
    down, right = pixels.shape[0] // 20, pixels.shape[1] // 20
    cropped = finds_of(judge, pixels[down:, right:].copy())
    return {
        "JPEG 75": uploaded(1),
        "Half size": uploaded(0.5),
        "5% crop": [find.box.moved(right, down) for find in cropped],
        "Another input size": [find.box for find in finds_of(judge, pixels, resized=True)],
    }


def before(photo: Path, folder: Path) -> Record:
    return {each: [find.box for find in finds_of(each, load(photo))] for each in ("detr", *_SMALL)}


def measure(run: str, photo: Path, folder: Path) -> Record:
    """The audit is off, since it would repeat most of this."""
    seed, output = cloak_photos().index(photo) % 3, folder / photo.name
    settings = {"plan": plan_for(photo), "seed": seed, "audit": False, **RUNS[run]}
    privkit.protect(photo, output, others="cloak", force=True, redo=True, **settings)
    saved, counts = load(output), {}
    for judge, boxes in recorded("cloak-before", photo, before).items():
        if judge == "detr" and run == "quick-without-yolox":
            continue
        people = [Box(*box) for box in boxes]
        views = boxes_by_view(judge, saved, is_brief=judge == "detr" and run == "quick")
        counts[judge] = {
            view: [
                sum(any(old.iou(new) >= SAME_PERSON_IOU for new in found) for old in people),
                len(people),
            ]
            for view, found in views.items()
        }
    return {"psnr": cv2.PSNR(load(photo), saved), "counts": counts}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", action="append", choices=RUNS, help="default: all of them")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth photo")
    arguments = parser.parse_args()
    for run in arguments.run or RUNS:
        photos = cloak_photos()[:: arguments.every]
        records = [recorded(f"cloak-{run}", photo, partial(measure, run)) for photo in photos]
        psnr = [record["psnr"] for record in records]
        print(f"{run}: PSNR {statistics.mean(psnr):.1f} dB, and at least {min(psnr):.1f}\n")
        rows = [
            [judge, *(share(*np.sum([r["counts"][judge][v] for r in records], 0)) for v in views)]
            for judge, views in records[0]["counts"].items()
        ]
        print_table([["Still found by", *records[0]["counts"]["yolox-nano"]], *rows])


if __name__ == "__main__":
    main()
