"""`face remove` and the manifold of faces, on drawn faces."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import privkit
from privkit import FACE_EMBEDDER, FACE_FINDER, Box, Manifold
from privkit.testing import FakeModel, draw_face, draw_people, installed
from privkit_face.manifold.casting import around_the_furthest
from privkit_face.manifold.sfhq import SHEETS
from privkit_face.roles import FACE_SWAPPER
from tests.helpers import FAKE_FLAGS, ROOT, USE, backend, files, painter, protect_array

FACES = [Box(14, 30, 62, 90), Box(96, 20, 144, 80)]
SCENE = draw_face(draw_face(draw_people([]), FACES[0], 1000), FACES[1], 1001)


def save_portraits(folder, identities):
    folder.mkdir(parents=True)
    for place, identity in enumerate(identities):
        Image.fromarray(draw_face(draw_people([]), (48, 20, 112, 100), identity)).save(
            folder / f"{place}.png"
        )
    return folder


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    return save_portraits(tmp_path_factory.mktemp("models") / "synthetic-faces", range(52)).parent


@pytest.fixture(autouse=True)
def _drawn_manifold(models, monkeypatch):
    monkeypatch.setenv("PRIVKIT_MODELS", str(models))
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: None)


def remove(pixels=SCENE, **settings):
    return protect_array(pixels, others="face", **{"seed": 0, **settings})


def remove_without_embedder(pixels=SCENE, use=None, **settings):
    roles = {role: name for role, name in USE.items() if role != "face-embedder"} | (use or {})
    return privkit.protect_array(pixels, others="face", use=roles, offline=True, **settings)


class Recording:
    """A swapper that leaves the face as it is for its first few calls."""

    needs_restoring = False

    def __init__(self, idle=0):
        self.idle, self.identities = idle, []

    def swap(self, pixels, face, identity, rng):
        self.identities.append(identity.pixels.tobytes())
        return (
            pixels.copy() if len(self.identities) <= self.idle else draw_face(pixels, face.box, 5)
        )


def test_faces_are_replaced_and_the_rest_is_untouched():
    output, result = remove()
    assert [person.treated_by for person in result.people] == [["face"], ["face"]]
    assert {check.check for check in result.checks if check.required} >= {
        "face-replaced",
        "unrecognized",
    }
    assert np.array_equal(output[:, 74:84], SCENE[:, 74:84])
    assert np.array_equal(output[104:], SCENE[104:])
    assert np.array_equal(output, remove()[0])
    first, second = (remove_without_embedder(seed=seed)[0] for seed in (0, 1))
    assert not np.array_equal(first, second)


def test_without_an_embedder_it_works_and_says_what_went_unchecked():
    output, result = remove_without_embedder()
    assert output is not None
    assert "unrecognized" not in {check.check for check in result.checks}
    assert result.notices[0].startswith("Face recognition went unchecked.")


def test_any_other_swapper_needs_the_recognition_check():
    with (
        installed(backend("generator", Recording(), FACE_SWAPPER)),
        pytest.raises(privkit.ModelError, match="needs the recognition check"),
    ):
        remove_without_embedder(use={"face-swapper": "generator"})


def test_another_identity_is_tried_while_the_person_is_recognized():
    swapper = Recording(idle=2)
    with installed(backend("generator", swapper, FACE_SWAPPER)):
        _, result = remove(use={"face-swapper": "generator"})
    assert [person.treated_by for person in result.people] == [["face"], ["face"]]
    assert len(swapper.identities) == 4
    assert len(set(swapper.identities[:3])) == 3


def test_a_face_that_no_identity_hides_is_redacted():
    with installed(backend("generator", Recording(idle=99), FACE_SWAPPER)):
        output, result = remove(use={"face-swapper": "generator"})
    assert all((output[face.slices] == 0x60).all() for face in FACES)
    assert "no new face hid the old one" in result.people[0].notes[0]


def test_a_person_keeps_one_identity_through_a_clip():
    swapper = Recording()
    with installed(backend("generator", swapper, FACE_SWAPPER)):
        remove(np.stack([SCENE] * 3), use={"face-swapper": "generator"})
    assert swapper.identities[-6:] == swapper.identities[-2:] * 3
    assert len(set(swapper.identities)) == 2


def profile(face):
    left, top = face.box[:2]
    points = ((36, 22), (41, 22), (50, 35), (37, 46), (42, 46))
    return replace(face, landmarks=tuple((left + x, top + y) for x, y in points))


@pytest.mark.parametrize(
    ("change", "options", "reason"),
    [
        (lambda face: face, {"smallest": 100}, "too small"),
        (profile, {}, "turned too far"),
        (lambda face: replace(face, score=0.6), {}, "too covered or unclear"),
        (
            lambda face: replace(
                face,
                landmarks=tuple((x, y - 50 * (face.box == FACES[1])) for x, y in face.landmarks),
            ),
            {},
            "cut off",
        ),
    ],
)
def test_a_face_that_cannot_be_swapped_is_redacted_with_the_reason(change, options, reason):
    class Changed(FakeModel):
        def find_faces(self, pixels):
            return [change(face) for face in super().find_faces(pixels)]

    with installed(backend("changed", Changed(), FACE_FINDER)):
        output, result = remove(use={"face-finder": "changed"}, options={"face": options})
    assert (output[FACES[1].slices] == 0x60).all()
    assert reason in result.people[1].notes[0]


@pytest.mark.parametrize("face", [[], [(18, 30, 42, 58)]])
def test_a_head_that_was_repainted_without_a_face_is_left(face):
    pixels = draw_people([(10, 20, 50, 110)])
    pixels = draw_face(pixels, face[0], 0) if face else pixels
    with installed(painter("green", (0, 200, 0))):
        output, result = protect_array(pixels, others="green+face")
    assert (output[35:50, 24:36] == (0, 200, 0)).all()
    assert "stays as it was painted" in result.notices[0]
    assert result.caveats == []


def test_the_audit_fails_a_face_that_was_only_moved():
    for name, pixels in (("in.png", SCENE), ("out.png", np.roll(SCENE, 3, axis=0))):
        Image.fromarray(np.where((SCENE[..., 2] > SCENE[..., 1])[..., None], pixels, SCENE)).save(
            name
        )
    (result,) = privkit.audit("in.png", "out.png", others="face", use=USE).results
    judged = [check for check in result.checks if check.check == "face-replaced"]
    assert [check.person for check in judged if not check.passed] == [1, 2]


def test_the_audit_fails_one_eye_left_as_it_was():
    output, _ = remove()
    eye = Box(FACES[0].left + 3, FACES[0].top + 12, FACES[0].left + 24, FACES[0].top + 34)
    output[eye.slices] = SCENE[eye.slices]
    for name, pixels in (("in.png", SCENE), ("out.png", output)):
        Image.fromarray(pixels).save(name)
    (result,) = privkit.audit("in.png", "out.png", others="face", use=USE).results
    judged = [check for check in result.checks if check.check == "face-replaced"]
    assert [check.person for check in judged if not check.passed] == [1]


@given(st.integers(0, 2**32), st.floats(0.05, 1))
def test_the_first_choice_lies_in_the_sphere_and_far_from_the_original(seed, sphere):
    rng = np.random.default_rng(seed)
    places = rng.normal(size=(40, 3))
    picks = [(index, False) for index in range(0, 40, 2)]

    def between(index):
        return np.linalg.norm(places - places[index], axis=1)

    away = between(1)
    order = [index for index, _ in around_the_furthest(picks, away, between, sphere)]
    assert sorted(order) == list(range(0, 40, 2))
    assert away[order[0]] >= np.median(away[::2])
    from_furthest = between(2 * away[::2].argmax())
    assert (from_furthest[::2] < from_furthest[order[0]]).mean() <= sphere


def build(cli, *arguments):
    return cli("manifold", "build", "faces", *arguments, *FAKE_FLAGS)


def test_a_built_manifold_is_shown_and_used(cli, models):
    assert build(cli, models / "synthetic-faces").exit_code == 0
    assert "52 faces, embedded with fake" in cli("manifold", "show", "faces.manifold").stdout
    output, _ = remove(options={"face": {"manifold": "faces.manifold"}})
    assert np.array_equal(output, remove()[0])


def test_a_manifold_refuses_another_embedder(cli):
    build(cli, "-o", "own.manifold")
    with (
        installed(backend("other", FakeModel(), FACE_EMBEDDER)),
        pytest.raises(
            privkit.UsageError, match="built with fake, so it cannot be searched with other"
        ),
    ):
        remove(options={"face": {"manifold": "own.manifold"}}, use={"face-embedder": "other"})


def test_the_default_manifold_follows_its_folder(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("PRIVKIT_MODELS", str(tmp_path))
    folder = save_portraits(tmp_path / "synthetic-faces", range(51))
    assert "builds itself" in cli("manifold", "show", "faces").stderr
    remove()
    (folder / "0.png").unlink()
    remove()
    shown = cli("manifold", "show", "faces").stdout
    assert ("51 faces" in shown, "50 faces" in shown) == (True, True)


@pytest.mark.parametrize(
    ("identities", "message"),
    [([], "no photos in"), (range(49), "There are 49"), ([7] * 60, "There are 1 ")],
)
def test_too_few_different_faces_make_no_manifold(cli, identities, message):
    folder = save_portraits(Path("mine"), identities)
    before = files()
    run = build(cli, folder)
    assert (run.exit_code, files()) == (1, before)
    assert message in run.stderr


def test_an_empty_manifold_folder_leaves_no_output(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("PRIVKIT_MODELS", str(tmp_path))
    (tmp_path / "synthetic-faces").mkdir()
    Image.fromarray(SCENE).save("in.png")
    run = cli("face", "remove", "in.png")
    assert (run.exit_code, list(files())) == (1, ["in.png"])
    assert "There are no photos in" in run.stderr


def test_without_synthetic_faces_it_says_where_they_go(monkeypatch):
    monkeypatch.setenv("PRIVKIT_MODELS", "nowhere")
    with pytest.raises(privkit.ModelError, match=r"sfhq.*synthetic-faces.*face redact"):
        remove(offline=True)


def test_a_manifold_of_one_face_many_times_is_refused(cli):
    build(cli)
    whole = Manifold.load("faces.manifold")
    replace(
        whole, arrays={name: array[[0] * len(array)] for name, array in whole.arrays.items()}
    ).save("one.manifold")
    with pytest.raises(privkit.PrivkitError, match="needs 50 different faces"):
        remove(options={"face": {"manifold": "one.manifold"}})


def test_the_sheets_are_cut_into_their_grids_without_the_left_out(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("PRIVKIT_MODELS", str(tmp_path))
    (tmp_path / "sfhq").mkdir()
    wanted = []
    for number, sheet in enumerate(SHEETS):
        pixels = draw_people([], width=sheet.columns * 100 + 30, height=sheet.rows * 110 + 70)
        for row, column in np.ndindex(sheet.rows, sheet.columns):
            identity, box = (
                100 * number + 13 * row + column,
                Box(40, 70, 100, 142).moved(100 * column, 110 * row),
            )
            pixels = draw_face(pixels, box, identity)
            if column not in sheet.left_out.get(row, ()):
                wanted.append(FakeModel().embed_face(pixels, privkit.Face(box)))
        Image.fromarray(pixels).save(tmp_path / "sfhq" / sheet.name, "PNG")
    assert build(cli).exit_code == 0
    pictures = Manifold.load("faces.manifold").arrays["pictures"]
    assert len(pictures) == len(wanted) == 186
    for picture, vector in list(zip(pictures, wanted, strict=True))[::9]:
        face = max(FakeModel().find_faces(picture), key=lambda each: each.box.area)
        assert FakeModel().embed_face(picture, face) @ vector > 0.4


def test_the_first_format_still_opens():
    manifold = Manifold.load(ROOT / "tests/stored/manifold-v1.manifold", "shapes")
    assert (manifold.embedder, manifold.source) == ("plain", "two axes")
    assert [entry["description"] for entry in manifold.entries] == ["across", "down"]
    assert manifold.distances(np.array([3.0, 0.0]), "plain").tolist() == [0, 1]


def stored(**header):
    document = {"version": 1, "kind": "faces", "embedder": None, "source": "", "entries": [{}]}
    return safetensors.numpy.save(
        {"pictures": np.zeros((1, 2))}, {"privkit-manifold": json.dumps(document | header)}
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a manifold"),
        (safetensors.numpy.save({"weight": np.zeros(3)}), "not a manifold"),
        (stored()[:-5], "not a manifold"),
        (stored(entries="many"), "not a manifold"),
        (stored(version=2), "Upgrade privkit"),
        (stored(kind="bodies"), "of bodies, not of faces"),
        (stored(entries=[{}, {}]), "for each entry"),
        (stored(), "holds no pictures of faces"),
    ],
    ids=range(8),
)
def test_a_wrong_manifold_file_is_named(content, message):
    Path("bad.manifold").write_bytes(content)
    with pytest.raises(privkit.PrivkitError, match=f"bad.manifold.*{message}"):
        remove(options={"face": {"manifold": "bad.manifold"}})
