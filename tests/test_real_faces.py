"""The face commands with YuNet and dlib, on real photos."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import privkit
from benchmarks.faces import USUAL_DISTANCE, dlib_weights, judge
from privkit import SAMPLE_FACE
from tests.helpers import SAMPLE, read

YUNET = "face_detection_yunet_2023mar.onnx"
DLIB = {"face-embedder": "dlib"}


@pytest.fixture(scope="module")
def real_models(tmp_path_factory):
    weights = Path(os.environ.get("PRIVKIT_MODELS", ""), YUNET)
    faces = sorted(Path(os.environ.get("PRIVKIT_TEST_DATA", ""), "synthetic-faces").glob("*.jpg"))
    if not (weights.is_file() and faces):
        pytest.skip(f"needs {YUNET} in PRIVKIT_MODELS, and synthetic-faces in PRIVKIT_TEST_DATA")
    folder = tmp_path_factory.mktemp("models")
    (folder / YUNET).symlink_to(weights.resolve())
    (folder / "dlib").symlink_to(dlib_weights())
    (folder / "synthetic-faces").mkdir()
    for face in faces[::4]:
        (folder / "synthetic-faces" / face.name).symlink_to(face.resolve())
    return folder


@pytest.fixture(autouse=True)
def _use_real_models(real_models, monkeypatch):
    monkeypatch.setenv("PRIVKIT_MODELS", str(real_models))


def redact(pixels):
    return privkit.protect_array(np.ascontiguousarray(pixels), others="redact-face", offline=True)[
        0
    ]


@pytest.mark.parametrize("turns", range(4))
def test_a_face_is_hidden_any_way_up(turns):
    output = np.rot90(redact(np.rot90(read(SAMPLE), turns)), -turns)
    assert (output[SAMPLE_FACE.box.slices] == 0x60).all()


def test_a_face_that_fills_twelve_megapixels_is_hidden():
    close_up = Image.open(SAMPLE).crop(SAMPLE_FACE.box).resize((3000, 4000))
    assert (redact(np.asarray(close_up))[500:3500, 400:2600] == 0x60).all()


def test_a_face_of_twelve_pixels_is_hidden():
    pixels = np.full((480, 640, 3), 200, np.uint8)
    pixels[100:154, 300:354] = Image.open(SAMPLE).resize((54, 54))
    assert (redact(pixels)[108:118, 320:328] == 0x60).all()


@pytest.mark.parametrize("style", ["solid", "blur", "pixelate"])
def test_a_crowd_is_published_as_jpeg_in_each_style(cli, data, style):
    photo = data / "faces/wider/0_Parade_marchingband_1_227.jpg"
    run = cli("face", "redact", photo, "-o", "out.jpg", "--style", style, "--offline", fakes=False)
    assert run.exit_code == 0, run.stderr


def test_removal_leaves_a_face_that_dlib_takes_for_someone_else(cli, data):
    photo = min((data / "faces/lfw/Bill_Clinton").iterdir())
    quick = ["--offline", "--use=body-embedder=fake", "--use=age-judge=fake"]
    run = cli("face", "remove", photo, "-o", "out.jpg", "--seed", 0, *quick, fakes=False)
    assert run.exit_code == 0, run.stderr
    (_, before), (is_found, after) = judge(read(photo)), judge(read("out.jpg"))
    assert is_found
    assert np.linalg.norm(before - after) > USUAL_DISTANCE


def test_no_pixel_of_the_inner_face_reaches_the_output():
    """Only its averages do, so speckles that cancel out must leave no trace."""
    from privkit_face.blend.swapper import Blend
    from privkit_face.roles import Identity

    pixels = read(SAMPLE)
    speckled, inner = pixels.astype(int), np.s_[92:152, 196:246]
    speckles = np.random.default_rng(0).choice([-12, 12], (60, 50, 1))
    speckled[inner] += speckles
    identity = Identity(pixels // 2, SAMPLE_FACE)
    plain, marked = (
        Blend().swap(
            each.clip(0, 255).astype(np.uint8), SAMPLE_FACE, identity, np.random.default_rng(1)
        )
        for each in (pixels, speckled)
    )
    carried = ((marked.astype(int) - plain)[inner] * speckles).mean() / 12**2
    assert abs(carried) < 0.02


def test_a_masked_face_is_redacted():
    pixels = read(SAMPLE).copy()
    pixels[114:168, 186:262] = pixels[114:168, 186:262] * (0.55, 0.95, 1.1)
    _, result = privkit.protect_array(pixels, others="face", offline=True)
    assert "too covered" in result.people[0].notes[0]


def test_except_like_keeps_one_of_two_real_people(data):
    mine, theirs = (
        sorted((data / "faces/lfw" / name).glob("*.jpg")) for name in ("Andy_Roddick", "Yao_Ming")
    )
    pair = np.hstack([read(theirs[0]), read(mine[1])])
    output, result = privkit.protect_array(
        pair, others="redact-face", like={mine[0]: "keep"}, use=DLIB, offline=True
    )
    assert (output[125, 125] == 0x60).all()
    assert np.array_equal(output[90:170, 345:405], pair[90:170, 345:405]), result.people


@pytest.mark.parametrize(
    ("name", "flags"),
    [(YUNET, []), ("dlib/shape_predictor_5_face_landmarks.dat", ["--use", "face-embedder=dlib"])],
)
def test_weights_of_the_wrong_kind_are_an_error(cli, real_models, monkeypatch, name, flags):
    shutil.copytree(real_models, "models")
    Path("models", name).unlink()
    shutil.copy(SAMPLE, Path("models", name))
    monkeypatch.setenv("PRIVKIT_MODELS", "models")
    run = cli("face", "remove", SAMPLE, "-o", "out.jpg", "--offline", *flags, fakes=False)
    assert (run.exit_code, Path("out.jpg").exists()) == (1, False)
    assert "damaged" in run.stderr


def pasted(backdrop, side, corner, turn=0):
    """The sample's head, and the middle of its face there."""
    head = Image.open(SAMPLE).crop(SAMPLE_FACE.box.grown(30)).resize((side, side)).rotate(turn)
    picture = Image.fromarray(backdrop)
    picture.paste(head, corner)
    return np.asarray(picture), privkit.Box(0, 0, side, side).moved(*corner).grown(-side // 3)


@pytest.fixture
def station(data):
    return read(data / "people/no-person/000000184321.jpg")


@pytest.mark.parametrize("light", [0.04, 0.1])
def test_a_face_in_deep_shadow_is_hidden(station, light):
    pixels, face = pasted(station, 120, (400, 100))
    dark = pixels * np.where(np.arange(pixels.shape[1]) < 300, 1, light)[:, None]
    assert (redact(dark.round().astype(np.uint8))[face.slices] == 0x60).all()


def test_both_halves_of_a_face_on_a_panoramas_seam_are_hidden(station):
    pixels, face = pasted(np.asarray(Image.fromarray(station).resize((1000, 500))), 120, (0, 100))
    output = np.roll(redact(np.roll(pixels, -54, axis=1)), 54, axis=1)
    assert (output[face.slices] == 0x60).all()


@pytest.mark.parametrize("turn", [50, 90, 180])
def test_a_turned_face_beside_an_upright_one_is_hidden_in_a_video(station, turn):
    pixels, face = pasted(pasted(station, 140, (60, 60))[0], 80, (400, 200), turn)
    assert (redact(np.stack([pixels] * 2))[:, *face.slices] == 0x60).all()


def test_a_face_that_shows_for_one_frame_of_a_pan_is_hidden(station):
    frames = [station[:240, 9 * at :][:, :320] for at in range(12)]
    frames[7], face = pasted(frames[7], 64, (200, 120))
    assert (redact(np.stack(frames))[7][face.slices] == 0x60).all()


@pytest.mark.parametrize("degrees", ["mirrored", 25, 50, 180])
def test_the_audit_knows_a_face_that_was_only_turned(degrees):
    original, box = Image.open(SAMPLE), SAMPLE_FACE.box.grown(20)
    middle = ((box.left + box.right) / 2, (box.top + box.bottom) / 2)
    if degrees == "mirrored":
        patch = original.crop(box).transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    else:
        patch = original.rotate(degrees, Image.Resampling.BICUBIC, center=middle).crop(box)
    original.paste(patch, box)
    original.save("edited.png")
    (result,) = privkit.audit(SAMPLE, "edited.png", others="face", offline=True).results
    assert [each.check for each in result.checks if not each.passed] == ["face-replaced"]


def test_the_audit_passes_a_new_face_and_warns_of_a_blur():
    privkit.protect(SAMPLE, "new.png", others="face", seed=0, offline=True)
    (new,) = privkit.audit(SAMPLE, "new.png", others="face", offline=True).results
    assert new.exit_code == 0
    assert not any("re-identified" in each for each in new.notices)
    for style, is_blur in (("blur", True), ("pixelate", True), ("solid", False)):
        options = {"others": "redact-face", "options": {"redact-face": {"style": style}}}
        privkit.protect(SAMPLE, "out.png", offline=True, **options)
        (result,) = privkit.audit(SAMPLE, "out.png", offline=True, **options).results
        assert any("can be re-identified" in each for each in result.notices) == is_blur


@pytest.mark.parametrize("ink", [0, 255])
def test_a_face_in_the_alpha_channel_is_covered_and_fails_the_audit(ink):
    grey = np.asarray(Image.open(SAMPLE).convert("L"))
    drawn = np.dstack([np.full((*grey.shape, 3), ink, np.uint8), grey if ink else ~grey])
    Image.fromarray(drawn).save("ink.png")
    assert privkit.protect("ink.png", "out.png", others="redact-face", offline=True).exit_code == 0
    saved = np.asarray(Image.open("out.png"))
    assert (saved[SAMPLE_FACE.box.grown(-15).slices] == (96, 96, 96, 255)).all()
    assert np.array_equal(saved[-50:], drawn[-50:])
    assert privkit.audit(SAMPLE, "ink.png", others="face", offline=True).exit_code == 3
