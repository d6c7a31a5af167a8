"""`privkit face redact` beside deface, on 1,000 frames of a shaky camera over WIDER's photos."""

import csv
import shutil
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from benchmarks import videos
from benchmarks.common import Record, load, print_columns, recorded, share
from benchmarks.faces import folder
from privkit import Box, Pixels

FRAMES = 1000
_VIEW = Box(0, 0, 640, 480)
_COVERED_FROM = 0.7
_BLACK = (0, 0, 0)
_COLOUR = "--set=redact-face.colour=#{:02x}{:02x}{:02x}".format(*videos.MARKER)


def _filmed() -> Iterator[tuple[Pixels, list[Box]]]:
    """A shot for each photo, which pans, zooms and shakes. With the faces wholly in view."""
    photos, rng = sorted(folder("wider").glob("*.jpg")), np.random.default_rng(0)
    with (folder("wider") / "boxes.csv").open() as file:
        labels = [row for row in csv.DictReader(file) if row["invalid"] == "0"]
    for photo, frames in zip(photos, np.array_split(range(FRAMES), len(photos)), strict=True):
        pixels = load(photo)
        own = np.array([[int(r[key]) for key in "xywh"] for r in labels if r["file"] == photo.name])
        corners = np.hstack([own[:, :2], own[:, :2] + own[:, 2:]])
        for along in np.linspace(0.05, 0.95, len(frames)):
            zoom = max(1, _VIEW.height / len(pixels)) * (1 + 0.15 * along)
            room = np.multiply(pixels.shape[1::-1], zoom) - _VIEW[2:]
            shift = -room * (along, 0.6 * along) + rng.normal(0, 1.5, 2)
            matrix = np.c_[np.eye(2) * zoom, shift]
            view = cv2.warpAffine(pixels, matrix, _VIEW[2:], borderMode=cv2.BORDER_REFLECT)
            faces = [Box.around(*box) for box in corners * zoom + np.tile(shift, 2)]
            yield np.asarray(view, np.uint8), [f for f in faces if f.share_inside(_VIEW) == 1]


def clip(frames: int = FRAMES) -> Path:
    path = videos.FOLDER / f"wider-{frames}.mp4"
    if not path.exists():
        videos.write(path, (pixels for pixels, _ in islice(_filmed(), frames)))
    return path


def _scored(output: Path, colour: tuple[int, int, int], levels: int) -> Record:
    missed = count = 0
    others = []
    for (source, faces), pixels in zip(_filmed(), videos.frames_of(output), strict=True):
        covered = videos.is_near(pixels, colour, levels)
        elsewhere = ~videos.is_near(source, colour, 2 * levels)
        for face in faces:
            missed += bool(covered[face.slices].mean() < _COVERED_FROM)
            elsewhere[face.slices] = False
        count += len(faces)
        others.append(covered[elsewhere].mean())
    return {"missed": missed, "faces": count, "other": float(np.mean(others))}


def ours(path: Path, outputs: Path, *flags: str) -> Record:
    output = outputs / path.name
    record = videos.privkit_command(
        "face", "redact", path, _COLOUR, "--set=redact-face.rim=false", *flags, output=output
    )
    return record | _scored(output, videos.MARKER, 90)


def _deface(path: Path, outputs: Path) -> Record:
    output = outputs / path.name
    record = videos.timed("deface", path, "--replacewith", "solid", "-o", output)
    return record | _scored(output, _BLACK, 24)


def main() -> None:
    records = {
        "privkit, no audit": recorded("video/faces", clip(), lambda *at: ours(*at, "--no-audit")),
        "privkit": recorded("video/faces-audited", clip(), ours),
    }
    if shutil.which("deface"):
        records["deface"] = recorded("video/deface", clip(), _deface)
    print_columns(
        {
            name: {
                "Frames a second": f"{FRAMES / record['seconds']:.1f}",
                "Faces missed": share(record["missed"], record["faces"]),
                "Other pixels covered": f"{record['other']:.1%}",
                "Exit code": str(record["exit"]),
            }
            for name, record in records.items()
        }
    )


if __name__ == "__main__":
    main()
