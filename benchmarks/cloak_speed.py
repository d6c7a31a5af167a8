"""Seconds for a cloak of 640x480 with its models loaded and its audit."""

import argparse
import time
from pathlib import Path
from typing import Any

from PIL import Image

import privkit
from benchmarks.common import RESULTS, cloak_photos, load


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--effort", help="default: privkit's own")
    parser.add_argument("--photos", type=int, default=3)
    arguments = parser.parse_args()
    options: dict[str, Any] = {"effort": arguments.effort} if arguments.effort else {}
    sample = load(Path(privkit.__file__).with_name("sample.jpg"))[::8].copy()
    privkit.protect_array(sample, others="cloak", options={"cloak": options | {"steps": 1}})
    photos = [each for each in cloak_photos() if Image.open(each).size == (640, 480)]
    for photo in photos[: arguments.photos]:
        start, output = time.perf_counter(), RESULTS / "cloak-speed" / photo.name
        (result,) = privkit.protect(
            photo, output, others="cloak", options={"cloak": options}, seed=0, force=True, redo=True
        ).results
        print(f"{photo.name}: {time.perf_counter() - start:.0f} s. {result.verdict}")


if __name__ == "__main__":
    main()
