"""Whom the first search of a photo finds, and how many numbers each labelled person gets."""

import argparse
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

import privkit
from benchmarks.common import (
    SMALL_BELOW,
    Record,
    cloak_photos,
    held_out_photos,
    labelled_people,
    load,
    photos,
    print_columns,
    recorded,
    share,
    tuning_photos,
)
from benchmarks.whole_commands import make_mosaic
from privkit import Box, Pixels, Sighting
from privkit.testing import installed

RUNS = ("held-out", "tuning", "turned", "no-person", "mosaic")
_COVERED_FROM = 0.9
_OWN_IOU, _SECOND_IOU, _ON_PERSON = 0.3, 0.5, 0.5

Labelled = Sequence[tuple[Box, NDArray[np.bool_]]]


def first_search(pixels: Pixels, finder: str | None) -> list[Sighting]:
    """Everyone who gets a number, as a protector sees them."""
    seen: list[Sighting] = []

    class Onlooker(privkit.FrameProtector):
        name = "onlooker"

        def protect_frame(
            self, pixels: Pixels, people: Sequence[Sighting], task: privkit.Task
        ) -> Pixels:
            seen[:] = people
            return pixels

    with installed(Onlooker):
        use = {"finder": finder} if finder else {}
        privkit.protect_array(pixels, others="onlooker", audit=False, allow_empty=True, use=use)
    return seen


def owners(boxes: Sequence[Box], labelled: Labelled) -> list[int | None]:
    """Each person takes the box that fits them best. Any other counts for whoever it lies on."""
    if not (boxes and labelled):
        return [None] * len(boxes)
    fits = np.array([[box.iou(own) for own, _ in labelled] for box in boxes])
    fits[fits < _OWN_IOU] = 0
    pairs = dict(zip(*linear_sum_assignment(-fits), strict=True))

    def owner(at: int) -> int | None:
        if at in pairs and fits[at, pairs[at]]:
            return int(pairs[at])
        if fits[at].max() >= _SECOND_IOU:
            return int(fits[at].argmax())
        held = [mask[boxes[at].slices].mean() for _, mask in labelled]
        return int(np.argmax(held)) if max(held) >= _ON_PERSON else None

    return [owner(at) for at in range(len(boxes))]


def score(found: Sequence[Sighting], labelled: Labelled) -> Record:
    numbers = Counter(owners([each.box for each in found], labelled))
    pieces = [(n, box) for n, each in enumerate(found) for box in each.parts or [each.box]]
    whose = owners([box for _, box in pieces], labelled)
    people_in = Counter(
        n
        for n, _ in {(n, who) for (n, _), who in zip(pieces, whose, strict=True) if who is not None}
    )
    boxes = [privkit.Mask.filled(box.grown(3 + round(0.02 * box.height))) for _, box in pieces]
    return {
        "numbers": len(found),
        "joins": sum(bool(each.parts) for each in found),
        "wrong_joins": sum(count > 1 for count in people_in.values()),
        "people": [
            {
                "area": int(mask.sum()),
                "numbers": numbers[at],
                "covered": float(privkit.union_within(boxes, box)[mask[box.slices]].mean()),
            }
            for at, (box, mask) in enumerate(labelled)
        ],
    }


def measure(photo: Path, folder: Path, finder: str | None, turns: int = 0) -> Record:
    masks = [np.rot90(mask, turns) for _, mask in labelled_people(photo)]
    pixels = np.ascontiguousarray(np.rot90(load(photo), turns))
    return score(first_search(pixels, finder), [(_box_of(mask), mask) for mask in masks])


def measure_mosaic(_: Path, folder: Path, finder: str | None) -> Record:
    placed = make_mosaic(folder / "mosaic.png")
    found, records = first_search(load(folder / "mosaic.png"), finder), {}
    for (rows, columns), photo in placed:
        place = Box(columns.start, rows.start, columns.stop, rows.stop)
        own = [
            Sighting(
                each.box.intersection(place).moved(-place.left, -place.top),
                parts=tuple(box.moved(-place.left, -place.top) for box in each.parts),
            )
            for each in found
            if each.box.intersection(place).area > each.box.area / 2
        ]
        records[photo.stem] = score(own, labelled_people(photo))
    return records


def _box_of(mask: NDArray[np.bool_]) -> Box:
    rows, columns = np.nonzero(mask)
    return Box(int(columns.min()), int(rows.min()), int(columns.max()) + 1, int(rows.max()) + 1)


def column(records: Sequence[Record]) -> dict[str, str]:
    people = [person for record in records for person in record["people"]]
    small = [person for person in people if person["area"] < SMALL_BELOW]
    large = [person for person in people if person["area"] >= SMALL_BELOW]

    def covered(some: Sequence[Record]) -> str:
        return share(sum(each["covered"] >= _COVERED_FROM for each in some), len(some))

    def with_one(some: Sequence[Record]) -> str:
        return share(sum(each["numbers"] == 1 for each in some), len(some))

    def total(key: str) -> int:
        return sum(record[key] for record in records)

    return {
        "People inside the boxes": covered(people),
        "The same, under 32x32 pixels": covered(small),
        "People with exactly one number": with_one(people),
        "The same, 32x32 pixels and over": with_one(large),
        "People with several numbers": str(sum(each["numbers"] > 1 for each in people)),
        "People with none of their own": str(sum(each["numbers"] == 0 for each in people)),
        "Joins that hold two labelled people": share(total("wrong_joins"), total("joins")),
        "Numbers / labelled people": f"{total('numbers')} / {len(people)}",
    }


def run(name: str, finder: str | None) -> dict[str, list[Record]]:
    folder = f"numbering-{finder or 'default'}"
    if name == "mosaic":
        parts = recorded(folder, Path("mosaic"), partial(measure_mosaic, finder=finder))
        held_out = {photo.stem for photo in held_out_photos()}
        own = [record for stem, record in parts.items() if stem in held_out]
        return {"mosaic": list(parts.values()), "its held-out photos": own}
    if name == "turned":
        turned = [
            recorded(f"{folder}-turned", photo, partial(measure, finder=finder, turns=1 + at % 3))
            for at, photo in enumerate(cloak_photos())
        ]
        return {name: turned}
    splits = {"held-out": held_out_photos, "tuning": tuning_photos}
    chosen = splits[name]() if name in splits else photos(name)
    return {name: [recorded(folder, photo, partial(measure, finder=finder)) for photo in chosen]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", action="append", choices=RUNS, help="default: all of them")
    parser.add_argument("--finder", help="default: privkit's own")
    arguments = parser.parse_args()
    runs: dict[str, list[Record]] = {}
    for name in arguments.run or RUNS:
        runs |= run(name, arguments.finder)
    if empty := runs.pop("no-person", None):
        false = sum(record["numbers"] > 0 for record in empty)
        print(f"Photos without people in which someone was found: {share(false, len(empty))}\n")
    if runs:
        print_columns({name: column(records) for name, records in runs.items()})


if __name__ == "__main__":
    main()
