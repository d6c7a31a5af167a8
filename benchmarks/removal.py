"""Who is still detected after `privkit body remove`, and how much of a kept person is left."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import privkit
from benchmarks.common import (
    SMALL_BELOW,
    Record,
    held_out_photos,
    labelled_people,
    load,
    number_of,
    plan_for,
    print_columns,
    recorded,
    share,
    tuning_photos,
)
from benchmarks.fastestdet import fastestdet
from benchmarks.stock_detr import stock_detr
from privkit import Box, Pixels

_DETECTED_IOU = 0.3
_DETR_THRESHOLD = 0.5


def detected(pixels: Pixels, people: list[Box]) -> dict[str, list[bool]]:
    finds = {
        "DETR": stock_detr().detect(pixels, _DETR_THRESHOLD),
        "FastestDet": fastestdet().detect(pixels, fastestdet().threshold),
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


def measure_keeping(photo: Path, folder: Path) -> Record:
    """Each labelled person in turn is kept. The engine settles overlaps alike for any method."""
    plan, original, output = plan_for(photo), load(photo), folder / "kept.png"
    people = [(box, mask) for box, mask in labelled_people(photo) if mask.sum() >= SMALL_BELOW]
    if len(plan.inputs[0].people) < 2:
        return {"kept": []}

    def unchanged(choices: dict[int, str]) -> NDArray[np.bool_]:
        privkit.protect(
            photo, output, plan=plan, people=choices, audit=False, force=True, redo=True
        )
        return np.asarray((load(output) == original).all(axis=2))

    kept, missed_anyway = [], unchanged({})
    for box, mask in people:
        if number := number_of(box, plan):
            same = unchanged({number: "keep"})
            exposed = same & ~missed_anyway
            others = [float(exposed[other].mean()) for _, other in people if other is not mask]
            kept.append({"own": float(same[mask].mean()), "others": max(others, default=0)})
    return {"kept": kept}


def column(photos: list[Path]) -> dict[str, str]:
    runs = [recorded("removal", photo, measure_removal) for photo in photos]
    kept = [
        each for photo in photos for each in recorded("keeping", photo, measure_keeping)["kept"]
    ]
    rows = {"Backends": ", ".join(sorted({name for run in runs for name in run["backends"]}))}
    for judge in runs[0]["before"]:
        for when in ("before", "after"):
            hits = [hit for run in runs for hit in run[when][judge]]
            rows[f"Labelled people that {judge} detects {when}"] = share(sum(hits), len(hits))
    own, others = (np.array([each[key] for each in kept]) for key in ("own", "others"))
    return rows | {
        "Photos published": share(sum(run["status"] == "published" for run in runs), len(runs)),
        "Photos tried again": share(sum(run["retried"] for run in runs), len(runs)),
        "Kept people with 90% of their pixels left": share((own >= 0.9).sum(), len(kept)),
        "Kept people with under half left": share((own < 0.5).sum(), len(kept)),
        "Kept people who expose over 10% of another": share((others > 0.1).sum(), len(kept)),
    }


if __name__ == "__main__":
    print_columns({"held-out": column(held_out_photos()), "tuning": column(tuning_photos())})
