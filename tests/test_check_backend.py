"""`check_backend` passes the built-in backends, and catches faults that no single result shows."""

from dataclasses import replace

import numpy as np
import pytest

import privkit
from privkit import Box, Mask
from privkit._models.store import find, is_accepted
from privkit._plugins.registry import registry
from privkit.testing import FAKE_BACKEND, FakeModel, check_backend
from tests.helpers import backend
from tests.test_contracts import boxes, changed, each

# These download by themselves. Any other runs where its files are on the machine.
DOWNLOADED = {"detr", "sam", "dinov2"}


def built_ins():
    for name, each_backend in registry().backends.items():
        is_shipped = all(model.folder for model in each_backend.models)
        yield pytest.param(each_backend, id=name, marks=[] if is_shipped else [pytest.mark.weights])


@pytest.mark.parametrize("built_in", list(built_ins()))
def test_every_built_in_passes(built_in):
    absent = [model.name for model in built_in.models if not (find(model) and is_accepted(model))]
    if absent and built_in.name not in DOWNLOADED:
        pytest.skip(f"needs the model {absent[0]}")
    check_backend(built_in)


def test_the_fake_passes():
    check_backend(FAKE_BACKEND, drawn=True)


def mirrored(box):
    return Box(220 - box.right, box.top, 220 - box.left, box.bottom)


def lower_half(mask):
    rows = np.arange(mask.box.height)[:, None]
    return Mask(mask.box, mask.pixels & (rows > mask.box.height // 2))


@pytest.mark.parametrize(
    ("role", "method", "change", "complaint"),
    [
        ("finder", "find", boxes(lambda box: Box(*np.divide(box, 2))), "'find' misses"),
        ("finder", "find", boxes(lambda b: Box(b.top, b.left, b.bottom, b.right)), "misses"),
        ("finder", "find", lambda finds: finds or None, "but gave None"),
        ("video-finder", "sweep", boxes(mirrored), "'sweep' misses"),
        ("segmenter", "segment", each(lower_half), "only 0% of a person's face"),
        (
            "face-finder",
            "sweep_faces",
            each(lambda face: replace(face, landmarks=face.landmarks[::-1])),
            "each pair from the left",
        ),
        ("face-finder", "sure_score", 80, "misses"),
        ("detector", "candidates", lambda found: (found[0].detach(), found[1]), "no gradient"),
        ("body-embedder", "threshold", 1, "would pass any output"),
        ("face-embedder", "threshold", -1, "would withhold every output"),
    ],
)
def test_it_catches(role, method, change, complaint):
    faulty = backend("theirs", changed(method, change), registry().roles[role])
    with pytest.raises(AssertionError, match=f"As a {role}, 'theirs' fails: .*{complaint}"):
        check_backend(faulty, drawn=True)


@pytest.mark.parametrize(
    ("paint", "complaint"),
    [
        (lambda pixels, *_: pixels, "leaves the hole black"),
        (lambda pixels, *_: np.random.randint(0, 255, pixels.shape, np.uint8), "does not repeat"),
        (lambda pixels, *_: pixels[::2], "uint8 picture"),
    ],
)
def test_it_catches_a_faulty_inpainter(paint, complaint):
    model = FakeModel()
    model.side, model.inpaint = 64, paint
    with pytest.raises(AssertionError, match=complaint):
        check_backend(backend("theirs", model, privkit.INPAINTER), drawn=True)


def test_a_plugins_role_gets_its_probe_and_contract():
    model = FakeModel()
    model.swap = lambda pixels, *_: pixels / 255
    with pytest.raises(AssertionError, match="uint8 picture"):
        check_backend(backend("theirs", model, registry().roles["face-swapper"]))
