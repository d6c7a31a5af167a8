"""New faces that suit the person, move with them, and leave their hands alone."""

import os
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import privkit
from benchmarks.videos import frames_of
from privkit import SAMPLE_FACE, Box, FaceMesh
from privkit.testing import installed
from privkit_face.blend import features
from privkit_face.blend.acting import acted, mouth_of
from privkit_face.blend.matching import Traits
from privkit_face.manifold.casting import resemblance, suitable
from tests.conftest import _folder_from
from tests.helpers import SAMPLE, backend, read

FILES = (
    *("face_detection_yunet_2023mar.onnx", "face_landmark.tflite"),
    *("palm_detection_full.tflite", "hand_landmark_full.tflite"),
)
# The large models are slow, and are not the subject.
QUICK = {"use": {"body-embedder": "fake", "age-judge": "fake"}, "offline": True, "others": "face"}


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    faces = _folder_from("PRIVKIT_TEST_DATA", "synthetic-faces") / "synthetic-faces"
    folder = tmp_path_factory.mktemp("models")
    for name in FILES:
        (folder / name).symlink_to((_folder_from("PRIVKIT_MODELS", name) / name).resolve())
    (folder / "synthetic-faces").mkdir()
    for face in sorted(faces.glob("*.jpg"))[::4]:
        (folder / "synthetic-faces" / face.name).symlink_to(face.resolve())
    return folder


@pytest.fixture
def backends(models, monkeypatch):
    monkeypatch.setenv("PRIVKIT_MODELS", str(models))
    return privkit.load_backends(offline=True)


def mesh_in(pixels, backends):
    face = max(backends.get(privkit.FACE_FINDER).sweep_faces(pixels), key=lambda each: each.score)
    return backends.get(privkit.FACE_MESHER).find_meshes(pixels, [face])[0]


def clip(name, *frames):
    return np.stack(list(islice(frames_of(Path(os.environ["PRIVKIT_TEST_DATA"], name)), *frames)))


@given(st.integers(0, 2**32))
def test_the_faces_on_offer_share_the_persons_broad_traits_and_leave_out_their_double(seed):
    rng = np.random.default_rng(seed)
    groups = np.arange(80) % 2
    vectors = rng.normal(size=(80, 32))
    vectors[:, 0] = 12 * groups
    offered = [Traits(np.zeros(9), rng.normal(size=8)) for _ in groups]
    picks, _ = suitable(offered[1], offered, [resemblance(vectors, vectors[1])])
    assert {groups[row] for row, _ in picks} == {1}
    assert 1 not in [row for row, _ in picks]


def test_a_heads_own_coordinates_do_not_depend_on_its_turn(backends):
    mesh = mesh_in(read(SAMPLE), backends)
    turned = FaceMesh(2 * Rotation.from_euler("xyz", (0.3, 0.6, 2)).apply(mesh.points) + 40)
    assert np.allclose(turned.frontal, mesh.frontal, atol=1e-4)


def test_the_new_face_takes_the_expression_and_keeps_its_own_proportions(backends, models):
    old = mesh_in(read(SAMPLE), backends).frontal
    own = mesh_in(read(min((models / "synthetic-faces").iterdir())), backends).frontal
    blinking = old.copy()
    blinking[features.UPPER_LIDS] = old[features.LOWER_LIDS]
    shape = acted(own, blinking, old)
    kept = features.NOSE + features.BROWS + features.EYE_CORNERS
    assert np.allclose(shape[kept], own[kept], atol=0.005)
    assert mouth_of(shape)[0] == pytest.approx(mouth_of(old)[0], abs=0.005)
    assert np.abs(shape[features.UPPER_LIDS] - shape[features.LOWER_LIDS]).max() < 0.01


def test_a_new_face_speaks_with_the_original(backends):
    before = clip("video/grid-lbax4n.mpg", 24, 44, 2)
    after, result = privkit.protect_array(before, seed=0, **QUICK)
    assert result.people[0].treated_by == ["face"]
    gaps = [[mouth_of(mesh_in(each, backends).frontal)[0] for each in v] for v in (before, after)]
    assert np.corrcoef(gaps)[0, 1] > 0.7


def test_a_signers_hand_stays_in_front_of_the_new_face(backends):
    before = clip("video/signs/eat.mkv", 19, 23)
    after, result = privkit.protect_array(before, seed=0, **QUICK)
    assert [person.treated_by for person in result.people] == [["face"]]
    fingers, eyes = Box(292, 180, 306, 190), Box(285, 122, 325, 136)
    apart = np.abs(after[1].astype(int) - before[1])
    assert apart[fingers.slices].mean() < 1 < 5 < apart[eyes.slices].mean()


def test_a_persons_seed_draws_their_face_whatever_the_runs_seed(backends):
    def face(seed, own):
        use = QUICK["use"] | {"finder": "whole"}
        settings = QUICK | {"use": use, "seed": seed, "person_seeds": {1: own}, "audit": False}
        return privkit.protect_array(read(SAMPLE), **settings)[0][SAMPLE_FACE.box.slices].astype(
            int
        )

    class Whole:
        def find(self, pixels):
            return [privkit.Sighting(Box(20, 15, 365, 512))]

    with installed(backend("whole", Whole())):
        first, again, *others = face(0, 1), face(1, 1), face(0, 4), face(0, 5)
    # The grain is drawn afresh.
    assert (
        np.abs(first - again).mean() < 3 < 6 < max(np.abs(first - each).mean() for each in others)
    )


def test_a_child_gets_a_cover_and_the_report_says_why(backends):
    class Childish:
        def childlike(self, pixels, face):
            return 0.9

    settings = QUICK | {"use": QUICK["use"] | {"age-judge": "childish"}}
    with installed(backend("childish", Childish(), privkit.AGE_JUDGE)):
        after, result = privkit.protect_array(read(SAMPLE), **settings)
    assert (after[SAMPLE_FACE.box.slices] == 0x60).all()
    assert "looks like a child" in result.people[0].notes[0]


def test_a_hand_that_is_found_over_the_eyes_gives_a_cover(backends):
    class Imagining:
        def find_hands(self, pixels, places):
            across, down = np.meshgrid(np.linspace(195, 250, 7), (95, 100, 108))
            return [privkit.Hand(np.float32([across.ravel(), down.ravel(), np.zeros(21)]).T)]

    settings = QUICK | {"use": QUICK["use"] | {"hand-finder": "imagining"}}
    with installed(backend("imagining", Imagining(), privkit.HAND_FINDER)):
        after, result = privkit.protect_array(read(SAMPLE), **settings)
    assert (after[SAMPLE_FACE.box.slices] == 0x60).all()
    assert "over the eyes" in result.people[0].notes[0]
