"""How near a fill comes to the true background: people's masks over photos without people."""

import statistics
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


def fill(truth: Pixels, mask: Mask, use: dict[str, str]) -> tuple[Pixels, list[str]]:
    given = Backend("given", roles=(PERSON_FINDER,), load=lambda setup: Given(mask))
    with installed(given, TELEA):
        filled, result = privkit.protect_array(
            truth, others="remove", use={"finder": "given", **use}, audit=False, seed=0
        )
    assert filled is not None
    return filled, [each.name for each in result.backends if each.name != "given"]


def measure(photo: Path, folder: Path, shapes: list[NDArray[np.bool_]]) -> Record:
    truth, cases = load(photo), []
    true_features = patch_features(truth)
    for index, shape in enumerate(shapes):
        placed = Image.fromarray(shape).resize(truth.shape[1::-1])
        box = Box(*placed.getbbox() or ())
        mask = Mask(box, np.asarray(placed)[box.slices])
        ours, (name,) = fill(truth, mask, {})
        telea, _ = fill(truth, mask, {"inpainter": "telea"})
        Image.fromarray(np.hstack([truth, ours, telea])).save(folder / f"{photo.stem}-{index}.jpg")
        # One seed gives both the same hole.
        hole = ((ours != truth) | (telea != truth)).any(axis=2)
        inside = functional.avg_pool2d(torch.tensor(hole)[None].float(), _PATCH).flatten() >= 0.5
        cases.append(
            {
                label: {
                    "distance": float(
                        1 - (patch_features(filled) * true_features)[inside].sum(1).mean()
                    ),
                    "psnr": cv2.PSNR(filled[hole], truth[hole]),
                }
                for label, filled in ((name, ours), ("cv2.inpaint", telea))
            }
        )
    return {"cases": cases}


def main() -> None:
    low, high = _SHARE_OF_PHOTO
    shapes = [
        m
        for photo in held_out_photos()
        for _, m in labelled_people(photo)
        if low <= m.mean() <= high
    ]
    scenes = photos("no-person")
    drawn = np.random.default_rng(0).choice(len(shapes), (len(scenes), _MASKS_PER_PHOTO), False)
    cases = [
        case
        for photo, row in zip(scenes, drawn, strict=True)
        for case in recorded("fill", photo, partial(measure, shapes=[shapes[i] for i in row]))[
            "cases"
        ]
    ]
    print_columns(
        {
            name: {
                "DINOv2 distance": f"{statistics.mean(c[name]['distance'] for c in cases):.2f}",
                "PSNR in the hole": f"{statistics.mean(c[name]['psnr'] for c in cases):.1f}",
                "Nearer than cv2.inpaint": share(
                    sum(c[name]["distance"] < c["cv2.inpaint"]["distance"] for c in cases),
                    len(cases),
                ),
            }
            for name in cases[0]
        }
    )


if __name__ == "__main__":
    main()
