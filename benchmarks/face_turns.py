"""How many faces `face redact` covers when they lie at any turn, in poor light or on a seam."""

import io
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import privkit
from benchmarks.common import load, photos, print_columns, share
from benchmarks.faces import halves, lfw_people, photos_of
from privkit import Pixels

_WIDTH, _HEIGHT, _PLACE = 1200, 600, 200
_SIZES = (20, 28, 40, 60, 90)
# In an LFW photo.
_FACE_SIZE, _FACE_RADIUS = 125, 42
_COVERED_FROM = 0.9

Scene = tuple[Pixels, NDArray[np.uint8]]
"""A picture, and for each pixel the number of the face that it is the middle of."""


def _scene(faces: list[Path], backdrop: Path, turns: tuple[int, int], seed: int) -> Scene:
    """The first face stands upright, so that turning the whole picture does not help."""
    rng = np.random.default_rng(seed)
    picture = Image.fromarray(load(backdrop)).resize((_WIDTH, _HEIGHT))
    numbers = np.zeros((_HEIGHT, _WIDTH), np.uint8)
    y, x = np.mgrid[:_HEIGHT, :_WIDTH]
    for place, path in enumerate(faces):
        zoom = _SIZES[(place + seed) % len(_SIZES)] / _FACE_SIZE
        side = round(250 * zoom)
        face = Image.open(path).convert("RGBA").resize((side, side), Image.Resampling.LANCZOS)
        turn = rng.uniform(*turns) * rng.choice([-1, 1]) if place else 0
        face = face.rotate(turn, Image.Resampling.BICUBIC)
        across, down = (2 * (place // 3) + 0.5) * _PLACE, (place % 3 + 0.5) * _PLACE
        picture.paste(face, (round(across - side / 2), round(down - side / 2)), face)
        numbers[np.hypot(x - across, y - down) <= _FACE_RADIUS * zoom] = place + 1
    return np.asarray(picture), numbers


def _relit(scene: Scene, gain: float, lift: float = 0) -> Scene:
    pixels, numbers = scene
    noise = np.random.default_rng(0).normal(0, 0.7, pixels.shape)
    return (pixels * gain + lift + noise).clip(0, 255).astype(np.uint8), numbers


def _on_the_seam(scene: Scene) -> Scene:
    """Only the faces that the seam cuts count."""
    pixels, numbers = (np.roll(each, 3 - _PLACE // 2, axis=1) for each in scene)
    return pixels, numbers * (numbers <= 3)


_UPRIGHT = (0, 0)
KINDS: dict[str, tuple[tuple[int, int], Callable[[Scene], Scene]]] = {
    "Upright": (_UPRIGHT, lambda scene: scene),
    "Turned by 30 to 90 degrees": ((30, 90), lambda scene: scene),
    "Turned by 90 to 180 degrees": ((90, 180), lambda scene: scene),
    "At 4% of the light": (_UPRIGHT, partial(_relit, gain=0.04)),
    "Turned, at 4% of the light": ((30, 180), partial(_relit, gain=0.04)),
    "In haze, at 8% of the contrast": (_UPRIGHT, partial(_relit, gain=0.08, lift=200)),
    "Across a panorama's seam": (_UPRIGHT, _on_the_seam),
}


def scenes(people: list[Path], kind: str) -> Iterator[Scene]:
    turns, change = KINDS[kind]
    faces, backdrops = photos_of(people)[::3], photos("no-person")
    for seed in range(len(faces) // 9):
        pixels, numbers = change(_scene(faces[9 * seed :][:9], backdrops[seed], turns, seed))
        saved = io.BytesIO()
        Image.fromarray(pixels).save(saved, "JPEG", quality=95)
        yield np.asarray(Image.open(saved)), numbers


def _covered(people: list[Path], kind: str) -> str:
    covered = []
    for pixels, numbers in scenes(people, kind):
        options = {"redact-face": {"colour": "#ff00ff", "rim": False}}
        output, _ = privkit.protect_array(
            pixels, others="redact-face", options=options, keep_failed=True
        )
        assert output is not None
        is_covered = (output[..., 0] == 255) & (output[..., 2] == 255) & (output[..., 1] < 128)
        covered += [
            is_covered[numbers == n].mean() >= _COVERED_FROM for n in range(1, numbers.max() + 1)
        ]
    return share(sum(covered), len(covered))


def main() -> None:
    parts = {name: people for name, people in halves(lfw_people()).items() if name != "All"}
    print_columns(
        {name: {kind: _covered(people, kind) for kind in KINDS} for name, people in parts.items()}
    )


if __name__ == "__main__":
    main()
