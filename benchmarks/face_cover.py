"""How many of WIDER's faces `face redact` covers, beside deface if that is on the PATH."""

import csv
import shutil
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import privkit
from benchmarks.common import Record, load, print_columns, recorded, share
from benchmarks.faces import folder, halves
from privkit import Box

_COVERED_FROM = 0.7
_MAGENTA, _BLACK = (255, 0, 255), (0, 0, 0)


def _ours(photo: Path, output: Path) -> None:
    options = {"redact-face": {"colour": "#ff00ff", "rim": False}}
    privkit.protect(photo, output, others="redact-face", options=options, force=True, redo=True)


def _deface(photo: Path, output: Path) -> None:
    command = ["deface", str(photo), "--replacewith", "solid", "-o", str(output)]
    subprocess.run(command, check=True, capture_output=True)


def _measure(
    tool: Callable[[Path, Path], None], colour: tuple[int, ...], photo: Path, outputs: Path
) -> Record:
    """A photo that is not written counts as uncovered."""
    output = outputs / f"{photo.stem}.png"
    tool(photo, output)
    original = load(photo)
    is_covered = (load(output if output.exists() else photo) == colour).all(axis=2)
    is_other = (original != colour).any(axis=2)
    covered = []
    with (photo.parent / "boxes.csv").open() as file:
        for row in (row for row in csv.DictReader(file) if row["file"] == photo.name):
            left, top, width, height = (int(row[name]) for name in "xywh")
            place = Box(left, top, left + width, top + height).slices
            is_other[place] = False
            if row["invalid"] == "0":
                covered.append(bool(is_covered[place].mean() >= _COVERED_FROM))
    other = [int(is_covered[is_other].sum()), int(is_other.sum())]
    return {"covered": covered, "other": other, "published": output.exists()}


def _column(records: list[Record]) -> dict[str, str]:
    covered = [each for record in records for each in record["covered"]]
    painted, total = np.sum([record["other"] for record in records], axis=0)
    return {
        "Faces covered": share(sum(covered), len(covered)),
        "Other pixels covered": f"{painted / total:.1%}",
        "Published": share(sum(record["published"] for record in records), len(records)),
    }


def main() -> None:
    tools = {"privkit": partial(_measure, _ours, _MAGENTA)}
    if shutil.which("deface"):
        tools["deface"] = partial(_measure, _deface, _BLACK)
    print_columns(
        {
            f"{tool}, {half.lower()}": _column(
                [recorded(f"wider-{tool}", p, measure) for p in photos]
            )
            for half, photos in halves(sorted(folder("wider").glob("*.jpg"))).items()
            for tool, measure in tools.items()
        }
    )


if __name__ == "__main__":
    main()
