"""How near removal from video comes to the true background, through the whole product.

A walker is cut out of DAVIS and pasted over photos without people, with sensor noise, and encoded.
The output is compared with the clean background inside the walker's true mask.
"""

import argparse
import io
import statistics
import time
import zipfile
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

import privkit
from benchmarks import videos
from benchmarks.common import Record, load, photos, print_columns, recorded, share
from privkit import Pixels

_WIDTH, _HEIGHT, _FRAMES, _FPS = 854, 480, 48, 24
_WALKER_SCALE = 0.8
# Pixels a frame. The walker crosses the scene at the same pace under either camera.
_PACE = 8.3
_PANS = {"fixed": 0.0, "panning": 3.37}
_SWAY_PIXELS = 2.5
_NOISE_LEVELS = 2

Shape = NDArray[np.bool_]


def _backgrounds(photo: Path, pan: float) -> list[Pixels]:
    picture = load(photo)
    spare = 4 * _SWAY_PIXELS
    needed = (_HEIGHT + spare, _WIDTH + spare + max(_PANS.values()) * _FRAMES)
    scale = float(np.divide(needed, picture.shape[:2]).max())
    top = (scale * len(picture) - _HEIGHT) / 2
    views = []
    for index in range(_FRAMES):
        sway = _SWAY_PIXELS * np.sin(index / 5) if pan else 0
        view = np.array([[scale, 0, -spare / 2 - pan * index], [0, scale, sway - top]])
        views.append(cv2.warpAffine(picture, view, (_WIDTH, _HEIGHT), flags=cv2.INTER_LANCZOS4))
    return [np.asarray(view, np.uint8) for view in views]


def _walker(pan: float) -> Iterator[tuple[Pixels, Shape]]:
    clip = videos.clip("davis-lucia.mp4")
    with zipfile.ZipFile(clip.with_suffix(".masks.zip")) as masks:
        names = sorted(masks.namelist())
        for index, pixels in enumerate(islice(videos.frames_of(clip), _FRAMES)):
            mask = np.asarray(Image.open(io.BytesIO(masks.read(names[index])))) > 0
            left = 200 + (_PACE - pan) * index - _WALKER_SCALE * np.nonzero(mask)[1].mean()
            place = np.array([[_WALKER_SCALE, 0, left], [0, _WALKER_SCALE, 60]])
            moved, shape = (
                cv2.warpAffine(each, place, (_WIDTH, _HEIGHT))
                for each in (pixels, mask * np.uint8(255))
            )
            yield np.asarray(moved, np.uint8), np.asarray(shape > 127)


def _filmed(frames: Iterable[Pixels]) -> Iterator[Pixels]:
    rng = np.random.default_rng(0)
    for pixels in frames:
        noise = _NOISE_LEVELS * rng.standard_normal(pixels.shape, np.float32)
        yield (pixels + noise).round().clip(0, 255).astype(np.uint8)


def _psnr(path: Path, clean: list[Pixels], shapes: list[Shape]) -> float:
    """Of the error pooled over all frames, so that one bad frame weighs heavily."""
    saved, truth = (
        np.concatenate([frame[shape] for frame, shape in zip(frames, shapes, strict=True)])
        for frames in (videos.frames_of(path), clean)
    )
    return cv2.PSNR(saved, truth)


def _measure(pan: float, photo: Path, folder: Path) -> Record:
    clean, walker = _backgrounds(photo, pan), list(_walker(pan))
    shapes = [shape for _, shape in walker]
    source, output, empty = (folder / f"{photo.stem}.{n}.mp4" for n in ("in", "out", "empty"))
    pasted = (
        np.where(shape[..., None], person, background)
        for background, (person, shape) in zip(clean, walker, strict=True)
    )
    videos.write(source, _filmed(pasted), _FPS)
    videos.write(empty, _filmed(clean), _FPS)
    start = time.perf_counter()
    report = privkit.protect(
        source,
        output,
        others="remove",
        use={"inpainter": "patchwork"},
        seed=0,
        force=True,
        redo=True,
        keep_failed=True,
    )
    seconds = time.perf_counter() - start
    (result,) = report.results
    return {
        "published": bool(result.output),
        "psnr": _psnr(Path(result.output or result.failed_output or source), clean, shapes),
        "empty": _psnr(empty, clean, shapes),
        "seconds": seconds,
    }


def _column(records: list[Record]) -> dict[str, str]:
    scores = [record["psnr"] for record in records]

    def mean(values: Iterable[float]) -> str:
        return f"{statistics.mean(values):.1f}"

    return {
        "Published": share(sum(record["published"] for record in records), len(records)),
        "PSNR inside the mask, mean (dB)": mean(scores),
        "Each clip (dB)": ", ".join(f"{score:.1f}" for score in scores),
        "The input filmed without the walker (dB)": mean(record["empty"] for record in records),
        "Seconds a clip": mean(record["seconds"] for record in records),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="use the photos kept for tuning")
    parser.add_argument("--photos", type=int, help="use only the first so many")
    arguments = parser.parse_args()
    backgrounds = photos("no-person")
    tuning = backgrounds[1::3]
    chosen = tuning if arguments.tuning else [each for each in backgrounds if each not in tuning]
    columns = {
        camera: _column(
            [
                recorded(f"video/removal-{camera}", photo, partial(_measure, pan))
                for photo in chosen[: arguments.photos]
            ]
        )
        for camera, pan in _PANS.items()
    }
    print_columns(columns)


if __name__ == "__main__":
    main()
