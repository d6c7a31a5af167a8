"""Whether new faces keep apparent sex and smiles, and move their lips with the original's."""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import privkit
from benchmarks import videos
from benchmarks.common import Record, load, recorded, share
from benchmarks.face_removal import SEEDS, removed
from benchmarks.faces import dlib_weights, halves, lfw_people, photos_of
from privkit import Pixels
from privkit_swap.roles import BODY_DESCRIBER

_QUESTIONS = {
    "Apparent sex": ("a photo of a man", "a photo of a woman"),
    "Smile": ("a photo of a smiling person", "a photo of a person who is not smiling"),
}


def _answers(pixels: Pixels, texts: np.ndarray) -> list[int]:
    siglip = privkit.load_backends().get(BODY_DESCRIBER)
    scores = texts @ siglip.embed_photo(pixels[45:215, 40:210])
    return list(scores.reshape(-1, 2).argmax(axis=1).tolist())


def _compare(embedder: str | None, texts: np.ndarray, photo: Path, _: Path) -> Record:
    record, output = removed(photo, SEEDS[0], embedder)
    pair = (photo, output) if record["swapped"] else ()
    return {"answers": [_answers(load(each), texts) for each in pair]}


def traits(embedder: str | None) -> None:
    """Of the held-out people's first two photos. Faces that got a cover are not counted."""
    siglip = privkit.load_backends().get(BODY_DESCRIBER)
    texts = siglip.embed_texts([text for pair in _QUESTIONS.values() for text in pair])
    texts /= np.linalg.norm(texts, axis=1, keepdims=True)
    photos = [p for each in halves(lfw_people())["Held out"] for p in photos_of([each])[:2]]
    records = (
        recorded(f"lfw-fit-{embedder}", p, partial(_compare, embedder, texts)) for p in photos
    )
    before, after = np.array([each["answers"] for each in records if each["answers"]]).swapaxes(
        0, 1
    )
    for column, (what, options) in enumerate(_QUESTIONS.items()):
        old, same = before[:, column], before[:, column] == after[:, column]
        parts = [
            f"{text}: {share(same[old == k].sum(), (old == k).sum())}"
            for k, text in enumerate(options)
        ]
        print(f"{what} unchanged: {share(same.sum(), len(same))};", "; ".join(parts))


def lips() -> None:
    """Read by dlib's 68 points, which take no part in making the output."""
    import dlib

    predictor = dlib.shape_predictor(str(dlib_weights() / "shape_predictor_68_face_landmarks.dat"))
    detector = dlib.get_frontal_face_detector()

    def opening(pixels: Pixels, box: Any) -> float:
        heights = np.array([point.y for point in predictor(pixels, box).parts()])
        return float(heights[[65, 66, 67]].mean() - heights[[61, 62, 63]].mean())

    for name in ("grid-brbk7n.mpg", "grid-lbax4n.mpg"):
        source, output = videos.clip(name), videos.FOLDER / f"{name}.mp4"
        run = videos.privkit_command("face", "remove", source, "--offline", output=output)
        pairs = zip(videos.frames_of(source), videos.frames_of(output), strict=True)
        gaps = [(opening(a, box), opening(b, box)) for a, b in pairs for box in [*detector(a)][:1]]
        print(f"{name}: correlation {np.corrcoef(np.transpose(gaps))[0, 1]:.2f}", run)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("traits", "lips"))
    parser.add_argument("--embedder", help="a face embedder to choose with; default: none")
    asked = parser.parse_args()
    traits(asked.embedder) if asked.part == "traits" else lips()
