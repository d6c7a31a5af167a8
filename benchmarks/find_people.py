"""How many labelled people `privkit body redact` covers."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import privkit
from benchmarks.common import (
    SMALL_BELOW,
    Record,
    cloak_photos,
    held_out_photos,
    labels,
    load,
    photos,
    print_columns,
    recorded,
    share,
    tuning_photos,
)
from privkit_redact.options import RedactOptions

COVERED_FROM = 0.9
RUNS = ("held-out", "tuning", "turned", "no-person")


def covered_pixels(result: privkit.Result) -> NDArray[np.bool_]:
    """A withheld output is scored too. Where nobody was found, the input is."""
    if result.exit_code in (1, 2):
        raise SystemExit(result.verdict)
    pixels = load(str(result.output or result.failed_output or result.input))
    return np.asarray(np.equal(pixels, RedactOptions().rgb).all(axis=2))


def measure(photo: Path, folder: Path, turns: int = 0) -> Record:
    source, output = folder / f"{photo.stem}.in.png", folder / f"{photo.stem}.png"
    Image.fromarray(np.rot90(load(photo), turns)).save(source)
    # Without the line between covers, so that every covered pixel has one colour.
    options = {"redact": {"rim": False}}
    (result,) = privkit.protect(
        source, output, options=options, keep_failed=True, force=True, redo=True
    ).results
    covered = np.rot90(covered_pixels(result), -turns)
    people, background = labels(photo)
    masks = [people == number for number in np.unique(people) if number]
    return {
        "set": photo.parent.name,
        "status": result.status,
        "found": len(result.people),
        "people": [{"area": int(m.sum()), "covered": float(covered[m].mean())} for m in masks],
        "background": int(background.sum()),
        "background_covered": int(covered[background].sum()),
    }


def column(records: list[Record]) -> dict[str, str]:
    def covered(name: str, wanted: Callable[[int], bool]) -> str:
        people = [p for r in records if r["set"] == name for p in r["people"] if wanted(p["area"])]
        return share(sum(p["covered"] >= COVERED_FROM for p in people), len(people))

    def background(name: str) -> str:
        own = [r for r in records if r["set"] == name]
        return (
            f"{sum(r['background_covered'] for r in own) / sum(r['background'] for r in own):.1%}"
        )

    found, labelled = sum(r["found"] for r in records), sum(len(r["people"]) for r in records)
    return {
        "Penn-Fudan people covered": covered("pennfudan", lambda area: True),
        "COCO people covered, 32x32 and over": covered("coco", lambda area: area >= SMALL_BELOW),
        "COCO people covered, smaller": covered("coco", lambda area: area < SMALL_BELOW),
        "COCO background covered": background("coco"),
        "Penn-Fudan background covered": background("pennfudan"),
        "Photos published": share(sum(r["status"] == "published" for r in records), len(records)),
        "People reported / labelled": f"{found} / {labelled}",
    }


def run(name: str) -> list[Record]:
    if name == "turned":
        return [
            recorded("find-people-turned", photo, partial(measure, turns=1 + index % 3))
            for index, photo in enumerate(cloak_photos())
        ]
    splits = {
        "held-out": held_out_photos(),
        "tuning": tuning_photos(),
        "no-person": photos("no-person"),
    }
    return [recorded("find-people", photo, measure) for photo in splits[name]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", action="append", choices=RUNS, help="default: all of them")
    runs = {name: run(name) for name in parser.parse_args().run or RUNS}
    if empty := runs.pop("no-person", None):
        false = sum(record["found"] > 0 for record in empty)
        print(f"Photos without people in which someone was found: {share(false, len(empty))}\n")
    if runs:
        print_columns({name: column(records) for name, records in runs.items()})


if __name__ == "__main__":
    main()
