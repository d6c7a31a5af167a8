"""How near a fill comes to the true background: people's masks over photos without people."""

import argparse
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch.nn import functional
from torchvision.transforms.functional import normalize, to_tensor
from transformers import Dinov2Model

import privkit
from benchmarks.common import (
    Record,
    held_out_photos,
    labelled_people,
    load,
    photos,
    print_columns,
    recorded,
    share,
)
from privkit import INPAINTER, PERSON_FINDER, Backend, Box, Mask, Pixels, Sighting
from privkit.testing import installed

_MASKS_PER_PHOTO = 4
_SHARE_OF_PHOTO = (0.01, 0.2)
_PATCH = 14


@dataclass
class Given:
    """A finder that reports one mask."""

    mask: Mask

    def find(self, pixels: Pixels) -> Sequence[Sighting]:
        return [Sighting(self.mask.box, mask=self.mask)]


class Telea:
    side = 10_000

    def inpaint(
        self, pixels: Pixels, hole: NDArray[np.bool_], seed: int, progress: Callable[[float], None]
    ) -> Pixels:
        return np.asarray(cv2.inpaint(pixels, hole.view(np.uint8), 3, cv2.INPAINT_TELEA))


TELEA = Backend("telea", roles=(INPAINTER,), load=lambda setup: Telea())


@cache
def dinov2() -> Any:
    return Dinov2Model.from_pretrained("facebook/dinov2-small").requires_grad_(False)


def patch_features(pixels: Pixels) -> torch.Tensor:
    height, width = (side // _PATCH * _PATCH for side in pixels.shape[:2])
    image = to_tensor(pixels[:height, :width].copy())
    image = normalize(image, [0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
    return functional.normalize(dinov2()(image[None]).last_hidden_state[0, 1:], dim=1)


def fill(truth: Pixels, mask: Mask, inpainter: str) -> Pixels:
    given = Backend("given", roles=(PERSON_FINDER,), load=lambda setup: Given(mask))
    with installed(given, TELEA):
        use = {"finder": "given", "inpainter": inpainter}
        filled, _ = privkit.protect_array(truth, others="remove", use=use, audit=False, seed=0)
    assert filled is not None
    return filled


def measure(photo: Path, folder: Path, shapes: list[NDArray[np.bool_]], inpainter: str) -> Record:
    truth, cases = load(photo), []
    true_features = patch_features(truth)
    for index, shape in enumerate(shapes):
        placed = Image.fromarray(shape).resize(truth.shape[1::-1])
        box = Box(*placed.getbbox() or ())
        mask = Mask(box, np.asarray(placed)[box.slices])
        start = time.process_time()
        filled = fill(truth, mask, inpainter)
        seconds = time.process_time() - start
        Image.fromarray(filled).save(folder / f"{photo.stem}-{index}.jpg", quality=92)
        hole = mask.within(Box(0, 0, *placed.size))
        inside = functional.avg_pool2d(torch.tensor(hole)[None].float(), _PATCH).flatten() >= 0.5
        distance = float(1 - (patch_features(filled) * true_features)[inside].sum(1).mean())
        psnr = cv2.PSNR(filled[hole], truth[hole])
        cases.append({"distance": distance, "psnr": psnr, "seconds": seconds})
    return {"cases": cases}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inpainters", nargs="*", default=["patchwork", "patchmatch", "telea"])
    parser.add_argument("--tuning", action="store_true", help="only the half for choosing settings")
    arguments = parser.parse_args()
    low, high = _SHARE_OF_PHOTO
    masks = (mask for photo in held_out_photos() for _, mask in labelled_people(photo))
    shapes, scenes = [mask for mask in masks if low <= mask.mean() <= high], photos("no-person")
    drawn = np.random.default_rng(0).choice(len(shapes), (len(scenes), _MASKS_PER_PHOTO), False)

    def cases(inpainter: str, half: int) -> list[Record]:
        records = (
            recorded(
                f"fill/{inpainter}",
                photo,
                partial(measure, shapes=[shapes[i] for i in row], inpainter=inpainter),
            )
            for photo, row in zip(scenes[half::2], drawn[half::2], strict=True)
        )
        return [case for record in records for case in record["cases"]]

    for half, name in enumerate(["Tuning"] if arguments.tuning else ["Tuning", "Held out"]):
        runs = {inpainter: cases(inpainter, half) for inpainter in arguments.inpainters}
        print(name)
        print_columns({each: column(run, next(iter(runs.values()))) for each, run in runs.items()})


def column(run: list[Record], first: list[Record]) -> dict[str, str]:
    beaten = [a["distance"] < b["distance"] for a, b in zip(first, run, strict=True)]
    return {
        "DINOv2 distance": f"{statistics.mean(case['distance'] for case in run):.3f}",
        "Cases in which the first is nearer": share(sum(beaten), len(run)),
        "PSNR on the mask": f"{statistics.mean(case['psnr'] for case in run):.1f}",
        "CPU seconds": f"{statistics.median(case['seconds'] for case in run):.1f}",
    }


if __name__ == "__main__":
    main()
