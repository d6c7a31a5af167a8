"""The photos, their fixed splits, and records that let a benchmark resume."""

import json
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import privkit
from privkit import Box, Pixels

RESULTS = Path("out/benchmarks")
SETS = ("pennfudan", "coco")
SMALL_BELOW = 32 * 32
_SAME_PERSON_IOU = 0.5

Record = dict[str, Any]


def photos(name: str) -> list[Path]:
    folder = os.environ.get("PRIVKIT_TEST_DATA")
    found = sorted(Path(folder, "people", name).glob("*.jpg")) if folder else []
    if not found:
        raise SystemExit(f"Set PRIVKIT_TEST_DATA to a folder that holds people/{name}.")
    return found


def tuning_photos() -> list[Path]:
    """The only photos that settings may be chosen on."""
    return [path for name in SETS for i, path in enumerate(photos(name)) if i % 5 in (1, 3)]


def held_out_photos() -> list[Path]:
    tuning = tuning_photos()
    return [path for name in SETS for path in photos(name) if path not in tuning]


def cloak_photos() -> list[Path]:
    """Twelve from each set, none of them tuning photos."""
    return [path for name in SETS for path in photos(name)[::5][:12]]


def load(path: Path | str) -> Pixels:
    return np.asarray(Image.open(path).convert("RGB"))


def labels(photo: Path) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    """A number for each person's pixels, and the background without unlabelled crowds."""
    people = np.asarray(Image.open(photo.with_suffix(".mask.png")))
    crowd = photo.with_suffix(".crowd.png")
    return people, (people == 0) & (np.asarray(Image.open(crowd)) == 0 if crowd.exists() else True)


def labelled_people(photo: Path) -> list[tuple[Box, NDArray[np.bool_]]]:
    people, _ = labels(photo)
    masks = [people == number for number in np.unique(people) if number]
    return [(Box(*Image.fromarray(mask).getbbox() or ()), mask) for mask in masks]


def plan_for(photo: Path) -> privkit.Plan:
    """What `privkit people` finds, kept so that several runs share one search."""
    file = RESULTS / "plans" / f"{photo.stem}.json"
    return privkit.Plan.load(file) if file.exists() else privkit.find_people(photo, plan=file)


def number_of(box: Box, plan: privkit.Plan) -> int | None:
    """The found person who matches a labelled one."""
    best = max(plan.inputs[0].found, key=lambda find: box.iou(Box(*find.box)), default=None)
    return best.number if best and box.iou(Box(*best.box)) >= _SAME_PERSON_IOU else None


def recorded(run: str, photo: Path, measure: Callable[[Path, Path], Record]) -> Record:
    """Calls `measure` with the photo and a folder for outputs, unless its record is there."""
    file = RESULTS / run / f"{photo.stem}.json"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(measure(photo, file.parent)))
    record: Record = json.loads(file.read_text())
    return record


def share(count: int, total: int) -> str:
    return f"{count} of {total} ({count / max(1, total):.1%})"


def print_table(rows: Iterable[Sequence[str]]) -> None:
    header, *body = rows
    for row in [header, ["---"] * len(header), *body]:
        print(f"| {' | '.join(row)} |")
    print()


def print_columns(columns: dict[str, dict[str, str]]) -> None:
    rows = next(iter(columns.values()))
    print_table([["", *columns], *([row, *(c[row] for c in columns.values())] for row in rows)])
