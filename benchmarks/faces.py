"""The face data, its fixed splits, and dlib as its users run it."""

import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from privkit import Pixels

USUAL_DISTANCE = 0.6
_CENTRAL_SQUARE = (67, 80, 175, 188)


def folder(name: str) -> Path:
    path = Path(os.environ.get("PRIVKIT_TEST_DATA", ""), "faces", name)
    if not path.is_dir():
        raise SystemExit(f"Set PRIVKIT_TEST_DATA to a folder that holds faces/{name}.")
    return path


def halves(everything: list[Path]) -> dict[str, list[Path]]:
    """Settings may be chosen on the tuning half only."""
    return {"All": everything, "Held out": everything[1::2], "Tuning": everything[::2]}


def lfw_people() -> list[Path]:
    return sorted(path for path in folder("lfw").iterdir() if path.is_dir())


def photos_of(people: list[Path]) -> list[Path]:
    return [photo for person in people for photo in sorted(person.glob("*.jpg"))]


def dlib_weights() -> Path:
    """The package's own import fails, so it is only located."""
    spec = find_spec("face_recognition_models")
    assert spec
    assert spec.origin
    return Path(spec.origin).parent / "models"


@cache
def _dlib() -> tuple[Any, Any, Any]:
    import dlib

    return (
        dlib.get_frontal_face_detector(),
        dlib.shape_predictor(str(dlib_weights() / "shape_predictor_5_face_landmarks.dat")),
        dlib.face_recognition_model_v1(
            str(dlib_weights() / "dlib_face_recognition_resnet_model_v1.dat")
        ),
    )


def judge(pixels: Pixels) -> tuple[bool, NDArray[np.float64]]:
    """Whether dlib finds an LFW photo's central face, and its vector for that place either way."""
    import dlib

    detector, landmarker, recognizer = _dlib()
    central = [box for box in detector(pixels, 1) if box.contains(125, 125)]
    box = central[0] if central else dlib.rectangle(*_CENTRAL_SQUARE)
    vector = recognizer.compute_face_descriptor(pixels, landmarker(pixels, box))
    return bool(central), np.array(vector)
