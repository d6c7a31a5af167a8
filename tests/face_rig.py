"""What the tests of the published face models share. They run on tiny stand-ins."""

from pathlib import Path

import pytest

import privkit
from privkit_face.published.catalogue import BACKENDS
from tests.helpers import SAMPLE, read

PHOTO = read(SAMPLE)
YUNET = Path("models/face_detection_yunet_2023mar.onnx")
SYNTHETIC_FACES = Path("data/synthetic-faces")
ROLES = {backend.name: backend.roles[0] for backend in BACKENDS}


def backends(**settings):
    return privkit.load_backends(**{"offline": True, "accept_licence": True, **settings})


def load(name):
    return backends(use={ROLES[name].name: name}, device="cpu").get(ROLES[name])


def shared_folder(data):
    if not all((data.parent / inside).exists() for inside in (YUNET, SYNTHETIC_FACES)):
        pytest.skip(f"needs {YUNET} and {SYNTHETIC_FACES} in the folder above PRIVKIT_TEST_DATA")
    return data.parent
