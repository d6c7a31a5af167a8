"""Who is still detected after `privkit body remove`."""

from pathlib import Path

import privkit
from benchmarks.common import (
    Record,
    held_out_photos,
    labelled_people,
    load,
    plan_for,
    print_columns,
    recorded,
    share,
    tuning_photos,
)
from benchmarks.stock_detr import stock_detr
from privkit import Box, Pixels

_DETECTED_IOU = 0.3
_DETR_THRESHOLD = 0.5


def detected(pixels: Pixels, people: list[Box]) -> dict[str, list[bool]]:
    small = privkit.load_backends().get(privkit.CLOAK_JUDGE)
    finds = {
        "DETR": stock_detr().detect(pixels, _DETR_THRESHOLD),
        "FastestDet": small.detect(pixels, small.threshold),
    }
    return {
        judge: [any(box.iou(find.box) >= _DETECTED_IOU for find in found) for box in people]
        for judge, found in finds.items()
    }


def measure_removal(photo: Path, folder: Path) -> Record:
    (result,) = privkit.protect(
        photo,
        folder / photo.name,
        plan=plan_for(photo),
        others="remove",
        keep_failed=True,
        force=True,
        redo=True,
        seed=0,
    ).results
    if result.exit_code in (1, 2):
        raise SystemExit(result.verdict)
    boxes = [box for box, _ in labelled_people(photo)]
    return {
        "status": result.status,
        "backends": [each.name for each in result.backends],
        "retried": any("attempt" in notice for notice in result.notices),
        "before": detected(load(photo), boxes),
        "after": detected(load(result.output or result.failed_output or photo), boxes),
    }


def column(photos: list[Path]) -> dict[str, str]:
    runs = [recorded("removal", photo, measure_removal) for photo in photos]
    rows = {"Backends": ", ".join(sorted({name for run in runs for name in run["backends"]}))}
    for judge in runs[0]["before"]:
        for when in ("before", "after"):
            hits = [hit for run in runs for hit in run[when][judge]]
            rows[f"Labelled people that {judge} detects {when}"] = share(sum(hits), len(hits))
    return rows | {
        "Photos published": share(sum(run["status"] == "published" for run in runs), len(runs)),
        "Photos tried again": share(sum(run["retried"] for run in runs), len(runs)),
    }


if __name__ == "__main__":
    print_columns({"held-out": column(held_out_photos()), "tuning": column(tuning_photos())})
