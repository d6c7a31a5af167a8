"""The cloak beside a plain loop: the same recipe on stock float32 DETR, with fixed steps."""

import argparse
import statistics

from benchmarks.cloak import column, run
from benchmarks.common import Record, cloak_photos, load, print_columns
from benchmarks.stock_detr import STOCK_DETR
from privkit.testing import installed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=60, help="steps of the plain loop")
    parser.add_argument("--photos", type=int, metavar="N", help="default: all at 640x480")
    arguments = parser.parse_args()
    steps = arguments.steps
    plain = {
        "use": {"detector": STOCK_DETR.name},
        "options": {"cloak": {"steps": steps, "early_stop": False}},
    }
    photos = [photo for photo in cloak_photos() if sorted(load(photo).shape[:2]) == [480, 640]]
    runs: dict[str, list[Record]] = {"default": [], f"plain, {steps} steps": []}
    ours, theirs = runs.values()
    with installed(STOCK_DETR):
        # In turn, so that a change in the machine's speed falls on both.
        for photo in photos[: arguments.photos]:
            ours += run("speed-default", {}, [photo])
            theirs += run(f"speed-plain-{steps}", plain, [photo])
    print_columns({name: column(records) for name, records in runs.items()})
    ratios = [slow["seconds"] / quick["seconds"] for quick, slow in zip(ours, theirs, strict=True)]
    total = sum(each["seconds"] for each in theirs) / sum(each["seconds"] for each in ours)
    print(f"Times faster: median {statistics.median(ratios):.1f}, in total {total:.1f}")


if __name__ == "__main__":
    main()
